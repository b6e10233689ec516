package validate

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/quantity"
)

// writtenTemplate is a node set's podTemplate as the user wrote it, so that paths point into the manifest.
type writtenTemplate struct {
	corev1.PodTemplateSpec
	path     *field.Path
	problems []templateProblem
}

type templateProblem struct {
	path    *field.Path
	message string
}

// readTemplate words its own messages, because a decoder's can quote a value.
func readTemplate(path *field.Path, raw *runtime.RawExtension) writtenTemplate {
	template := writtenTemplate{path: path}
	if raw == nil || len(raw.Raw) == 0 {
		return template
	}
	report := func(path *field.Path, message string) {
		template.problems = append(template.problems, templateProblem{path, message})
	}
	var tree map[string]any
	if decodeKeepingNumbers(raw.Raw, &tree) != nil {
		report(path, "must be a map with metadata, spec or both")
		return template
	}
	for _, bad := range quantity.DropBad(path, tree) {
		report(bad, quantity.Advice)
	}
	data, _ := json.Marshal(tree) // it came from JSON
	unknown, err := strictjson.UnmarshalStrict(data, &template.PodTemplateSpec, strictjson.DisallowUnknownFields)
	for _, err := range unknown {
		if at := strictjson.FieldError(nil); errors.As(err, &at) {
			report(path.Child(at.FieldPath()),
				"is not a field of a pod template; check its spelling and indentation against `kubectl explain pod`")
		}
	}
	if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
		report(path.Child(wrong.Field), fmt.Sprintf("must be of type %s; "+
			"check its indentation, and put quotes around text that looks like a number or a boolean", wrong.Type))
	} else if err != nil {
		report(path, "has a value that a pod template cannot hold; compare it with `kubectl explain pod`")
	}
	return template
}

type writtenContainer struct {
	corev1.Container
	path *field.Path
	init bool
}

func (t writtenTemplate) containers() []writtenContainer {
	var containers []writtenContainer
	for i := range t.Spec.InitContainers {
		at := t.path.Child("spec", "initContainers").Index(i)
		containers = append(containers, writtenContainer{t.Spec.InitContainers[i], at, true})
	}
	for i := range t.Spec.Containers {
		at := t.path.Child("spec", "containers").Index(i)
		containers = append(containers, writtenContainer{t.Spec.Containers[i], at, false})
	}
	return containers
}

// engine is what the user says about the engine container. It may be empty.
func (t writtenTemplate) engine() writtenContainer {
	for i := range t.Spec.Containers {
		if t.Spec.Containers[i].Name == names.EngineContainer {
			return writtenContainer{t.Spec.Containers[i], t.path.Child("spec", "containers").Index(i), false}
		}
	}
	return writtenContainer{path: t.path}
}

// ours reports whether the entry is merged over one of the operator's containers.
func (c writtenContainer) ours() bool {
	return c.init && c.Name == names.PrepareContainer || !c.init && c.Name == names.EngineContainer
}
