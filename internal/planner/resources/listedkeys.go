package resources

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// These list the keys that came from the spec, so that one removed there is removed here and others are left alone.
const (
	labelKeysAnnotation      = names.Prefix + "labels"
	annotationKeysAnnotation = names.Prefix + "annotations"
)

// SetListedMetadata gives an object these labels and annotations, and takes out those that it was given before. It is
// for objects that are patched and not applied: a PVC gets its first metadata from the StatefulSet controller.
func SetListedMetadata(object *metav1.ObjectMeta, labels, annotations map[string]string) {
	object.Labels, object.Annotations = step.With(object.Labels, nil), step.With(object.Annotations, nil)
	setListed(object, object.Labels, labels, labelKeysAnnotation)
	setListed(object, object.Annotations, annotations, annotationKeysAnnotation)
}

func setListed(object *metav1.ObjectMeta, live, desired map[string]string, list string) {
	for key := range strings.SplitSeq(object.Annotations[list], ",") {
		delete(live, key)
	}
	maps.Copy(live, desired)
	delete(object.Annotations, list)
	if len(desired) > 0 {
		object.Annotations[list] = strings.Join(slices.Sorted(maps.Keys(desired)), ",")
	}
}
