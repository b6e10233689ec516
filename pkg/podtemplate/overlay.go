package podtemplate

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/quantity"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// overlay is the user's partial pod template, in two forms.
type overlay struct {
	typed corev1.PodTemplateSpec
	patch map[string]any
	// companion names our container in a pod that is no node.
	companion string
}

// main names the container that we make.
func (o overlay) main() string { return cmp.Or(o.companion, names.EngineContainer) }

func parseOverlay(raw *runtime.RawExtension) (overlay, error) {
	var parsed overlay
	if raw == nil || len(raw.Raw) == 0 {
		return parsed, nil
	}
	if err := json.Unmarshal(raw.Raw, &parsed.patch); err != nil {
		return overlay{}, err
	}
	if err := quantity.Screen(raw.Raw); err != nil {
		return overlay{}, err
	}
	// Strict, because an unknown field is a typo or a merge directive that could remove our containers.
	unknown, err := strictjson.UnmarshalStrict(raw.Raw, &parsed.typed, strictjson.DisallowUnknownFields)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return overlay{}, err
	}
	dropEmpty(parsed.patch)
	return parsed, nil
}

// dropEmpty removes the nulls that generators emit, which a merge would read as "delete ours".
// Inside a security context that is what they mean: it is how a platform gets to choose the user.
func dropEmpty(value any) {
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			dropEmpty(item)
		}
	case map[string]any:
		for key, child := range typed {
			if key != "securityContext" {
				dropEmpty(child)
			}
			object, isObject := child.(map[string]any)
			if child == nil || isObject && len(object) == 0 && (key == "metadata" || key == "spec") {
				delete(typed, key)
			}
		}
	}
}

// container is what the user says about the main container. It may be empty.
func (o overlay) container() *corev1.Container {
	if container := ContainerNamed(o.typed.Spec.Containers, o.main()); container != nil {
		return container
	}
	return &corev1.Container{}
}

func (o overlay) javaOptions(release engine.Release) string {
	options := ""
	for _, variable := range o.container().Env {
		if variable.Name == release.Layout().JavaOptions {
			options = variable.Value
		}
	}
	return options
}

// over merges the overlay by name over base.
func (o overlay) over(base corev1.PodTemplateSpec) (corev1.PodTemplateSpec, error) {
	if len(o.patch) == 0 {
		return base, nil
	}
	o.makeRoom(&base.Spec)
	data, err := strategicpatch.StrategicMergePatch(mustJSON(base), mustJSON(o.patch), base)
	if err != nil {
		return base, err
	}
	var merged corev1.PodTemplateSpec
	if err := json.Unmarshal(data, &merged); err != nil {
		return base, err
	}
	o.restoreOrder(&merged.Spec)
	for _, containers := range [][]corev1.Container{merged.Spec.InitContainers, merged.Spec.Containers} {
		for i := range containers {
			fitSecurityContext(&containers[i])
		}
	}
	return merged, nil
}

// makeRoom drops those of our values that allow only one of several fields, where the user has chosen.
func (o overlay) makeRoom(base *corev1.PodSpec) {
	ours, theirs := ContainerNamed(base.Containers, o.main()), o.container()
	if probe := theirs.ReadinessProbe; probe != nil && probe.ProbeHandler != (corev1.ProbeHandler{}) {
		ours.ReadinessProbe.ProbeHandler = corev1.ProbeHandler{}
	}
	if theirs.Lifecycle != nil && theirs.Lifecycle.PreStop != nil {
		ours.Lifecycle = nil
	}
	ours.Env = slices.DeleteFunc(ours.Env, func(variable corev1.EnvVar) bool {
		return slices.ContainsFunc(theirs.Env, func(other corev1.EnvVar) bool { return other.Name == variable.Name })
	})
	base.Volumes = slices.DeleteFunc(base.Volumes, func(volume corev1.Volume) bool {
		return volumeNamed(&o.typed.Spec, volume.Name) != nil
	})
}

// restoreOrder puts what only we wrote first, and the rest in the user's order. A merge does the opposite.
func (o overlay) restoreOrder(merged *corev1.PodSpec) {
	containerName := func(container corev1.Container) string { return container.Name }
	sortAsWritten(merged.InitContainers, o.typed.Spec.InitContainers, containerName)
	sortAsWritten(merged.Containers, o.typed.Spec.Containers, containerName)
	sortAsWritten(ContainerNamed(merged.Containers, o.main()).Env, o.container().Env,
		func(variable corev1.EnvVar) string { return variable.Name })
}

func sortAsWritten[T any](items, written []T, name func(T) string) {
	position := make(map[string]int, len(written))
	for i, item := range written {
		position[name(item)] = i + 1
	}
	slices.SortStableFunc(items, func(a, b T) int { return position[name(a)] - position[name(b)] })
}

// fitSecurityContext keeps a plain sidecar within the restricted Pod Security level, and lets one
// that asks for root start in spite of the pod's runAsNonRoot.
func fitSecurityContext(container *corev1.Container) {
	context := container.SecurityContext
	switch {
	case context == nil:
		container.SecurityContext = restricted()
	case context.RunAsNonRoot == nil && ptr.Deref(context.RunAsUser, -1) == 0:
		context.RunAsNonRoot = new(false)
	}
}

// ContainerNamed finds a container by name, or returns nil. Positions shift when injectors add containers.
func ContainerNamed(containers []corev1.Container, name string) *corev1.Container {
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
		return &containers[i]
	}
	return nil
}

func volumeNamed(pod *corev1.PodSpec, name string) *corev1.Volume {
	if i := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == name }); i >= 0 {
		return &pod.Volumes[i]
	}
	return nil
}
