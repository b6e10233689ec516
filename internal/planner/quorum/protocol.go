// Package quorum knows how masters agree: by a voting configuration or, on Elasticsearch 6, by Zen1's count of
// masters. It has the gates that protect the quorum, and plans the writes that change it.
package quorum

import (
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
	verdict = decision.Verdict
)

// protocol is all that differs between the two while a master is elected.
type protocol interface {
	// hasVote reports whether the cluster counts on a master that is in it.
	hasVote(n *node) bool
	// survivesWithout reports whether there would be a quorum after n has stopped.
	survivesWithout(n *node) bool
	// restartInPlace is the verdict on a master that comes back as one. If it cannot simply restart, possible is false.
	restartInPlace(n *node) (outcome verdict, possible bool)
	// retire prepares a master to stop counting, and opens once the cluster can do without it.
	retire(n *node) verdict
	// retireAll does so for a node set, before its template loses the master role.
	retireAll(set *decision.NodeSet) verdict
	// plan makes the engine follow what has been decided.
	plan() *step.Output
}

// protocolOf goes by the elected master, which there has to be.
func protocolOf(c *cluster) protocol {
	if runsZen1(c) {
		return zen1{c}
	}
	return voting{c}
}

// SurvivesWithout reports whether there would be a quorum after a node has stopped. The engine has to answer.
func SurvivesWithout(c *cluster, n *node) bool { return protocolOf(c).survivesWithout(n) }

// LostWithout reports whether the cluster has no master while a node restarts. The engine has to answer.
func LostWithout(c *cluster, n *node) bool {
	return n.Roles().Master() && n.Member() != nil && protocolOf(c).hasVote(n) && !SurvivesWithout(c, n)
}

// Plan publishes what masters need in order to start, and tells the engine whose votes count.
func Plan(c *cluster) *step.Output {
	out := step.Merge(ensureInitialMasters(c), ensureStartingQuorum(c))
	if c.Engine() == nil {
		return out
	}
	return step.Merge(out, protocolOf(c).plan())
}

func majority(count int) int { return count/2 + 1 }

func liveMastersBeside(c *cluster, n *node) int {
	return c.Nodes().Count(func(other *node) bool { return other != n && other.Live() && other.Roles().Master() })
}

// successor is a master that could be elected in n's place.
func successor(c *cluster, n *node) *node {
	return c.Nodes().First(func(other *node) bool {
		return other != n && other.Live() && other.Roles().Electable() && !other.NeedsVotingExclusion() && !losingRole(other)
	})
}

// losingRole reports whether the node is a master whose next pod may not be one.
func losingRole(n *node) bool {
	lacks := func(revision podtemplate.Revision) bool { return revision.Exists() && !revision.Roles().Master() }
	return n.Roles().Master() && (lacks(n.Set().Current()) || lacks(n.Set().Next()))
}

// mayRunAsMaster reports whether the node is a master after this pass, or could become one at any moment.
func mayRunAsMaster(n *node) bool {
	next := n.Set().Next()
	return n.InNextReplicas() && (next.Exists() && next.Roles().Master() || n.Roles().Master() && !n.Departing())
}

// masterInSpec reports whether the spec asks for the node, as a master.
func masterInSpec(n *node) bool { return n.InSpec() && n.Set().WantsMasters() }
