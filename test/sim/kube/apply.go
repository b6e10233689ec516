package kube

import (
	"context"
	"encoding/json"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// GroupVersionKindFor knows the built-in kinds.
func (c *Client) GroupVersionKindFor(object runtime.Object) (schema.GroupVersionKind, error) {
	return apiutil.GVKForObject(object, scheme.Scheme)
}

// Apply is a locked server-side apply on an object that has one manager: nobody here adds a field of their own to a
// Service or a PodDisruptionBudget. Several managers are tested against a real API server.
func (c *Client) Apply(ctx context.Context, configuration runtime.ApplyConfiguration, _ ...client.ApplyOption) error {
	encoded, err := json.Marshal(configuration)
	if err != nil {
		return err
	}
	decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode(encoded, nil, nil)
	if err != nil {
		return err
	}
	intent := decoded.(client.Object)
	stored, err := c.locked(intent)
	if err != nil {
		return err
	}
	applied := deepCopy(stored)
	applied.SetLabels(maps.Clone(intent.GetLabels()))
	applied.SetAnnotations(maps.Clone(intent.GetAnnotations()))
	applied.SetOwnerReferences(intent.GetOwnerReferences())
	field(applied, "Spec").Set(field(intent, "Spec"))
	err = c.Patch(ctx, applied, nil)
	configuration.(interface{ SetResourceVersion(string) }).SetResourceVersion(applied.GetResourceVersion())
	return err
}
