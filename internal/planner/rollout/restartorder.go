package rollout

import (
	"cmp"
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/shared/list"
)

// restartQueue lists the pods that need a restart, in the order in which they get it.
func restartQueue(c *cluster) decision.Nodes {
	queue := c.Nodes().All(func(n *node) bool {
		switch next := n.Set().Next(); {
		case n.Pod() == nil || n.Departing() || !next.Exists():
			return false
		case n.InSpec():
			return n.NeedsRestart() || quorum.MissedBootstrap(c, n)
		default:
			// A leaving pod is not restarted, unless it is broken and cannot be drained any other way.
			return n.Leaving() && (n.RevisionID() != next.ID() && n.NotInCluster() || quorum.BlocksElection(c, n))
		}
	})
	serves := func(n *node) bool { return !n.NotInCluster() && !n.Unready() }
	slices.SortStableFunc(queue, func(a, b *node) int {
		return cmp.Or(
			list.FalseFirst(serves(a), serves(b)),
			a.Stage()-b.Stage(),
			a.Version().Compare(b.Version()),
			a.Roles().Tier()-b.Roles().Tier(),
			cmp.Compare(pacing.ZoneOf(c, b), pacing.ZoneOf(c, a)),
			list.FalseFirst(a.Ephemeral(), b.Ephemeral()), // a drain in mid-upgrade needs upgraded nodes to drain to
			b.Ordinal()-a.Ordinal(),
		)
	})
	return queue
}

func restartOrder(c *cluster, n *node) verdict {
	// An unready pod uses up the budget that those before it need.
	if n.Unready() || !n.TakesChange() && pacing.Pressing(c, n) {
		return decision.Open()
	}
	// A held set may itself be waiting for this node.
	earlier := c.Nodes().First(func(other *node) bool {
		return other.Stage() < n.Stage() && other.InSpec() && other.Set().Hold() == nil && other.NeedsRestart() &&
			other.HeldBack() == nil && !other.WrittenOff()
	})
	if earlier == nil {
		return decision.Open()
	}
	return decision.Queue("%s goes first: data nodes from cold to hot, other nodes, masters, then the elected master",
		earlier.Name())
}
