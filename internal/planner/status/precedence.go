package status

import (
	"cmp"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// rank says how much a node's wait tells about what the cluster waits for. The lowest tells most.
type rank int

const (
	// rankDowngrade comes first, since nodes that cannot join are its effect.
	rankDowngrade rank = iota
	rankStalled
	rankUnderWay
	// rankUnreachable is often only the effect of a master's trouble.
	rankUnreachable
	// A bystander is a pod in trouble that is not what holds the cluster up.
	rankStalledBystander
	rankBystander
	// rankPaced is a canary or a window, which other nodes are queued behind.
	rankPaced
	rankQueued
)

func (r rank) bystander() bool { return r == rankStalledBystander || r == rankBystander }

// podReasons name the waits for a node's own pod or volume, as opposed to those at a gate.
var podReasons = []string{
	reason.PodCreating, reason.PodRefused, reason.PodLabelMissing, reason.PodStarting, reason.PodStopping,
	reason.NodeJoining, reason.NodeLeft, reason.NodeNotAnswering, reason.HostNotReady, reason.VersionMismatch,
	reason.VolumeGrowing, podstate.Unschedulable, podstate.ImagePull, podstate.CannotStart, podstate.Crashing,
}

func (p *pendingNode) waitsForOwnPod() bool { return slices.Contains(podReasons, p.wait.Reason) }

// clusterWait picks the wait that says most. general belongs to no node, and pending is sorted by rank.
func clusterWait(c *cluster, ask *input.Questions, general *step.Wait, pending pendingList) *step.Wait {
	observed := c.Observed()
	if wait := cmp.Or(observed.Frozen, observed.Refusal, c.UUIDChanged(), observed.Security.Lacking); wait != nil {
		return wait
	}
	switch dataMissing := c.Shards().LostData() != nil; {
	case general != nil && (general.Stalled || len(pending) == 0):
		return general
	case len(pending) > 0 && pending[0].rank < rankUnreachable:
		return pending[0].wait
	case c.Engine() == nil:
		return unreachableWait(c, ask, pending)
	// A red cluster must not look like one that only waits for its window, or whose nodes wait for each other.
	case len(pending) > 0 && pending[0].rank >= rankPaced && c.Engine().Health == v1.HealthRed:
		return redWait(c, ask)
	case len(pending) > 0 && (!pending[0].rank.bystander() || !dataMissing):
		return pending[0].wait
	case c.Engine().Health == v1.HealthRed || dataMissing:
		return redWait(c, ask)
	}
	return templateWait(c)
}

// templateWait is for a set whose pods are as the spec says, while one that is evicted would not be.
func templateWait(c *cluster) *step.Wait {
	for _, set := range c.Sets() {
		switch {
		case set.Spec() == nil:
		case set.Hold() != nil:
			return set.Hold()
		case !set.TemplateInForce():
			return step.Waiting(reason.StatefulSetUpdates,
				"the StatefulSet of node set %s is being brought up to date", set.Name())
		}
	}
	return nil
}

// unreachableWait also names a master that is stuck although a majority runs: only the engine knows whose votes count.
func unreachableWait(c *cluster, ask *input.Questions, pending pendingList) *step.Wait {
	wait := withCause(c, ask, c.Unreachable())
	// Any node may then be the one with the security index.
	shutOut := c.Observed().ShutOut && wait.Reason == reason.EngineUnreachable
	stuck := pending.First(func(p *pendingNode) bool {
		return (shutOut || quorum.MayVote(c, p.node)) && p.wait.Stalled && p.waitsForOwnPod()
	})
	if stuck == nil || wait.Reason != reason.NoMaster && !shutOut {
		return wait
	}
	return step.StalledIf(wait.Stalled, step.Waiting(wait.Reason, "%s; meanwhile %s", wait.Message, stuck.wait.Message))
}

// ranked sorts the pending nodes by how much their waits tell.
func ranked(c *cluster, pending pendingList) pendingList {
	blocks := blocksWork(c, pending)
	if c.Engine() == nil {
		blocks = blocksElection(c)
	}
	for _, p := range pending {
		// That a data node cannot be shown to be empty is only an effect of an engine that does not answer.
		unproven := c.Engine() == nil && p.wait.Reason == reason.Drained && !p.node.Roles().Master()
		p.rank = rankOf(p.wait, unproven || p.waitsForOwnPod() && (!blocks(p.node) || p.node.WrittenOff()))
		// So is a snapshot that cannot be taken, unless it keeps a pod from being fixed.
		if c.Engine() == nil && p.wait.Reason == reason.SnapshotTaken && !p.node.NotInCluster() {
			p.rank = rankUnreachable
		}
		// A drain that is under way counts against the room for the next, which it may yet make.
		if p.wait.Reason == reason.DataFits && c.Busy().Any(beingDrained) {
			p.rank = rankQueued
		}
	}
	slices.SortStableFunc(pending, func(a, b *pendingNode) int { return cmp.Compare(a.rank, b.rank) })
	return pending
}

// beingDrained leaves out a drain that itself waits for another node.
func beingDrained(n *node) bool {
	return n.Draining() && n.Wait() != nil && n.Wait().Reason == reason.Drained && !step.IsQueued(n.Wait())
}

func rankOf(wait *step.Wait, bystander bool) rank {
	switch {
	case wait.Reason == reason.NoDowngrade:
		return rankDowngrade
	case model.IsUnreachable(wait):
		return rankUnreachable
	case bystander && wait.Stalled:
		return rankStalledBystander
	case bystander:
		return rankBystander
	case wait.Stalled:
		return rankStalled
	case step.IsQueued(wait) && reason.HeldBySpec(wait.Reason):
		return rankPaced
	case step.IsQueued(wait):
		return rankQueued
	}
	return rankUnderWay
}

// blocksElection returns a test of whether a pod's trouble can be why the engine does not answer.
func blocksElection(c *cluster) func(*node) bool {
	if !c.MayHoldData() && c.Masterless() == 0 {
		// A new cluster is only starting, so a pod that never will says more than the masters that are on their way.
		return func(*node) bool { return true }
	}
	voters := c.Nodes().All(func(n *node) bool { return quorum.MayVote(c, n) })
	up := voters.Count(func(n *node) bool {
		return podstate.Running(n.Pod()) && !n.Departing() && podstate.TroubleOf(n.Pod()) == nil &&
			!n.HostDown()
	})
	return func(n *node) bool {
		if len(voters) == 0 {
			return n.Roles().Master()
		}
		return quorum.MayVote(c, n) && 2*up <= len(voters)
	}
}

// blocksWork returns a test of whether a pod's trouble can be why gates are closed, or the cluster is red.
func blocksWork(c *cluster, pending pendingList) func(*node) bool {
	var closed []string
	if c.Shards().LostData() != nil {
		closed = append(closed, reason.PrimariesAssigned)
	}
	for _, p := range pending {
		gate := p.wait.Reason
		// A pause holds work back, and says nothing of what is wrong.
		atGate := !p.waitsForOwnPod() && !step.IsQueued(p.wait) && gate != reason.Paused && gate != reason.AfterOutage
		if atGate && !slices.Contains(closed, gate) {
			closed = append(closed, gate)
		}
	}
	return func(n *node) bool {
		removed := !n.InSpec() && !n.InStatefulSet() && n.Member() == nil
		closes := func(gate string) bool { return mayClose(c, n, gate) }
		return !removed && (len(closed) == 0 || slices.ContainsFunc(closed, closes))
	}
}

// mayClose reports whether a gate can be closed for want of a node.
func mayClose(c *cluster, n *node, gate string) bool {
	switch gate {
	case reason.ImageProven, reason.PodAdmitted, reason.ClaimGone, reason.HostFits, reason.ClusterWritable,
		reason.SnapshotRunning:
		return false
	case reason.PrimariesAssigned, reason.ShardsRecovered, reason.SnapshotTaken:
		newIndexLacksNode := c.Shards().LostPrimary() != nil && c.Shards().LostData() == nil
		return n.Roles().Data() && (!n.Blank() || newIndexLacksNode)
	}
	return n.Roles().Data() || n.Roles().Master()
}
