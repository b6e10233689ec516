package validate

import (
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func pvcMetadata(e *edit) {
	for _, set := range e.sets {
		labels, annotations := set.path.Child("storage", "labels"), set.path.Child("storage", "annotations")
		invalid := append(metavalidation.ValidateLabels(set.Storage.Labels, labels),
			apivalidation.ValidateAnnotations(set.Storage.Annotations, annotations)...)
		for _, err := range invalid {
			if text, isText := err.BadValue.(string); isText {
				err.BadValue = shown(text)
			}
			if err.Field == annotations.String() {
				e.refuse(annotations, "%s", err.ErrorBody())
			} else {
				e.refuse(labels, "%s", err.ErrorBody())
			}
		}
		keys := slices.Concat(slices.Sorted(maps.Keys(set.Storage.Labels)), slices.Sorted(maps.Keys(set.Storage.Annotations)))
		for _, key := range keys {
			if strings.HasPrefix(key, names.Prefix) {
				e.refuse(set.path.Child("storage"), "%.100s is the operator's own, and its records on the PVCs rest on it; "+
					"use a key without %s", shown(key), names.Prefix)
			}
		}
	}
}
