package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// keeper holds each volume's disk at the size that its PVC asks for, and
// removes the disk with the volume.
type keeper struct {
	client client.Client
	disks  disks
}

func (k keeper) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var volume corev1.PersistentVolume
	if err := k.client.Get(ctx, request.NamespacedName, &volume); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if volume.Annotations[provisionedByAnnotation] != driverName {
		return reconcile.Result{}, nil
	}
	var err error
	switch {
	case volume.DeletionTimestamp != nil && volume.Status.Phase != corev1.VolumeBound:
		err = k.removeDisk(ctx, &volume)
	case volume.Status.Phase == corev1.VolumeReleased &&
		volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		// The precondition spares a volume that was switched to Retain a moment ago.
		err = k.client.Delete(ctx, &volume, client.Preconditions{ResourceVersion: &volume.ResourceVersion})
	default:
		err = k.fitDisk(ctx, &volume)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return reconcile.Result{}, nil // the change that got in first triggers another pass
	}
	return reconcile.Result{}, err
}

func (k keeper) removeDisk(ctx context.Context, volume *corev1.PersistentVolume) error {
	if err := k.disks.Remove(volume.Name); err != nil {
		return fmt.Errorf("remove the disk: %w", err)
	}
	if !controllerutil.RemoveFinalizer(volume, diskFinalizer) {
		return nil
	}
	return k.client.Update(ctx, volume)
}

// fitDisk sizes the disk, then the volume, then the PVC, so that neither reports
// space that is not there yet.
func (k keeper) fitDisk(ctx context.Context, volume *corev1.PersistentVolume) error {
	pvc, err := k.boundPVC(ctx, volume)
	if err != nil {
		return err
	}
	size := *volume.Spec.Capacity.Storage()
	if pvc != nil && pvc.Spec.Resources.Requests.Storage().Cmp(size) > 0 {
		size = *pvc.Spec.Resources.Requests.Storage()
	}
	if err := k.disks.Ensure(volume.Name, size.Value()); err != nil {
		return fmt.Errorf("size the disk to %s: %w", &size, err)
	}
	if raise(&volume.Spec.Capacity, size) {
		if err := k.client.Update(ctx, volume); err != nil {
			return err
		}
	}
	if pvc != nil && raise(&pvc.Status.Capacity, size) {
		return k.client.Status().Update(ctx, pvc)
	}
	return nil
}

// boundPVC returns nil if no PVC is bound to the volume.
func (k keeper) boundPVC(ctx context.Context, volume *corev1.PersistentVolume) (*corev1.PersistentVolumeClaim, error) {
	ref := volume.Spec.ClaimRef
	if ref == nil {
		return nil, nil
	}
	var pvc corev1.PersistentVolumeClaim
	if err := k.client.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, &pvc); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if pvc.UID != ref.UID || pvc.Status.Phase != corev1.ClaimBound {
		return nil, nil
	}
	return &pvc, nil
}

// raise lifts a capacity to size, and reports whether it was lower.
func raise(capacity *corev1.ResourceList, size resource.Quantity) bool {
	if capacity.Storage().Cmp(size) >= 0 {
		return false
	}
	*capacity = corev1.ResourceList{corev1.ResourceStorage: size}
	return true
}

func volumeOfPVC(_ context.Context, object client.Object) []reconcile.Request {
	name := object.(*corev1.PersistentVolumeClaim).Spec.VolumeName
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
}
