package sim

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// checkHibernation checks the deletion of a StatefulSet together with its pods.
func (w *world) checkHibernation(set *appsv1.StatefulSet) {
	w.checkPermitted("stop " + set.Name)
	if !w.specInForce().Hibernate {
		w.violate(availability, "%s is deleted with its pods", set.Name)
	}
	w.hibernated.Insert(set.UID)
	all := w.seats()
	// Once any node set is stopping, the rest has to follow.
	first := !slices.ContainsFunc(all, func(s seat) bool {
		return s.set != nil && kube.Get[*appsv1.StatefulSet](w.store, s.set.Name) == nil
	}) && !readRecord(w.recordBefore).Hibernated
	for _, s := range all.where(func(s seat) bool { return s.pod != nil }) {
		if s.node != nil && s.losesData(w) && (s.node.Data || s.node.Master) && s.set != nil && s.set.Name == set.Name {
			w.violate(dataKept, "%s is stopped for hibernation, and its data goes with it", s.name)
		}
		if isMaster(&set.Spec.Template) && s.set != nil && !s.master() && !isMaster(&s.set.Spec.Template) && s.node != nil {
			w.violate(orderKept, "the masters of %s are stopped before %s", set.Name, s.name)
		}
		if first && (s.set == nil || s.spec == nil || s.node != nil && s.node.Version.String() != w.specInForce().Version) {
			w.violate(orderKept, "the cluster hibernates in the middle of a change to %s", s.name)
		}
	}
	for _, snapshot := range w.backups.users {
		if first && !w.disturbed && w.answered && snapshot.State == "IN_PROGRESS" && snapshot.InterruptedBy == "" {
			w.violate(dataKept, "the cluster hibernates while snapshot %s runs", snapshot.Name)
		}
	}
}

// stopsOrphan reports whether a pod that is being deleted has no StatefulSet, in a cluster that has begun to hibernate.
func (w *world) stopsOrphan(pod *corev1.Pod) bool {
	return pod.Labels[names.NodeSetLabel] != "" && metav1.GetControllerOf(pod) == nil && w.specInForce().Hibernate &&
		readRecord(kube.Get[*corev1.ConfigMap](w.store, names.RecordConfigMap(clusterName))).Hibernated
}

func (w *world) checkOrphanStopped(pod *corev1.Pod) {
	w.checkPermitted("stop " + pod.Name)
	for _, s := range w.seats().where(func(s seat) bool { return s.node != nil }) {
		if s.name == pod.Name && s.losesData(w) && (s.node.Data || s.node.Master) {
			w.violate(dataKept, "%s is stopped for hibernation, and its data goes with it", s.name)
		}
		if isMaster(pod) && !s.master() && s.pod.Labels[names.NodeSetLabel] != pod.Labels[names.NodeSetLabel] {
			w.violate(orderKept, "master %s is stopped before %s", pod.Name, s.name)
		}
	}
}

// hibernates lists the words of a cluster that is hibernated, or that truly cannot be.
func (w *world) hibernates() (found []words) {
	if !w.specInForce().Hibernate {
		return nil
	}
	all := w.seats()
	if !slices.ContainsFunc(all, func(s seat) bool { return s.pod != nil }) {
		return []words{{"Hibernated"}}
	}
	for _, s := range all.where(func(s seat) bool { return s.losesData(w) }) {
		found = append(found, words{"DataPersists", s.name})
	}
	return found
}
