package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// start is evidence that an engine container has run with a version.
type start struct {
	version engine.Version
	// where is the pod or PVC that shows it.
	where string
}

// isAbove and isBelow break a tie by name, so that a message always names the same witness.
func (s start) isAbove(other start) bool {
	order := s.version.Compare(other.version)
	return order > 0 || order == 0 && s.where < other.where
}

func (s start) isBelow(other start) bool {
	order := s.version.Compare(other.version)
	return order < 0 || order == 0 && s.where < other.where
}

// history is what has really started on a cluster's volumes.
type history struct {
	highest start
	// lowest is among the nodes that exist or that the new spec asks for.
	lowest start
	// complete means that no start can have gone unnoticed.
	complete bool
}

func (e *edit) history() history {
	starts, inUse, complete := e.startsByPVC()
	found := history{complete: complete || e.neverTakenUp()}
	for pvc, started := range starts {
		if started.isAbove(found.highest) {
			found.highest = started
		}
		if inUse[pvc] && (!found.lowest.version.Known() || started.isBelow(found.lowest)) {
			found.lowest = started
		}
	}
	return found
}

// startsByPVC finds the highest start on each PVC, which PVCs are in use, and whether every start has a witness.
func (e *edit) startsByPVC() (starts map[string]start, inUse map[string]bool, complete bool) {
	starts, inUse = map[string]start{}, map[string]bool{}
	for i := range e.facts.Objects.Pods {
		pod := &e.facts.Objects.Pods[i]
		if pod.Labels[names.NodeSetLabel] == "" {
			continue
		}
		complete, inUse[names.PVCOf(pod)] = true, true
		if podstate.HasRun(pod) {
			starts[names.PVCOf(pod)] = start{e.versionOf(pod), "pod " + pod.Name}
		}
	}
	for i := range e.facts.Objects.Claims {
		pvc := &e.facts.Objects.Claims[i]
		recorded := record.OfPVC(pvc).HighestVersion
		if starts[pvc.Name].version.Before(recorded) {
			starts[pvc.Name] = start{recorded, "PVC " + pvc.Name}
		}
		// With its pod gone, so is the only witness of a start that was not yet recorded.
		if !inUse[pvc.Name] && asksFor(e.before, pvc) && !e.awaitsCreation(pvc) {
			complete = false
		}
		inUse[pvc.Name] = inUse[pvc.Name] || asksFor(e.spec, pvc)
	}
	return starts, inUse, complete
}

// neverTakenUp reports whether the controller has refused the cluster from its first spec on,
// and so has started nothing.
func (e *edit) neverTakenUp() bool {
	stalled := meta.FindStatusCondition(e.cluster.Status.Conditions, v1.ConditionStalled)
	return e.facts.Live && e.facts.LastGoodSpec == nil && len(e.facts.Objects.Pods) == 0 &&
		stalled != nil && stalled.Reason == plan.ReasonInvalidSpec && e.cluster.Status.ClusterUUID == ""
}

// awaitsCreation reports whether the controller has yet to ask for the PVC's pod at all.
func (e *edit) awaitsCreation(pvc *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(e.cluster.Status.PendingNodes, func(node v1.PendingNode) bool {
		return node.Name == names.PodOf(pvc) && node.Step == v1.StepCreate && node.BlockedBy != plan.ReasonPodCreating
	})
}

// versionOf is what a pod declares, unless its node has told the controller that the image holds another version.
func (e *edit) versionOf(pod *corev1.Pod) engine.Version {
	for _, node := range e.cluster.Status.PendingNodes {
		if node.Name == pod.Name && node.BlockedBy == plan.ReasonVersionMismatch {
			return engine.VersionOf(node.Version)
		}
	}
	return podtemplate.VersionOf(pod)
}
