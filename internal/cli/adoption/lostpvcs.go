package adoption

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// ensurePVC comes before a StatefulSet is made, which would start the node empty if its PVC were missing. It makes
// that again for the same volume, even one that has gone: the node then stays Pending, and the others start.
func (a *Adoption) ensurePVC(ctx context.Context, n node, name string) error {
	pvc, err := find[corev1.PersistentVolumeClaim](ctx, a.API, name)
	switch {
	case err != nil:
		return err
	case pvc != nil && pvc.DeletionTimestamp != nil:
		return fmt.Errorf("PVC %s is being deleted, and is then made again for the volume %s", name, n.Volume)
	case pvc != nil:
		return a.checkSameVolume(ctx, n, pvc)
	}
	volume, err := find[corev1.PersistentVolume](ctx, a.API, n.Volume)
	if err != nil {
		return err
	}
	storage := a.Cluster.Spec.NodeSet(n.Set).Storage
	spec := corev1.PersistentVolumeClaimSpec{
		VolumeName: n.Volume, StorageClassName: storage.StorageClassName,
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
	}
	size := storage.ClaimSize()
	if volume != nil {
		size, spec.AccessModes = *volume.Spec.Capacity.Storage(), volume.Spec.AccessModes
		spec.StorageClassName = &volume.Spec.StorageClassName
		spec.VolumeAttributesClassName = volume.Spec.VolumeAttributesClassName
	}
	spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: size}
	pvc = &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	if err := a.API.Create(ctx, pvc); err != nil {
		return err
	}
	a.Say(fmt.Sprintf("  PVC %s was gone, and has been made again for the volume %s", name, n.Volume))
	return nil
}

// checkSameVolume refuses a PVC with another volume, of which nobody knows whether it is empty.
func (a *Adoption) checkSameVolume(ctx context.Context, n node, pvc *corev1.PersistentVolumeClaim) error {
	if pvc == nil || pvc.DeletionTimestamp != nil || pvc.Spec.VolumeName == n.Volume {
		return nil
	}
	command := a.kubectl() + " delete pvc " + pvc.Name
	if pvc.Spec.VolumeName != "" {
		other, err := find[corev1.PersistentVolume](ctx, a.API, pvc.Spec.VolumeName)
		if err != nil {
			return err
		}
		if other != nil && other.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimRetain {
			command = "kubectl patch pv " + other.Name + ` -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}' && ` +
				command
		}
	}
	return refuse("PVC %s does not have the node's volume, %s; to have it made again for that, run the following, "+
		"which deletes no volume, and then this command again: %s", pvc.Name, n.Volume, command)
}

// followReplacements is for the way back, on which a node keeps the volume that it has joined the cluster with.
func (a *Adoption) followReplacements(ctx context.Context) error {
	for i := range a.Nodes {
		n := &a.Nodes[i]
		if n.PVC == "" {
			continue
		}
		pvc, err := find[corev1.PersistentVolumeClaim](ctx, a.API, n.NewPVC)
		if err != nil {
			return err
		}
		if record.OfPVC(pvc).ClusterUUID != a.UUID || pvc.Spec.VolumeName == n.Volume || pvc.Spec.VolumeName == "" {
			continue
		}
		pod, err := find[corev1.Pod](ctx, a.API, names.PodOf(pvc))
		if err != nil {
			return err
		}
		// Nothing shows whether the operator had its proof, or somebody deleted the PVC.
		a.Say(fmt.Sprintf("Warning: pod %s has had the volume %s replaced with %s, and keeps the new one. "+
			"If an index is red, its data may be in %[2]s, so do not delete that", n.Pod, n.Volume, pvc.Spec.VolumeName))
		if n.Volume = pvc.Spec.VolumeName; pod != nil && pod.Spec.NodeName != "" {
			n.Host = pod.Spec.NodeName
		}
	}
	return nil
}
