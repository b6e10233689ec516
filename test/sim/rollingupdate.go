package sim

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// storeRevision is a ControllerRevision, which is named after what the template holds.
func (w *world) storeRevision(set *appsv1.StatefulSet) string {
	template := &set.Spec.Template
	hash := set.Name + "-" + template.Labels[names.RevisionLabel] + template.Annotations[editedAnnotation]
	w.templates[hash] = template
	return hash
}

// templateFor is what a StatefulSet would make a pod from.
func (w *world) templateFor(set *appsv1.StatefulSet, pod string) (template *corev1.PodTemplateSpec, hash string) {
	if _, ordinal := splitOrdinal(pod); ordinal < partitionOf(set) && set.Status.CurrentRevision != "" {
		return w.templates[set.Status.CurrentRevision], set.Status.CurrentRevision
	}
	return &set.Spec.Template, set.Status.UpdateRevision
}

func partitionOf(set *appsv1.StatefulSet) int {
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return int(*rolling.Partition)
	}
	return 0
}

// roll is the RollingUpdate strategy. Under OnDelete, currentRevision stays as it is for ever.
func (w *world) roll(set *appsv1.StatefulSet) {
	if set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType {
		return
	}
	for ordinal := int(*set.Spec.Replicas) - 1; ordinal >= 0; ordinal-- {
		switch pod := w.pod(set.Name + "-" + strconv.Itoa(ordinal)); {
		case pod == nil || pod.DeletionTimestamp != nil:
			return
		case pod.Labels[appsv1.StatefulSetRevisionLabel] != set.Status.UpdateRevision:
			if ordinal >= partitionOf(set) && w.happens() {
				w.restartByKubernetes(set, pod)
			}
			return
		case !podReady(pod):
			return
		}
	}
	if set.Status.CurrentRevision != set.Status.UpdateRevision && w.happens() {
		complete := func(s *appsv1.StatefulSet) { s.Status.CurrentRevision = set.Status.UpdateRevision }
		kube.Change(w.store, kube.Get[*appsv1.StatefulSet](w.store, set.Name), complete)
		w.sets[set.Name] = new(*set)
		complete(w.sets[set.Name])
	}
}

// restartByKubernetes passes no gate, so only a manual edit of the template may bring it about.
func (w *world) restartByKubernetes(set *appsv1.StatefulSet, pod *corev1.Pod) {
	if !w.editedByHand[set.Name] {
		w.violate(budgetKept, "StatefulSet %s restarts %s by itself", set.Name, pod.Name)
	}
	w.deletePod(pod)
}
