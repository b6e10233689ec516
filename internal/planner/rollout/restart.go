package rollout

import (
	"cmp"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/drain"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/recovery"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// anyRestartGates apply to every restart, whether the pod is part of the cluster or not.
var anyRestartGates = slices.Concat(safeguards, []gate{
	overridable(reason.NoDowngrade, noDowngrade),
	overridable(reason.HungAgain, recovery.NotHungAgain),
	overridable(reason.ChangeBudget, recovery.OneHungNodeAtATime),
})

// restartGates say whether a node that is part of the cluster may go next.
var restartGates = slices.Concat(anyRestartGates, []gate{
	firm(reason.EngineUnreachable, engineAnswers),
	firm(reason.StatefulSetUpdates, notHeld),
	firm(reason.StatefulSetUpdates, templateInForce),
	overridable(reason.ClusterWritable, clusterWritable),
	overridable(reason.RestartOrder, restartOrder),
	overridable(reason.ChangeBudget, restartBudget),
	overridable(reason.OneMasterAtATime, quorum.OneMasterAtATime),
	overridable(reason.PrimariesAssigned, allocation.PrimariesAssigned),
	overridable(reason.ShardsRecovered, shardsRecovered),
	overridable(reason.LastCopy, notLastCopy),
})

// restartPreparations are for the node whose turn it is. They ask for what has to happen first, and close until it has.
var restartPreparations = slices.Concat([]gate{
	overridable(reason.DataFits, drain.NextPodHasRoom),
	overridable(reason.DataFits, drain.PeersHaveRoom),
	overridable(reason.Drained, drain.EphemeralDrained),
	overridable(reason.SoleCopiesMoved, drain.SoleCopiesMoved),
	overridable(reason.LastCopy, displacedDrainEnded),
	overridable(reason.PodAdmitted, podAdmitted),
	overridable(reason.HostFits, someHostFits),
	overridable(reason.MasterQuorum, quorum.SurvivesRestart),
	overridable(reason.ImageProven, imageProven),
	overridable(reason.SnapshotRunning, backup.NoSnapshotRunning),
	overridable(reason.NodeShutdown, drain.ShutdownComplete),
}, newVolumeProofs)

// chooseRestarts picks the pods to delete, so that they come back from the new template.
func (d *decider) chooseRestarts() {
	d.decided.SetPodsToBeCreated(podsToBeCreated(d.c))
	var ask input.Questions
	for _, n := range d.c.Busy().All((*node).MayBeHung) {
		diagnose.OutOfReach(d.c, &ask, n) // the answer makes it Hung
	}
	d.decided.Ask(ask)

	var zone decision.Nodes
	for _, n := range restartQueue(d.c) {
		wait := d.restartWait(n)
		// Where a restart cannot help at once, the removal or the replacement says more.
		if wait != nil && (n.Leaving() && model.IsUnreachable(wait) || n.Step() == v1.StepReplace) {
			continue
		}
		d.decided.SetStep(n, restartStep(n), wait)
		switch {
		case wait != nil:
		case n.Reserved() && pacing.ZoneOf(d.c, n) != "":
			zone = append(zone, n)
		case n.Replacing():
			d.decided.SetPVCAction(n, decision.DiscardPVC)
			fallthrough
		default:
			d.decided.Restart(n)
		}
	}
	d.restartTogether(zone)
}

// restartTogether keeps a node that is slow to hand over its tasks from being left for a round of its own.
func (d *decider) restartTogether(cleared decision.Nodes) {
	for _, n := range cleared {
		slow := d.c.Busy().First(func(other *node) bool {
			wait := other.Wait()
			return wait != nil && wait.Reason == reason.NodeShutdown && !wait.Stalled && !step.IsQueued(wait) &&
				other.InSpec() && pacing.ZoneOf(d.c, other) == pacing.ZoneOf(d.c, n)
		})
		if slow == nil {
			d.decided.Restart(n)
			continue
		}
		d.decided.SetStep(n, n.Step(), step.Queued(reason.NodeShutdown, "%s restarts together with %s, which is in the "+
			"same zone and is not prepared yet", n.Name(), slow.Name()))
	}
}

func restartStep(n *node) v1.Step {
	switch {
	case n.Replacing():
		return v1.StepReplace
	case n.BehindSpec():
		return v1.StepUpgrade
	}
	return v1.StepRestart
}

func (d *decider) restartWait(n *node) *step.Wait {
	switch {
	case paced(d.c, n):
		return cmp.Or(d.pass(safeguards, n), n.HeldBack())
	case replaceable(d.c, n):
		return d.pass(replacementGates, n)
	case n.NotInCluster():
		return d.outsiderWait(n)
	}
	if wait := d.pass(restartGates, n); wait != nil {
		return wait
	}
	d.decided.Grant(n, decision.Needs{Reservation: true})
	return d.pass(restartPreparations, n)
}

// outsiderWait is for a pod outside the cluster that is already the best one that its held set can give it.
func (d *decider) outsiderWait(n *node) *step.Wait {
	switch runs := podstate.TroubleOf(n.Pod()) == nil; {
	case runs && d.c.Paused():
		return notPaused(d.c, n).Wait // it may only be too old to join
	case runs && d.c.UUIDChanged() != nil:
		return d.c.UUIDChanged() // it may only belong to the earlier cluster
	}
	// Its own trouble is what holds the set.
	trouble := diagnose.JoinVerdict(d.c, n)
	d.decided.Ask(trouble.Questions)
	return trouble.Wait
}

// noDowngrade keeps a node that started on a new version just as the edit was being reverted.
func noDowngrade(c *cluster, n *node) verdict {
	runs := n.Member() != nil || podstate.Running(n.Pod()) && !n.CrashLooping()
	if n.Set().Ephemeral() || !runs || !c.Release().Version().Before(n.Version()) {
		return decision.Open()
	}
	return decision.Stall("%s already runs %s, and would not start on %s; raise spec.version again",
		n.Name(), n.Version(), c.Release().Version())
}

func restartBudget(c *cluster, n *node) verdict {
	if n.Member() == nil {
		return diagnose.JoinVerdict(c, n)
	}
	// A removal has counted on this node, to make up for those of its zone or for one that is yet to be created.
	removed := c.Busy().First(func(other *node) bool { return other.Stopping() && !other.InSpec() })
	missing := func(other *node) bool { return other.InSpec() && !other.InNextReplicas() }
	if removed != nil && (pacing.ZoneOf(c, n) != "" || c.Busy().Any(missing)) {
		return decision.Queue("%s is removed first, since maxUnavailable is %d", removed.Name(), c.MaxUnavailable())
	}
	if pacing.JoinsItsZone(c, n) {
		return decision.Open()
	}
	unready := n.Unready()
	down := func(other *node) bool {
		if other == n || !other.InSpec() || !other.InNextReplicas() || other.WrittenOff() {
			return false
		}
		// A pod that is out of the Service anyway takes nothing from it, so only the engine's view counts.
		return other.Reserved() || !other.Live() || !unready && !other.Available()
	}
	if !c.Busy().AtLeast(c.MaxUnavailable()-c.PodsToBeCreated(), down) {
		return decision.Open()
	}
	if other := c.Busy().First(down); other != nil {
		return backFirst(c, other)
	}
	return decision.Queue("missing pods have to be created first, since maxUnavailable is %d", c.MaxUnavailable())
}

// shardsRecovered does not wait for the replicas of the nodes that n goes with. LastCopy sees that none is needed.
func shardsRecovered(c *cluster, n *node) verdict {
	if c.Shards().Recovering() == nil && pacing.JoinsItsZone(c, n) && c.Busy().Any(hasLeft) {
		return decision.Open()
	}
	return allocation.ShardsRecovered(c, n)
}

func hasLeft(n *node) bool { return n.Terminating() && n.Member() == nil && !n.Lost() }

func backFirst(c *cluster, away *node) verdict {
	return decision.Queue("%s has to be back first, since maxUnavailable is %d", away.Name(), c.MaxUnavailable())
}

// podsToBeCreated counts as down the gap that opens while maxSurge makes old pods leave before new ones come.
func podsToBeCreated(c *cluster) int {
	addedLater := func(n *node) bool { return quorum.AddedAfterUpgrade(c, n) }
	// A set that is giving up the master role grows only after restarts, so it must not hold them up.
	due := c.Nodes().Count(func(n *node) bool {
		return n.InSpec() && !addedLater(n) &&
			(n.InNextReplicas() || n.Set().WantsMasters() || !n.Set().Next().Roles().Master())
	})
	// Masters that wait for these restarts count too, as long as that leaves room for one.
	return max(0, due-c.Nodes().Count((*node).InNextReplicas)) + min(c.Nodes().Count(addedLater), c.MaxUnavailable()-1)
}
