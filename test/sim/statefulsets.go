package sim

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// runStatefulSets is the StatefulSet controller, for the Parallel policy. It works
// from the generation that it has observed, which may not be the latest.
func (w *world) runStatefulSets() {
	for set := range kube.All[*appsv1.StatefulSet](w.store) {
		if set.DeletionTimestamp != nil {
			continue
		}
		if set.Status.ObservedGeneration != set.Generation && !w.on[setsLag] && w.happens() {
			w.sets[set.Name] = kube.Change(w.store, set, func(s *appsv1.StatefulSet) {
				s.Status.ObservedGeneration, s.Status.UpdateRevision = s.Generation, w.storeRevision(s)
				s.Status.CurrentRevision = cmp.Or(s.Status.CurrentRevision, s.Status.UpdateRevision)
			})
		}
		if seen := w.sets[set.Name]; seen != nil && seen.UID == set.UID {
			w.syncPods(seen)
			w.roll(seen)
		}
	}
}

func (w *world) syncPods(set *appsv1.StatefulSet) {
	present := make([]bool, *set.Spec.Replicas)
	for pod := range kube.All[*corev1.Pod](w.store) {
		name, ordinal := splitOrdinal(pod.Name)
		if name != set.Name {
			continue
		}
		if ordinal < len(present) {
			present[ordinal] = true
		}
		switch {
		case pod.DeletionTimestamp != nil:
		case pod.Status.Phase == corev1.PodFailed && metav1.IsControlledBy(pod, set) && w.happens():
			w.store.Delete(pod, false)
		case pod.Spec.NodeName == "" && ordinal < len(present) && mountsPVC(pod) && w.pvc(pod.Name) == nil && w.happens():
			w.createPVCs(set, pod.Name)
		case len(pod.OwnerReferences) == 0 && w.happens():
			kube.Change(w.store, pod, func(p *corev1.Pod) { p.OwnerReferences = ownedBy(set) })
		case ordinal >= len(present) && metav1.IsControlledBy(pod, set) && w.happens():
			w.store.Delete(pod, false)
		}
	}
	for ordinal, exists := range present {
		if !exists {
			w.createPod(set, set.Name+"-"+strconv.Itoa(ordinal))
		}
	}
}

func splitOrdinal(pod string) (set string, ordinal int) {
	dash := strings.LastIndexByte(pod, '-')
	if last := pod[len(pod)-1]; last < '0' || last > '9' {
		return "", 0
	}
	ordinal, _ = strconv.Atoi(pod[dash+1:])
	return pod[:dash], ordinal
}

func ownedBy(set *appsv1.StatefulSet) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
}

func (w *world) createPod(set *appsv1.StatefulSet, name string) {
	template, hash := w.templateFor(set, name)
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: name, Annotations: template.Annotations, OwnerReferences: ownedBy(set),
		Labels: labels.Merge(template.Labels, labels.Set{appsv1.StatefulSetRevisionLabel: hash}),
	}}
	pvc := w.pvc(name)
	if pvc != nil && pvc.DeletionTimestamp != nil || w.admit(pod) != nil || !w.happens() {
		return
	}
	for _, model := range set.Spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: model.Name + "-" + name},
		}
		pod.Spec.Volumes = append(slices.Clip(pod.Spec.Volumes), corev1.Volume{Name: model.Name, VolumeSource: source})
	}
	if pvc == nil {
		w.createPVCs(set, name)
	}
	w.logf("pod %s is created from %s", name, revisionOf(template))
	w.store.Put(pod)
}

func (w *world) createPVCs(set *appsv1.StatefulSet, pod string) {
	for _, model := range set.Spec.VolumeClaimTemplates {
		pvc := &corev1.PersistentVolumeClaim{Spec: model.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: model.Name + "-" + pod,
			Labels: labels.Merge(model.Labels, set.Spec.Selector.MatchLabels), Annotations: maps.Clone(model.Annotations),
			OwnerReferences: model.OwnerReferences,
		}}
		if pvc.Spec.StorageClassName == nil {
			pvc.Spec.StorageClassName = new(defaultClass)
		}
		w.store.Put(pvc)
	}
}

// admit is the admission chain: a policy on new StatefulSets, a quota, and an injector that puts its containers first.
func (w *world) admit(object client.Object) error {
	if set, ok := object.(*appsv1.StatefulSet); ok && w.on[pvcPolicy] && len(set.Spec.VolumeClaimTemplates) > 0 {
		cause := errors.New("a policy refuses this PVC template")
		return apierrors.NewForbidden(appsv1.Resource("statefulsets"), set.Name, cause)
	}
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return nil
	}
	if w.on[quota] && engineContainer(&pod.Spec).Resources.Limits.Memory().Value() > quotaBytes {
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name, errors.New("exceeded quota: limits.memory"))
	}
	if w.on[injector] {
		injected := []corev1.Container{{Name: "mesh-init", Image: "mesh"}}
		pod.Spec.InitContainers = slices.Concat(injected, pod.Spec.InitContainers)
		pod.Spec.Containers = slices.Concat([]corev1.Container{{Name: "mesh", Image: "mesh"}}, pod.Spec.Containers)
		pod.Labels = labels.Merge(pod.Labels, labels.Set{"mesh": "on"})
	}
	return nil
}

func engineContainer(pod *corev1.PodSpec) *corev1.Container {
	isEngine := func(c corev1.Container) bool { return c.Name == names.EngineContainer }
	return &pod.Containers[slices.IndexFunc(pod.Containers, isEngine)]
}

func revisionOf(object metav1.Object) string {
	return object.GetLabels()[names.VersionLabel] + "/" + object.GetLabels()[names.RevisionLabel]
}
