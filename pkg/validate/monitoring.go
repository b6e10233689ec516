package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

var monitoringPath = specPath.Child("monitoring")

var monitoringRules = []rule{
	{"monitoring", monitoring, firm,
		"An exporter whose image name is malformed, or whose pod template cannot be read or has one of our labels."},
}

func monitoring(e *edit) {
	declared := e.spec.Monitoring
	if _, err := reference.ParseNormalizedNamed(declared.Image); declared.Image != "" && err != nil {
		e.refuse(monitoringPath.Child("image"),
			"is not the name of an image; write one such as registry.example.com/name:tag")
	}
	e.checkCompanion(monitoringPath.Child("podTemplate"), declared.PodTemplate, names.ExporterContainer)
}

// checkCompanion checks the partial template of a pod that runs beside the nodes.
func (e *edit) checkCompanion(path *field.Path, written *runtime.RawExtension, container string) {
	if written == nil {
		return
	}
	template := readTemplate(path, written)
	for _, problem := range template.problems {
		e.refuse(problem.path, "%s", problem.message)
	}
	for i, entries := range []map[string]string{template.Labels, template.Annotations} {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if strings.HasPrefix(key, names.Prefix) {
				e.refuse(path.Child("metadata", []string{"labels", "annotations"}[i]).Key(key),
					"belongs to the operator; remove it")
			}
		}
	}
	for _, other := range template.containers() {
		if other.Image == "" && (other.init || other.Name != container) {
			e.refuse(other.path, "has no image; give it one, or name it %s to change the operator's container", container)
		}
	}
	base := corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		Containers: []corev1.Container{{Name: container, ReadinessProbe: &corev1.Probe{}}},
	}}
	if _, err := podtemplate.Companion(&base, "", written); err != nil && len(template.problems) == 0 {
		e.refuse(path, "%s", cannotMerge)
	}
}
