package rollout

import (
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// anyRestartGates apply to every restart, whether the pod is part of the cluster or not.
var anyRestartGates = slices.Concat(safeguards, []gate{
	overridable(reason.NoDowngrade, noDowngrade),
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
	overridable(reason.ShardsRecovered, allocation.ShardsRecovered),
	overridable(reason.LastCopy, notLastCopy),
})

// restartPreparations are for the node whose turn it is. They ask for what has to happen first, and close until it has.
var restartPreparations = []gate{
	overridable(reason.DataFits, nextPodHasRoom),
	overridable(reason.DataFits, peersHaveRoom),
	overridable(reason.Drained, ephemeralDrained),
	overridable(reason.LastCopy, displacedDrainEnded),
	overridable(reason.PodAdmitted, podAdmitted),
	overridable(reason.HostFits, someHostFits),
	overridable(reason.MasterQuorum, quorum.SurvivesRestart),
	overridable(reason.ImageProven, imageProven),
	overridable(reason.SnapshotRunning, backup.NoSnapshotRunning),
	overridable(reason.NodeShutdown, shutdownComplete),
}

// chooseRestarts picks the pods to delete, so that they come back from the new template.
func (d *decider) chooseRestarts() {
	d.decided.SetPodsToBeCreated(podsToBeCreated(d.c))
	for _, n := range restartQueue(d.c) {
		next, wait := v1.StepRestart, d.restartWait(n)
		if n.BehindSpec() {
			next = v1.StepUpgrade
		}
		if n.Leaving() && wait != nil && model.IsUnreachable(wait) {
			continue // its removal waits for the same
		}
		d.decided.SetStep(n, next, wait)
		if wait == nil {
			d.decided.Restart(n)
		}
	}
}

func (d *decider) restartWait(n *node) *step.Wait {
	switch {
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
	trouble := joinWait(d.c, n)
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
		return joinWait(c, n)
	}
	unready := n.Unready()
	down := func(other *node) bool {
		if other == n || !other.InSpec() || !other.InNextReplicas() {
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
