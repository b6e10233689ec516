package executor

import (
	"bytes"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// fieldManager is on creates as on applies, so that an apply finds the fields of the create.
const fieldManager = client.FieldOwner(names.Controller)

func (e *Executor) apply(ctx context.Context, action step.Apply) error {
	kind, err := e.Client.GroupVersionKindFor(action.Intent)
	if err != nil {
		return err
	}
	live, err := e.takeOverFields(ctx, action, kind.GroupVersion().String())
	if err != nil {
		return err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(clone(action.Intent))
	if err != nil {
		return err
	}
	delete(fields, "status")
	intent := &unstructured.Unstructured{Object: fields}
	intent.SetGroupVersionKind(kind)
	// The UID keeps the apply from making the object again, if it has just been deleted.
	intent.SetUID(live.GetUID())
	intent.SetResourceVersion(live.GetResourceVersion())
	configuration := client.ApplyConfigurationFromUnstructured(intent)
	if err := e.Client.Apply(ctx, configuration, fieldManager, client.ForceOwnership); err != nil {
		return err
	}
	applied := clone(live)
	applied.SetResourceVersion(intent.GetResourceVersion())
	e.Pending.ExpectChange(e.Clock.Now(), live, applied)
	return nil
}

// takeOverFields makes us the manager of all that the apply may remove, and returns the object as it is then.
func (e *Executor) takeOverFields(ctx context.Context, action step.Apply, apiVersion string) (client.Object, error) {
	// The cache holds no managedFields.
	live := emptyLike(action.Live)
	if err := e.Live.Get(ctx, client.ObjectKeyFromObject(action.Live), live); err != nil {
		return nil, err
	}
	if live.GetResourceVersion() != action.Live.GetResourceVersion() {
		return nil, ErrStale
	}
	entries, err := reassign(live.GetManagedFields(), exclusivePaths(action), apiVersion)
	if err != nil || entries == nil {
		return live, err
	}
	taken := clone(live)
	taken.SetManagedFields(entries)
	return taken, e.Patch(ctx, live, taken)
}

// exclusivePaths are the fields that no other manager may share, or an apply could not remove them. A tool that has
// restored the object manages all of them.
func exclusivePaths(action step.Apply) *fieldpath.Set {
	paths := fieldpath.NewSet()
	for _, name := range action.Exclusive {
		paths.Insert(fieldpath.MakePathOrDie("spec", name))
	}
	for field, of := range map[string]func(client.Object) map[string]string{
		"labels": client.Object.GetLabels, "annotations": client.Object.GetAnnotations,
	} {
		for key := range of(action.Live) {
			_, set := of(action.Intent)[key]
			if _, kept := of(action.Merged)[key]; set || !kept {
				paths.Insert(fieldpath.MakePathOrDie("metadata", field, key))
			}
		}
	}
	return paths
}

// reassign moves fields to our apply entry: those that we set by create or patch, as earlier releases did, and the
// exclusive ones that anybody has set. It returns nil if there are none.
func reassign(
	entries []metav1.ManagedFieldsEntry, exclusive *fieldpath.Set, apiVersion string,
) ([]metav1.ManagedFieldsEntry, error) {
	var reassigned []metav1.ManagedFieldsEntry
	ours, moved := fieldpath.NewSet(), false
	for _, entry := range entries {
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
			return nil, fmt.Errorf("reading the fields of the manager %q: %w", entry.Manager, err)
		}
		if entry.Manager == string(fieldManager) {
			ours, moved = ours.Union(fields), moved || entry.Operation != metav1.ManagedFieldsOperationApply
			continue
		}
		theirs := fields.RecursiveDifference(exclusive)
		ours, moved = ours.Union(fields.Difference(theirs)), moved || !theirs.Equals(fields)
		if !theirs.Empty() {
			reassigned = append(reassigned, withFields(entry, theirs))
		}
	}
	if !moved {
		return nil, nil
	}
	return append(reassigned, withFields(metav1.ManagedFieldsEntry{
		Manager: string(fieldManager), Operation: metav1.ManagedFieldsOperationApply,
		APIVersion: apiVersion, FieldsType: "FieldsV1",
	}, ours)), nil
}

func withFields(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) metav1.ManagedFieldsEntry {
	encoded, _ := fields.ToJSON() // what has been decoded encodes
	entry.FieldsV1 = metav1.NewFieldsV1(string(encoded))
	return entry
}
