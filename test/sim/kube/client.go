package kube

import (
	"context"
	"errors"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// Write is a change that a client asks for. Before is nil for a creation, and After for a deletion.
type Write struct {
	Before, After  client.Object
	Status, Orphan bool
}

// Client is the part of client.Client that the controller uses. Any other call panics.
type Client struct {
	client.Client
	Store *Store
	// Cached makes reads come from the cache.
	Cached bool
	// Admit may refuse a creation, even a dry one.
	Admit func(client.Object) error
	// Intercept decides whether a valid write is applied, and what the caller is told.
	Intercept func(write Write, apply func() error) error
}

func (c *Client) view(of reflect.Type) view {
	if c.Cached {
		return c.Store.kind(of).cached
	}
	return c.Store.kind(of).live
}

func assign(to, from client.Object) { reflect.ValueOf(to).Elem().Set(reflect.ValueOf(from).Elem()) }

func deepCopy(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }

// Get reads one object.
func (c *Client) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	object := c.view(reflect.TypeOf(into)).get(key.Name)
	if object == nil {
		return apierrors.NewNotFound(resourceOf(into), key.Name)
	}
	assign(into, object)
	return nil
}

// List reads a kind. Any selector but one of labels stands for the cluster's label, since a store holds one cluster.
func (c *Client) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	selects := func(client.Object) bool { return true }
	for _, option := range options {
		switch option := option.(type) {
		case client.InNamespace, client.Limit, client.Continue:
		case client.MatchingLabels:
			selects = func(object client.Object) bool {
				return labels.ValidatedSetSelector(option).Matches(labels.Set(object.GetLabels()))
			}
		default:
			selects = func(object client.Object) bool { return object.GetLabels()[v1.ClusterLabel] != "" }
		}
	}
	items := reflect.ValueOf(list).Elem().FieldByName("Items")
	objects := c.view(reflect.PointerTo(items.Type().Elem()))
	items.Set(reflect.MakeSlice(items.Type(), len(objects), len(objects)))
	count := 0
	for _, object := range objects {
		if selects(object) {
			items.Index(count).Set(reflect.ValueOf(object).Elem())
			count++
		}
	}
	items.SetLen(count)
	return nil
}

// Create stores a new object.
func (c *Client) Create(_ context.Context, object client.Object, options ...client.CreateOption) error {
	if err := c.Admit(object); err != nil || len(new(client.CreateOptions).ApplyOptions(options).DryRun) > 0 {
		return err
	}
	if c.Store.kind(reflect.TypeOf(object)).live.get(object.GetName()) != nil {
		return apierrors.NewAlreadyExists(resourceOf(object), object.GetName())
	}
	return c.Intercept(Write{After: object}, func() error {
		setDefaults(object)
		stored := deepCopy(object)
		c.Store.Put(stored)
		assign(object, stored)
		return nil
	})
}

// locked finds the stored object, unless it has changed since the caller read it.
func (c *Client) locked(object client.Object) (client.Object, error) {
	stored := c.Store.kind(reflect.TypeOf(object)).live.get(object.GetName())
	switch {
	case stored == nil:
		return nil, apierrors.NewNotFound(resourceOf(object), object.GetName())
	case stored.GetResourceVersion() != object.GetResourceVersion():
		return nil, apierrors.NewConflict(resourceOf(object), object.GetName(), errors.New("the object has been modified"))
	}
	return stored, nil
}

// Patch treats every patch as locked, and so can store the object as it is given.
func (c *Client) Patch(_ context.Context, object client.Object, _ client.Patch, _ ...client.PatchOption) error {
	stored, err := c.locked(object)
	if err != nil {
		return err
	}
	return c.Intercept(Write{Before: stored, After: object}, func() error {
		updated := deepCopy(object)
		err := c.Store.Update(updated)
		assign(object, updated)
		return err
	})
}

// Delete honours preconditions and the orphan policy.
func (c *Client) Delete(_ context.Context, object client.Object, options ...client.DeleteOption) error {
	given := new(client.DeleteOptions).ApplyOptions(options)
	stored := c.Store.kind(reflect.TypeOf(object)).live.get(object.GetName())
	if stored == nil {
		return apierrors.NewNotFound(resourceOf(object), object.GetName())
	}
	if only := given.Preconditions; only != nil && (ptr.Deref(only.UID, stored.GetUID()) != stored.GetUID() ||
		ptr.Deref(only.ResourceVersion, stored.GetResourceVersion()) != stored.GetResourceVersion()) {
		return apierrors.NewConflict(resourceOf(object), object.GetName(), errors.New("a precondition failed"))
	}
	orphan := ptr.Deref(given.PropagationPolicy, "") == metav1.DeletePropagationOrphan
	return c.Intercept(Write{Before: stored, Orphan: orphan}, func() error {
		c.Store.Delete(stored, orphan)
		return nil
	})
}

// Status writes the status subresource.
func (c *Client) Status() client.SubResourceWriter { return statusWriter{client: c} }

type statusWriter struct {
	client.SubResourceWriter
	client *Client
}

func (w statusWriter) Patch(
	_ context.Context, object client.Object, _ client.Patch, _ ...client.SubResourcePatchOption,
) error {
	stored, err := w.client.locked(object)
	if err != nil {
		return err
	}
	return w.client.Intercept(Write{Before: stored, After: object, Status: true}, func() error {
		updated := shallowCopy(stored)
		field(updated, "Status").Set(field(object, "Status"))
		w.client.Store.Put(updated)
		assign(object, updated)
		return nil
	})
}
