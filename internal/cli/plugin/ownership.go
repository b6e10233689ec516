package plugin

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// fieldManager does not start with "kubectl", since GitOps tools undo the edits of such managers.
const fieldManager = "shardwarden-plugin"

var (
	pausedField  = []string{"spec", "paused"}
	restartField = []string{"metadata", "annotations", v1.RestartAnnotation}
)

// declarers names the tools whose manifest has the field, and which would therefore set it back.
func declarers(object metav1.Object, field []string) []string {
	has := func(document []byte, prefix string) bool {
		var fields map[string]any
		path := make([]string, len(field))
		for i, name := range field {
			path[i] = prefix + name
		}
		_ = json.Unmarshal(document, &fields) // what cannot be read declares nothing
		value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
		return value != nil
	}
	var tools []string
	// Other operations own every field that was defaulted, too.
	for _, entry := range object.GetManagedFields() {
		applied := entry.Operation == metav1.ManagedFieldsOperationApply
		if applied && entry.FieldsV1 != nil && has(entry.FieldsV1.GetRawBytes(), "f:") {
			tools = append(tools, entry.Manager)
		}
	}
	if len(tools) == 0 && has([]byte(object.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), "") {
		return []string{"kubectl apply"}
	}
	return tools
}

// disown leaves the plugin's edits without an owner. An apply that does not name such a field keeps
// it, and one that does sets it without a conflict.
func (s *session) disown(ctx context.Context, cluster *v1.SearchCluster) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		var stored v1.SearchCluster
		if err := s.api.Get(ctx, client.ObjectKeyFromObject(cluster), &stored); err != nil {
			return err
		}
		edited := stored.DeepCopy()
		ours := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == fieldManager }
		edited.ManagedFields = slices.DeleteFunc(edited.ManagedFields, ours)
		if len(edited.ManagedFields) == len(stored.ManagedFields) {
			return nil
		}
		patch := client.MergeFromWithOptions(&stored, client.MergeFromWithOptimisticLock{})
		return s.api.Patch(ctx, edited, patch, client.FieldOwner(fieldManager))
	})
}
