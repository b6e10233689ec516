package main

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// provisioner creates a PersistentVolume for each PVC that waits for this driver.
// It leaves the disk to the keeper, so no crash can leave a disk without a volume.
type provisioner struct {
	client client.Client
	disks  disks
}

func (p provisioner) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var pvc corev1.PersistentVolumeClaim
	if err := p.client.Get(ctx, request.NamespacedName, &pvc); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if pvc.Annotations[provisionerAnnotation] != driverName ||
		pvc.Spec.VolumeName != "" || pvc.DeletionTimestamp != nil {
		return reconcile.Result{}, nil
	}
	if ptr.Deref(pvc.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock || pvc.Spec.DataSourceRef != nil {
		return reconcile.Result{}, reconcile.TerminalError(errors.New("only empty file system volumes are supported"))
	}
	var class storagev1.StorageClass
	if err := p.client.Get(ctx, client.ObjectKey{Name: ptr.Deref(pvc.Spec.StorageClassName, "")}, &class); err != nil {
		return reconcile.Result{}, fmt.Errorf("read the storage class: %w", err)
	}
	return reconcile.Result{}, client.IgnoreAlreadyExists(p.client.Create(ctx, p.volumeFor(&pvc, &class)))
}

func (p provisioner) volumeFor(
	pvc *corev1.PersistentVolumeClaim, class *storagev1.StorageClass,
) *corev1.PersistentVolume {
	name := "pvc-" + string(pvc.UID)
	// The scheduler selects a node for a class that waits for its first consumer. Other volumes follow their pod.
	hosts := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpExists}
	if node := pvc.Annotations[selectedNodeAnnotation]; node != "" {
		hosts.Operator, hosts.Values = corev1.NodeSelectorOpIn, []string{node}
	}
	onHosts := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{hosts}}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Annotations: map[string]string{provisionedByAnnotation: driverName},
			Finalizers:  []string{diskFinalizer},
		},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *pvc.Spec.Resources.Requests.Storage()},
			AccessModes:                   pvc.Spec.AccessModes,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			ClaimRef:                      &corev1.ObjectReference{Namespace: pvc.Namespace, Name: pvc.Name, UID: pvc.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				Local: &corev1.LocalVolumeSource{Path: p.disks.Path(name)},
			},
			NodeAffinity: &corev1.VolumeNodeAffinity{
				Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{onHosts}},
			},
		},
	}
}
