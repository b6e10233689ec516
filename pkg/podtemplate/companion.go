package podtemplate

import (
	"cmp"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// Companion makes the template of a pod that runs beside the nodes. base has one container, with the vendor's image
// and a readiness probe. image, if given, takes the place of that. written is the user's partial template, or nil.
func Companion(base *corev1.PodTemplateSpec, image string, written *runtime.RawExtension) (Template, error) {
	parsed, err := parseOverlay(written)
	if err != nil {
		return Template{}, err
	}
	ours := base.DeepCopy()
	container := &ours.Spec.Containers[0]
	parsed.companion, container.Image = container.Name, cmp.Or(image, mirrored(container.Image))
	merged, err := parsed.over(*ours)
	if err != nil {
		return Template{}, err
	}
	// Selectors and restarts rest on ours.
	maps.Copy(merged.Labels, base.Labels)
	for key, value := range base.Annotations {
		if strings.HasPrefix(key, names.Prefix) {
			merged.Annotations[key] = value
		}
	}
	return New(&merged), nil
}
