package pacing

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/pvctemplate"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// A StatefulSet has one template, and under OnDelete any pod that goes comes back from it. Under RollingUpdate the
// pods below a partition come back from status.currentRevision instead. That has two catches: Kubernetes itself
// restarts an outdated pod at or above the partition, and it moves currentRevision on only under RollingUpdate.

// Partition pins the pods that are held back to the revision that they have. It is nil if none is held back, or if no
// partition fits.
func Partition(c *cluster, set *decision.NodeSet) *int32 {
	live, next := set.StatefulSet(), set.Next()
	switch {
	case live == nil || !next.Exists() || restartLosesData(set):
		return nil
	case set.CatchingUp() && currentRevisionLags(set):
		return new(int32(0))
	}
	nodes := set.Nodes()[:set.Replicas()]
	old := nodes.All(func(n *node) bool {
		if staying(n) {
			return n.RevisionID() != next.ID()
		}
		return n.BelowPartition()
	})
	if len(old) == 0 || !c.Paused() && old.Any(func(n *node) bool { return n.HeldBack() == nil }) {
		return nil
	}
	// Until a write has been observed, the status says nothing of the template.
	switch observed := live.Status.ObservedGeneration >= live.Generation; {
	case !observed && set.Holds(next):
		return set.Partition()
	case observed && fits(set, old):
		return new(int32(len(old)))
	}
	return nil
}

// restartLosesData rules RollingUpdate out: under it, kubectl rollout restart would delete a pod past every gate.
func restartLosesData(set *decision.NodeSet) bool {
	return set.Nodes().Any((*node).StateGoesWithPod)
}

// fits reports whether the old pods are the lowest ordinals, and Kubernetes agrees on what each pod runs.
func fits(set *decision.NodeSet, old decision.Nodes) bool {
	status, changesNow := &set.StatefulSet().Status, !set.Holds(set.Next())
	for _, n := range set.Nodes()[:set.Replicas()] {
		isOld := n.Ordinal() < len(old)
		switch {
		case isOld && old[n.Ordinal()] != n, changesNow && (!isOld || !staying(n)):
			return false
		case !staying(n):
		// The quorum is planned by the template's roles.
		case isOld && (hashOf(n) != status.CurrentRevision || n.Roles().Master() != set.Next().Roles().Master()),
			!isOld && hashOf(n) != status.UpdateRevision:
			return false
		}
	}
	return status.CurrentRevision != ""
}

// MustCatchUp reports whether the StatefulSet has to note what its pods run before it gets a new template. Afterwards
// it would be too late to pin them, should the rollout be paused.
func MustCatchUp(c *cluster, set *decision.NodeSet) bool {
	live, nodes := set.StatefulSet(), set.Nodes()[:set.Replicas()]
	if set.Current().Roles().Master() != set.Next().Roles().Master() || restartLosesData(set) ||
		nodes.Any(func(n *node) bool { return !podstate.Ready(n.Pod()) || n.RevisionID() != set.Current().ID() }) {
		return false
	}
	// A StatefulSet that is made again takes its first template for the current one.
	if live == nil || live.Status.ObservedGeneration == 0 || pvctemplate.Outdated(c.Model, set.NodeSet) {
		return c.Spec().Rollout.PauseAfter != nil
	}
	return currentRevisionLags(set)
}

// currentRevisionLags reports whether every pod has the StatefulSet's template, so that RollingUpdate would restart
// none, and currentRevision still names an earlier one.
func currentRevisionLags(set *decision.NodeSet) bool {
	live := set.StatefulSet()
	statusKnown := live.Status.ObservedGeneration >= live.Generation || ptr.Equal(set.Partition(), new(int32(0)))
	return statusKnown && set.Holds(set.Current()) && live.Status.CurrentRevision != live.Status.UpdateRevision &&
		!set.Nodes()[:set.Replicas()].Any(func(n *node) bool { return hashOf(n) != live.Status.UpdateRevision })
}

func staying(n *node) bool { return n.Pod() != nil && !n.Terminating() }

func hashOf(n *node) string { return n.Pod().Labels[appsv1.StatefulSetRevisionLabel] }

// unpinned reports whether a pause or a canary keeps a change from the node, and an eviction would bring it.
func unpinned(c *cluster, n *node) bool {
	return (c.Paused() || HeldByCanary(n)) && n.InSpec() && n.TakesChange() && n.Set().TemplateInForce()
}

// UpgradedByEviction reports whether that change is an upgrade, from which there is no way back.
func UpgradedByEviction(c *cluster, n *node) bool {
	return unpinned(c, n) && n.Version().Before(n.Set().Next().Version())
}

// Notices tells of a pod that is held back and not pinned, once the rollout has come to rest.
func Notices(c *cluster) []v1.Notice {
	// A canary can itself be left waiting for a node that is held back.
	holds := c.Stored().Status.Phase == v1.PhasePaused
	n := c.Nodes().First(func(n *node) bool { return unpinned(c, n) || holds && n.Canary() && n.TakesChange() })
	if n == nil || c.Busy().Any(func(other *node) bool { return other.InStatefulSet() && !other.Available() }) {
		return nil
	}
	return []v1.Notice{{Reason: "HoldNotPinned", Message: fmt.Sprintf("if pod %s is deleted, it comes back with the "+
		"new spec, since its StatefulSet cannot safely keep it on the earlier one; finish or revert the change", n.Name())}}
}
