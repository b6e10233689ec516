package rollout

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// replacementGates apply to a pod that is no part of the cluster. Health plays no part, or a bad
// edit could never be fixed.
var replacementGates = slices.Concat(anyRestartGates, []gate{
	firm(reason.StatefulSetUpdates, templateInForce),
	overridable(reason.ChangeBudget, notOntoFailingTemplate),
	overridable(reason.ChangeBudget, replacementBudget),
	overridable(reason.MasterQuorum, ephemeralVoteSpared),
	overridable(reason.Drained, ephemeralDataSpared),
	overridable(reason.ChangeBudget, absenceConfirmed),
})

// replaceable reports whether deleting the pod takes nothing from the cluster, and gives it a better pod.
func replaceable(c *cluster, n *node) bool {
	if quorum.MissedBootstrap(c, n) {
		return true
	}
	if !gainsFromRestart(n) {
		return false
	}
	// Masters that run but have long failed to elect one serve nobody. One goes at a time, since the first
	// may be all that the others need. Restarting any other node cannot help an election.
	masterless := n.Roles().Master() && min(c.Masterless(), n.RunningFor()) > model.JoinGrace && !c.InFlux()
	return n.NotInCluster() || masterless
}

// gainsFromRestart is false for a pod that is the best that its node set can give it, even if the set is held back.
func gainsFromRestart(n *node) bool { return n.TakesChange() || n.NeedsNewPod() }

// notOntoFailingTemplate keeps a bad edit from spreading to a pod that has only stumbled, and that
// would get up again as it is.
func notOntoFailingTemplate(c *cluster, n *node) verdict {
	// Such a node does not get up as it is, and its restart spreads nothing.
	if quorum.MissedBootstrap(c, n) && !n.TakesChange() {
		return decision.Open()
	}
	switch failing := diagnose.FailedAhead(c, n); {
	case failing == nil:
		return decision.Open()
	case !n.NotInCluster():
		return decision.On(c.Unreachable())
	default:
		return decision.Queue("%s may recover as it is, and %s fails with the new spec", n.Name(), failing.Name())
	}
}

// replacementBudget keeps nodes that run outside the cluster from going all at once. They may be cut off
// and no more, and would then be back sooner than new pods.
func replacementBudget(c *cluster, n *node) verdict {
	runs := podstate.Running(n.Pod()) && !n.CrashLooping()
	// Nodes that shut the controller out may lack only a master, so they go one at a time, as masterless ones do.
	inFlux := func(other *node) bool {
		return other != n && !other.HostDown() && (other.Departing() || other.JustStarting())
	}
	if runs && c.Observed().ShutOut && c.Busy().Any(inFlux) {
		return decision.On(c.Unreachable())
	}
	if c.Engine() == nil || !runs {
		return decision.Open()
	}
	// Other outdated pods that are out wait here too, or for their held set, so counting them would leave none to
	// go first.
	beingReplaced := func(other *node) bool {
		waits := gainsFromRestart(other) || other.Set().Hold() != nil && other.Outdated() && outOnceStarted(other)
		returning := other.Missing() && other.InNextReplicas() && !waits
		return other != n && !other.WrittenOff() && (returning || other.Departing())
	}
	if !c.Busy().AtLeast(c.MaxUnavailable(), beingReplaced) {
		return decision.Open()
	}
	return backFirst(c, c.Busy().First(beingReplaced))
}

func outOnceStarted(n *node) bool { return podstate.Running(n.Pod()) && n.NotInCluster() }

// absenceConfirmed does not go by the status alone: the node may have been back while no controller ran. It comes
// last, so that a new controller changes no wait that the gates before it give.
func absenceConfirmed(c *cluster, n *node) verdict {
	if n.Pod() != nil && !n.CrashLooping() && c.Observed().Absences[n.Pod().UID].Hearsay {
		return decision.Wait("the controller has just started, and first sees whether %s stays out of the cluster", n.Name())
	}
	return decision.Open()
}

// losesState reports whether deleting a pod that is out of the cluster may lose something that was written.
func losesState(c *cluster, n *node) bool { return n.Ephemeral() && n.EverRan() && c.MayHoldData() }

// ephemeralVoteSpared keeps a master whose own storage may be needed to elect one.
func ephemeralVoteSpared(c *cluster, n *node) verdict {
	switch {
	case !n.Roles().Master():
		return decision.Open()
	case !losesState(c, n):
		return unseenVoteSpared(c, n)
	case c.Engine() == nil:
		return onlyCopyUnknown(c, n)
	case !quorum.SurvivesWithout(c, n):
		return decision.Wait("%s has ephemeral storage, and the other masters have no quorum without its vote", n.Name())
	}
	return decision.Open()
}

// unseenVoteSpared keeps a master that may have formed a cluster with one that is now out of reach.
func unseenVoteSpared(c *cluster, n *node) verdict {
	if !n.Ephemeral() || !n.EverRan() || !quorum.MayHaveFormed(c) {
		return decision.Open()
	}
	var ask input.Questions
	if c.Nodes().Any(func(other *node) bool { return other.Roles().Master() && diagnose.OutOfReach(c, &ask, other) }) {
		return decision.On(c.Unreachable()).Asking(ask)
	}
	return decision.Open().Asking(ask)
}

// ephemeralDataSpared keeps a data node whose own storage may hold the only copy of a shard.
func ephemeralDataSpared(c *cluster, n *node) verdict {
	switch lost := c.Shards().LostData(); {
	case !n.Roles().Data() || !losesState(c, n) || n.MayLoseData():
		return decision.Open()
	case c.Engine() == nil:
		return onlyCopyUnknown(c, n)
	case lost != nil:
		return decision.Stall("shard %s has no active primary, and its data may be in the ephemeral storage of %s; "+
			"bring that node back, or delete its pod to give the data up", lost.ShardID, n.Name())
	}
	return decision.On(n.ClosedIndex())
}

func onlyCopyUnknown(c *cluster, n *node) verdict {
	if !n.NotInCluster() {
		return decision.On(c.Unreachable())
	}
	const message = "%s has ephemeral storage, which may hold the only copy of a shard or of the cluster state; " +
		"if it holds neither, delete the pod"
	runsAsMaster := func(other *node) bool {
		return other.Roles().Master() && podstate.Running(other.Pod()) && !other.CrashLooping()
	}
	if c.Masterless() > 0 || !c.Nodes().Any(runsAsMaster) {
		return decision.Stall("no master is elected, and "+message, n.Name())
	}
	return decision.Stall(message, n.Name())
}
