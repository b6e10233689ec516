package quorum

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
)

// OneNewVoter adds masters to a formed cluster one at a time, so that the voting configuration
// never has to change by more than one node.
func OneNewVoter(c *cluster, n *node) decision.Verdict {
	if speaksZen1(c, n.Set().Next().Version()) || !c.Formed() {
		return decision.Open()
	}
	return oneNewMaster(c, n)
}

// OneNewUncheckedMaster does the same for masters that no list keeps from forming a second cluster, even beside one
// that formed unseen.
func OneNewUncheckedMaster(c *cluster, n *node) decision.Verdict {
	if !speaksZen1(c, n.Set().Next().Version()) || !c.Formed() && !MayHaveFormed(c) {
		return decision.Open()
	}
	return oneNewMaster(c, n)
}

func oneNewMaster(c *cluster, n *node) verdict {
	set := n.Set()
	// A master with a volume from before may be one that the quorum is waiting for.
	returns := n.Volume().ClusterUUID != "" && !n.Volume().Drained
	switch {
	case !set.Next().Roles().Master() || returns && c.Engine() == nil:
		return decision.Open()
	case AddedAfterUpgrade(c, n):
		return decision.Queue("masters are added once the upgraded ones have begun to vote")
	case returns:
		return decision.Open()
	case !set.WantsMasters():
		return decision.Queue("node set %s grows once it has given up the master role", set.Name())
	// Masters that vote would wait for the old ones. Those that do not would form a second cluster.
	case c.Engine() == nil && !speaksZen1(c, set.Next().Version()) && !c.Nodes().Any((*node).MasterInStatefulSet):
		return decision.Open()
	case c.Engine() == nil && !c.Nodes().Any((*node).MasterInStatefulSet) && !c.Nodes().Any(mayHaveMasterData):
		return decision.Stall("no master is elected, and none is left with the data of cluster %s; to form a new, "+
			"empty cluster, set the annotation %s to that UUID", c.UUID(), v1.BootstrapAgainAnnotation)
	case c.Engine() == nil:
		return decision.On(c.Unreachable())
	}
	joining := c.Nodes().First(func(other *node) bool {
		// Without voting, any master that starts blank could help to elect another that does.
		blank := other.Newcomer() || other.Terminating() && other.Ephemeral()
		added := other.Newcomer() && masterInSpec(other) && other.InNextReplicas()
		return added || blank && runsZen1(c) && mayRunAsMaster(other)
	})
	if joining == nil {
		return decision.Open()
	}
	return decision.Queue("masters are added one at a time, and %s has not joined yet", joining.Name())
}

func mayHaveMasterData(n *node) bool {
	return n.Volume().ClusterUUID != "" && (n.Set().Spec() == nil || n.Roles().Master())
}

// AddedAfterUpgrade reports whether a new master waits for the move to voting, so that all masters get the
// same list. It does not while an old one is leaving, which is never upgraded and may be waiting for it.
func AddedAfterUpgrade(c *cluster, n *node) bool {
	return masterInSpec(n) && !n.InNextReplicas() && movesToVoting(c) && !c.Nodes().Any(func(other *node) bool {
		return other.Leaving() && other.Roles().Master() && speaksZen1(c, other.Version())
	})
}

// PromotedOnceJoined keeps the master role from a set's template while its nodes are blank, and could
// elect each other.
func PromotedOnceJoined(c *cluster, n *node) decision.Verdict {
	set := n.Set()
	promoted := !set.Current().Roles().Master() && set.WantsMasters()
	if !promoted || !speaksZen1(c, set.Target().Version()) || !c.Formed() && !MayHaveFormed(c) {
		return decision.Open()
	}
	blank := set.Nodes().First(func(other *node) bool { return other.InStatefulSet() && other.Newcomer() })
	if blank == nil {
		return decision.Open()
	}
	return decision.Queue("node set %s gets the master role once %s has joined", set.Name(), blank.Name())
}
