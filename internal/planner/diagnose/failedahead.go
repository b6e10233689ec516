package diagnose

import (
	"cmp"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// FailedAhead finds a pod, in any node set, that already fails with the spec that a restart would give the node. It
// finds none for a node that has nothing to lose.
func FailedAhead(c *decision.Cluster, n *decision.Node) *decision.Node {
	if !podstate.HasRun(n.Pod()) || podstate.Engine(n.Pod()).RestartCount > model.CrashesBeforeStall {
		return nil
	}
	fails := func(other *decision.Node) bool {
		// A hang may have nothing to do with the spec, so it counts only among pods of one kind.
		alike := other.Set() == n.Set() || other.Roles().Master() && n.Roles().Master()
		hangs := alike && hangsAtStart(other)
		trouble := podstate.TroubleOf(other.Pod())
		return other != n && (hangs || trouble != nil && !outlived(c, other, trouble))
	}
	failsWithSpec := func(other *decision.Node) bool { return fails(other) && !other.Outdated() && other.InSpec() }
	// A held set's next template is not the spec's, but it may have the same bad edit.
	failsWithNext := func(other *decision.Node) bool {
		return fails(other) && other.Set() == n.Set() && other.RevisionID() == n.Set().Next().ID()
	}
	return cmp.Or(c.Nodes().First(failsWithSpec), c.Busy().First(failsWithNext))
}

// hangsAtStart holds for a pod that shows no error and never runs, as behind an init container that does not end.
func hangsAtStart(n *decision.Node) bool {
	return n.Pod() != nil && !podstate.HasRun(n.Pod()) && !n.CouldStart() && !n.HostDown()
}
