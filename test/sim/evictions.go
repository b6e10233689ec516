package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

func init() {
	// One request for each pod, as from a descheduler. `evict` is a plain deletion, which no budget stops.
	commands["request-eviction"] = func(w *world, a words) {
		for _, pod := range w.podsNamed(a[0]) {
			w.evictionRequests = append(w.evictionRequests, pod.Name)
		}
		w.tick()
	}
}

// runEvictions asks for the evictions that are due. If informed, the controller has just seen all as it is
// and found its budgets right, so it answers for what they allow.
func (w *world) runEvictions(informed bool) {
	for _, h := range w.hosts {
		if h.draining {
			for _, pod := range w.podsOn(h) {
				w.evictionRequests = append(w.evictionRequests, pod.Name)
			}
		}
	}
	for _, name := range w.evictionRequests {
		pod := w.pod(name)
		if pod == nil || pod.DeletionTimestamp != nil || !w.budgetAllows(pod) {
			continue
		}
		w.logf("pod %s is evicted", name)
		if informed && pod.Labels[names.NodeSetLabel] != "" {
			w.checkEviction(pod)
		}
		w.deletePod(pod)
	}
	w.evictionRequests = nil
}

func podReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

func selects(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	utilruntime.Must(err)
	return selector.Matches(labels.Set(pod.Labels))
}

// pdbOf is nil for a pod without one. checkBudgets sees to it that none has two.
func (w *world) pdbOf(pod *corev1.Pod) *policyv1.PodDisruptionBudget {
	for budget := range kube.All[*policyv1.PodDisruptionBudget](w.store) {
		if selects(budget, pod) {
			return budget
		}
	}
	return nil
}

// budgetAllows is the eviction API, which knows nothing of a pod but its phase and its readiness.
func (w *world) budgetAllows(pod *corev1.Pod) bool {
	budget := w.pdbOf(pod)
	if budget == nil || pod.Status.Phase != corev1.PodRunning {
		return true
	}
	healthy, needed := 0, budget.Spec.MinAvailable.IntValue()
	for other := range kube.All[*corev1.Pod](w.store) {
		if other.DeletionTimestamp == nil && podReady(other) && selects(budget, other) {
			healthy++
		}
	}
	if podReady(pod) {
		return healthy > needed
	}
	alwaysAllow := ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
	return alwaysAllow || healthy > 0 && healthy >= needed
}

// checkEviction checks an eviction that the budgets allow.
func (w *world) checkEviction(pod *corev1.Pod) {
	all, budget := w.seats(), w.pdbOf(pod)
	s := w.seat(pod.Name, w.specInForce())
	if s.set == nil || w.cluster() == nil || !w.specInForce().PodDisruptionBudget.IsEnabled() ||
		w.specInForce().Hibernate {
		return
	}
	others := all.where(func(other seat) bool { return other.name != s.name })
	peers := others.where(func(other seat) bool {
		return other.serving() && (budget == nil || selects(budget, other.pod))
	})
	// For the only node of its kind no moment is better than another, and holding it would block its host for ever.
	otherData := slices.ContainsFunc(peers, func(other seat) bool { return other.node.Data })
	before, after := w.losses(), w.lossesWithout(s.disk, s.losesData(w))
	if after.shards > before.shards && otherData {
		w.violate(dataKept, "the disruption budget lets %s go with the only copy of a shard", s.name)
	}
	// One or two masters cannot spare any, and a budget has no hold on a pod that is yet to turn ready.
	masters := all.where(func(other seat) bool { return other.set != nil && other.master() })
	spareOne := len(masters) >= 3 && len(w.cluster().Voters) >= 3
	if s.serving() && s.node.Master && podReady(pod) && spareOne && !w.cluster().Quorum(others.serves) {
		w.violate(quorumKept, "the disruption budget lets %s go, which costs the quorum of %v", s.name, w.cluster().Voters)
	}
}
