package rollout

import (
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/drain"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// drainGates say whether a leaving node may begin to give up its shards.
var drainGates = slices.Concat(safeguards, []gate{
	firm(reason.EngineUnreachable, engineAnswers),
	overridable(reason.ClusterWritable, clusterWritable),
	overridable(reason.SnapshotTaken, backup.SnapshotTaken),
	overridable(reason.GrowFirst, growFirst),
	overridable(reason.ChangeBudget, drainBudget),
	overridable(reason.DataFits, drain.PeersHaveRoom),
})

// removalGates say whether it may then go.
var removalGates = []gate{
	overridable(reason.Drained, drain.Finished),
	firm(reason.RemovalOrder, highestOrdinal),
	overridable(reason.ChangeBudget, removalBudget),
	overridable(reason.OneMasterAtATime, quorum.OneMasterAtATime),
	overridable(reason.MasterQuorum, quorum.Retired),
	overridable(reason.SnapshotRunning, backup.NoSnapshotRunning),
	overridable(reason.NodeShutdown, drain.ShutdownComplete),
}

// dismissalGates say whether a node that holds nothing, and is no part of the cluster, may go.
var dismissalGates = slices.Concat(safeguards, []gate{
	overridable(reason.Drained, drain.ExcludedFromAllocation),
	firm(reason.RemovalOrder, highestOrdinal),
	overridable(reason.ChangeBudget, absenceConfirmed),
})

// chooseRemovals drains the nodes that the spec no longer has, and lets them go from the top down.
func (d *decider) chooseRemovals() {
	for _, set := range d.c.Sets() {
		for ordinal := set.Replicas() - 1; ordinal >= set.Desired(); ordinal-- {
			n := set.Nodes()[ordinal]
			wait := d.removalWait(n)
			d.decided.SetStep(n, v1.StepRemove, wait)
			if wait == nil {
				d.decided.Remove(n, d.provenEmpty(n))
			}
		}
	}
}

func (d *decider) removalWait(n *node) *step.Wait {
	if removableWithoutDrain(d.c, n) {
		return d.pass(dismissalGates, n)
	}
	if wait := d.pass(drainGates, n); wait != nil {
		return wait
	}
	return d.pass(removalGates, n)
}

// provenEmpty reports whether the PVC of a node that is going may be deleted: it was seen empty, or never had a volume.
func (d *decider) provenEmpty(n *node) bool {
	neverBound := n.PVC() != nil && n.PVC().Spec.VolumeName == ""
	// Skipping a gate lets the node go. It must not also delete the shard or the cluster state that the gate protects.
	forced := d.overridden(reason.Drained, n) || n.Roles().Master() && d.overridden(reason.MasterQuorum, n)
	return neverBound || n.Member() != nil && len(n.Shards()) == 0 && !forced
}

// removableWithoutDrain reports whether a node that is out of the cluster provably holds nothing that is needed.
func removableWithoutDrain(c *cluster, n *node) bool {
	noShardMissing := c.Engine() != nil && c.Shards().LostData() == nil
	switch {
	case n.Member() != nil || quorum.NeededWhileAbsent(c, n):
		return false
	case !n.EverRan() && (n.Pod() == nil || n.NotInCluster()):
		// With no record of a run it could still have had one unseen, and then a shard would be missing.
		return n.PVC() == nil || !c.MayHoldData() || noShardMissing
	case !n.Roles().Master() && c.Masterless() > model.JoinGrace && !c.Formed() && !quorum.MayHaveFormed(c):
		// There has never been a cluster, and the masters may be waiting for its place within maxSurge.
		return true
	case !n.NotInCluster():
		return false
	case c.Engine() == nil:
		return !c.MayHoldData()
	case n.ClosedIndex() != nil:
		return false
	}
	// Its PVC is kept, since nobody saw it empty.
	return !n.Roles().Data() || c.Engine().Health == v1.HealthGreen || n.Newcomer() && noShardMissing
}

func growFirst(c *cluster, n *node) verdict {
	// A node below a master leaves after it. Its drain would only keep the master's successor from restarting.
	needsSuccessor := n.Set().Nodes()[n.Ordinal():].Any((*node).MasterInStatefulSet)
	joining := c.Nodes().First(func(other *node) bool {
		if !other.InSpec() || !other.InNextReplicas() {
			return false
		}
		return other.Newcomer() || needsSuccessor && !other.Roles().Master() && other.Set().WantsMasters()
	})
	if joining == nil {
		return decision.Open()
	}
	return decision.Queue("%s has to join in its new role first", joining.Name())
}

func drainBudget(c *cluster, n *node) verdict {
	if !n.Roles().Data() || !c.Busy().AtLeast(c.MaxUnavailable(), (*node).Draining) {
		return decision.Open()
	}
	first := c.Busy().First((*node).Draining)
	return decision.Queue("%s is drained first, since maxUnavailable is %d", first.Name(), c.MaxUnavailable())
}

func highestOrdinal(_ *cluster, n *node) verdict {
	if top := n.Set().Nodes()[n.Set().NextReplicas()-1]; top != n {
		return decision.Queue("%s goes first, since a StatefulSet shrinks from the top", top.Name())
	}
	return decision.Open()
}

func removalBudget(c *cluster, n *node) verdict {
	remaining := c.Nodes().Count(func(other *node) bool { return other != n && other.Available() })
	expected := c.Nodes().Count(func(other *node) bool { return other.InSpec() && !other.WrittenOff() })
	if !n.Available() || remaining >= expected-c.MaxUnavailable() {
		return decision.Open()
	}
	return decision.Queue("without %s only %d nodes would be available, and maxUnavailable is %d",
		n.Name(), remaining, c.MaxUnavailable())
}
