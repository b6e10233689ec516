package executor

import (
	"context"
	"errors"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (e *Executor) create(ctx context.Context, object client.Object) error {
	err := e.Client.Create(ctx, object, fieldManager)
	if apierrors.IsAlreadyExists(err) {
		return e.relabel(ctx, object)
	}
	if err != nil {
		return err
	}
	e.Pending.expect(e.Clock.Now(), object, func(cached client.Object) bool { return cached != nil })
	if e.Created == nil {
		return nil
	}
	return e.Created(ctx, object)
}

// tryCreate relies on the API server finding the name taken only after validation and admission. A
// quota on the number of objects has room once the namesake has gone.
func (e *Executor) tryCreate(ctx context.Context, object client.Object) error {
	err := e.Client.Create(ctx, object, client.DryRunAll)
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota") {
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}

// relabel deals with an object that exists although the cache does not show it.
func (e *Executor) relabel(ctx context.Context, desired client.Object) error {
	live := emptyLike(desired)
	if err := e.Live.Get(ctx, client.ObjectKeyFromObject(desired), live); err != nil {
		return err
	}
	switch {
	case labels.SelectorFromSet(desired.GetLabels()).Matches(labels.Set(live.GetLabels())):
		return ErrStale
	case live.GetLabels()[e.OwnerLabel] != e.Owner.GetName() && !metav1.IsControlledBy(live, e.Owner):
		const message = "the name is taken by an object that is not this cluster's; delete it, or choose another name"
		return &WaitError{Reason: ReasonNameTaken, Message: message, Stalled: true}
	}
	// Somebody has removed a label of ours.
	labelled := clone(live)
	labelled.SetLabels(labels.Merge(live.GetLabels(), desired.GetLabels()))
	return errors.Join(e.Client.Patch(ctx, labelled, client.MergeFrom(live)), ErrStale)
}

// Patch changes from into to, unless from has changed since it was seen. It decodes the reply into to.
func (e *Executor) Patch(ctx context.Context, from, to client.Object) error {
	difference := client.MergeFromWithOptions(from, client.MergeFromWithOptimisticLock{})
	if err := e.Client.Patch(ctx, to, difference); err != nil {
		return err
	}
	e.Pending.ExpectChange(e.Clock.Now(), from, to)
	return nil
}

func (e *Executor) delete(ctx context.Context, object client.Object, orphan bool) error {
	// A StatefulSet reuses names: without the UID this could delete the replacement of the pod that the plan meant.
	uid := object.GetUID()
	options := []client.DeleteOption{client.Preconditions{UID: &uid}}
	if orphan {
		options = append(options, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	}
	if err := e.Client.Delete(ctx, object, options...); err != nil {
		return err
	}
	e.Pending.expect(e.Clock.Now(), object, func(cached client.Object) bool {
		return cached == nil || cached.GetUID() != uid || cached.GetDeletionTimestamp() != nil
	})
	return nil
}

func emptyLike(object client.Object) client.Object {
	empty := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	empty.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	return empty
}

func clone(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }
