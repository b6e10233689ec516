package quorum

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// OneMasterAtATime holds a master while another is away, whatever its node set.
func OneMasterAtATime(c *cluster, n *node) decision.Verdict {
	if !n.Roles().Master() {
		return decision.Open()
	}
	away := c.Busy().First(func(other *node) bool {
		if other == n || !other.Roles().Master() {
			return false
		}
		// A broken master that is leaving will never be back, and may be waiting its turn behind this one.
		returning := other.InNextReplicas() && !other.Live() && (other.InSpec() || !other.NotInCluster())
		return other.Reserved() || other.Departing() || returning
	})
	if away == nil {
		return decision.Open()
	}
	return decision.Queue("masters go one at a time, and %s is not back yet", away.Name())
}

// SurvivesRestart lets a master restart if the others keep a quorum, moving the vote to them first
// where that is what it takes. A lone master can only restart with planned downtime.
func SurvivesRestart(c *cluster, n *node) decision.Verdict {
	if !n.Roles().Master() {
		return decision.Open()
	}
	if !n.Set().Next().Roles().Master() {
		return Retired(c, n)
	}
	if outcome, possible := protocolOf(c).restartInPlace(n); possible {
		return outcome
	}
	switch {
	case successor(c, n) != nil:
		return Retired(c, n)
	case n.Replacing():
		return decision.Stall("%s is the only master, so replacing it would lose the cluster; add masters first, or "+
			"remove the annotation %s", n.Name(), v1.ReplaceAnnotation)
	case n.VolumeGoesWithPod():
		return decision.On(step.Stalled(reason.VolumeDeleted,
			"%s is the only master, and %s", n.Name(), diagnose.LostVolume(n)))
	case n.Ephemeral():
		return decision.Stall("%s is the only master and has ephemeral storage, so restarting it would lose the "+
			"cluster; add masters first", n.Name())
	}
	return decision.Open()
}

// Retired takes a master's vote away, and opens once the cluster has stopped counting on it.
func Retired(c *cluster, n *node) decision.Verdict {
	if !n.Roles().Master() {
		return decision.Open()
	}
	if successor(c, n) == nil {
		return decision.Stall("no other master could take over from %s; raise spec.changeBudget.maxSurge, so that a "+
			"new one can join first", n.Name())
	}
	// A master that maxSurge keeps from being created is waiting for this one to go.
	due := c.Nodes().Count(func(other *node) bool {
		return masterInSpec(other) && (other.Wait() == nil || other.Wait().Reason != reason.MaxSurge)
	})
	if liveMastersBeside(c, n) < due-1 {
		return decision.Queue("more of the new masters have to join before %s can go", n.Name())
	}
	return protocolOf(c).retire(n)
}

// SetRetired keeps the master role in a set's template until its nodes' votes no longer count,
// or evicting them all at once would take the quorum away for good.
func SetRetired(c *cluster, n *node) decision.Verdict {
	set := n.Set()
	if !set.Current().Roles().Master() || set.WantsMasters() || !c.Formed() && !MayHaveFormed(c) {
		return decision.Open()
	}
	if c.Engine() == nil {
		return decision.On(c.Unreachable())
	}
	missing := c.Nodes().First(func(other *node) bool {
		return masterInSpec(other) && (!other.Live() || !other.Roles().Master())
	})
	if missing != nil {
		return decision.Queue("node set %s keeps the master role until %s has joined as a master", set.Name(), missing.Name())
	}
	return protocolOf(c).retireAll(set)
}

// NeededWhileAbsent reports whether a master that is out of the cluster still may not be removed.
func NeededWhileAbsent(c *cluster, n *node) bool {
	// It could still found a cluster on its way out, and bind the other nodes' volumes to it.
	mayFound := !c.Formed() && MayHaveFormed(c) && (n.CouldStart() || podstate.Running(n.Pod()) && c.InFlux())
	// Without voting, even a blank master counts towards the majority that the others wait for.
	awaited := c.Engine() == nil && c.Formed() && awaitsVoting(c)
	// It may have been elected just before its host failed.
	mayHaveFounded := !c.Formed() && n.HostDown() && n.Pod().Spec.NodeName != ""
	return n.Roles().Master() && (mayFound || awaited || mayHaveFounded)
}

// MayVote leaves out a master that was added to a formed cluster and never ran. Without voting, even that one counts.
func MayVote(c *cluster, n *node) bool {
	return n.MasterInStatefulSet() && (!n.Blank() || !c.Formed() || awaitsVoting(c))
}
