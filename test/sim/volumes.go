package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// The storage classes, by what their driver does when a PVC grows.
const (
	defaultClass = "online"
	offlineClass = "offline"
	failingClass = "failing"
	fixedClass   = "fixed"
	// localClass grows like the default, and binds each volume to the host of its first pod.
	localClass = "local"
)

func (w *world) addStorageClasses() {
	for _, name := range []string{defaultClass, offlineClass, failingClass, fixedClass, localClass} {
		class := &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: name}, AllowVolumeExpansion: new(name != fixedClass),
		}
		if name == defaultClass {
			class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
		}
		w.store.Put(class)
	}
}

func (w *world) claimTemplate() string {
	if w.on[oddPVCNames] {
		return "engine-data"
	}
	return names.DataVolume
}

func (w *world) pvcName(pod string) string { return w.claimTemplate() + "-" + pod }

// namePVCs completes a manifest, so that scripts need not repeat the name.
func (w *world) namePVCs(manifest *v1.SearchCluster) {
	for i := range manifest.Spec.NodeSets {
		if storage := &manifest.Spec.NodeSets[i].Storage; w.on[oddPVCNames] && !storage.Ephemeral {
			storage.ClaimTemplateName = w.claimTemplate()
		}
	}
}

func (w *world) pvc(pod string) *corev1.PersistentVolumeClaim {
	return kube.Get[*corev1.PersistentVolumeClaim](w.store, w.pvcName(pod))
}

func mountsPVC(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil
	})
}

// doomed reports whether no pod will mount the PVC's volume again. One that has it mounted keeps it.
func doomed(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc != nil && (pvc.DeletionTimestamp != nil || pvc.Status.Phase == corev1.ClaimLost)
}

// deletePVC takes a pod. Its PVC stays Terminating for as long as the pod is there.
func (w *world) deletePVC(a words) {
	for _, pod := range w.podsNamed(a[0]) {
		if pvc := w.pvc(pod.Name); pvc != nil {
			w.condemn(pod.Name)
			w.store.Delete(pvc, false)
		}
	}
}

// losePVC takes a pod, and removes the PersistentVolume from under its PVC.
func (w *world) losePVC(a words) {
	for _, pod := range w.podsNamed(a[0]) {
		if pvc := w.pvc(pod.Name); pvc != nil && pvc.Status.Phase == corev1.ClaimBound {
			w.condemn(pod.Name)
			kube.Change(w.store, pvc, func(c *corev1.PersistentVolumeClaim) { c.Status.Phase = corev1.ClaimLost })
		}
	}
}

// runVolumes is the storage driver, and the controller that protects PVCs in use.
func (w *world) runVolumes() {
	for pvc := range kube.All[*corev1.PersistentVolumeClaim](w.store) {
		pod := w.pod(pvc.Name[len(w.pvcName("")):])
		inUse := pod != nil && pod.Spec.NodeName != ""
		switch {
		case pvc.DeletionTimestamp != nil:
			if !inUse && !w.on[pvcsLinger] && w.happens() {
				w.logf("volume %s is destroyed", pvc.Name)
				delete(w.volumes, pvc.Name)
				delete(w.boundTo, pvc.Name)
				w.store.Remove(pvc)
			}
		case pvc.Status.Phase == corev1.ClaimLost:
		case pvc.Spec.VolumeName == "":
			if inUse && w.happens() {
				w.volumes[pvc.Name] = &search.Disk{}
				w.createVolume(pvc, w.hostOf(pod))
				w.provide(pvc)
			}
		case pvc.Status.Capacity.Storage().Cmp(*pvc.Spec.Resources.Requests.Storage()) < 0 &&
			len(pvc.Status.Conditions) == 0 && w.happens():
			w.expand(pvc)
		}
	}
}

func (w *world) createVolume(pvc *corev1.PersistentVolumeClaim, h *host) {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "volume-" + string(pvc.UID)}}
	if *pvc.Spec.StorageClassName == localClass {
		w.boundTo[pvc.Name] = h
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{h.label()}},
			}}},
		}}
	}
	w.store.Put(volume)
}

// provide gives a PVC all that it requests.
func (w *world) provide(pvc *corev1.PersistentVolumeClaim) {
	w.volumes[pvc.Name].Capacity = int(pvc.Spec.Resources.Requests.Storage().Value() >> 30)
	kube.Change(w.store, pvc, func(c *corev1.PersistentVolumeClaim) {
		c.Spec.VolumeName = "volume-" + string(c.UID)
		c.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: c.Spec.Resources.Requests}
	})
}

func (w *world) expand(pvc *corev1.PersistentVolumeClaim) {
	condition := corev1.PersistentVolumeClaimCondition{
		Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(w.now),
	}
	switch *pvc.Spec.StorageClassName {
	case offlineClass:
		condition.Type = corev1.PersistentVolumeClaimFileSystemResizePending
	case failingClass:
		condition.Type, condition.Message = corev1.PersistentVolumeClaimControllerResizeError, "the disk is attached"
	default:
		w.provide(pvc)
		return
	}
	kube.Change(w.store, pvc, func(c *corev1.PersistentVolumeClaim) {
		c.Status.Conditions = []corev1.PersistentVolumeClaimCondition{condition}
	})
}

func awaitsRemount(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc != nil && len(pvc.Status.Conditions) > 0 &&
		pvc.Status.Conditions[0].Type == corev1.PersistentVolumeClaimFileSystemResizePending
}
