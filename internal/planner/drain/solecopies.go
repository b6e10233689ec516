package drain

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// MovesSoleCopies reports whether the node has to give up the shards that have no replica before it restarts.
func MovesSoleCopies(c *cluster, n *node) bool {
	return c.Spec().Rollout.MoveSoleCopies && n.InSpec() && !n.RestartsEmpty() &&
		(n.InAllocationFilter() || slices.ContainsFunc(n.Shards(), allocation.Unreplicated))
}

// SoleCopiesMoved excludes the node from allocation, since the engine would undo a move by hand. It opens once the
// shards without a replica have left, however many others have not.
func SoleCopiesMoved(c *cluster, n *node) decision.Verdict {
	if !MovesSoleCopies(c, n) {
		return decision.Open()
	}
	if filter := c.RivalFilter(); filter != "" {
		return decision.Stall("moving shards off %s would cancel your setting %s on this engine; reset that setting",
			n.Name(), filter)
	}
	// Two such nodes would only hand their shards to each other.
	first := c.Busy().First(func(other *node) bool {
		return other != n && (other.Draining() || other.Reserved() && other.NeedsAllocationExclusion())
	})
	if first != nil {
		return decision.Queue("the shards of %s are moved first", first.Name())
	}
	needs := decision.Needs{AllocationExclusion: true}
	left := slices.DeleteFunc(slices.Clone(n.Shards()), func(shard *engine.Shard) bool {
		return !allocation.Unreplicated(shard)
	})
	switch {
	case !n.InAllocationFilter():
		return beingExcluded(n).Needing(needs)
	case len(left) > 0:
		return drainProgress(c, n, left).Needing(needs)
	}
	return decision.Open().Needing(needs)
}
