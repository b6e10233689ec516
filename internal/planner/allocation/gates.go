// Package allocation has the gates that wait for shards to be placed and to recover, and counts our retries of failed
// allocations.
package allocation

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/shardtable"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Settled says whether the shards would let any data node go now. The engine has to answer.
func Settled(c *decision.Cluster) decision.Verdict {
	recovered := replicasRecovered(c, false)
	recovered.Wait = cmp.Or(allPrimariesActive(c).Wait, recovered.Wait)
	return recovered
}

// maxRefusedIndices bounds the explanations that one pass asks for about primaries.
const maxRefusedIndices = 20

// PrimariesAssigned holds a node while a shard has no active primary. If the engine refuses to place it, waiting cannot
// help and the edit may be the cure. The node then goes if that makes no other shard unavailable.
func PrimariesAssigned(c *decision.Cluster, n *decision.Node) decision.Verdict {
	verdict := allPrimariesActive(c)
	if !verdict.Closed() || c.DataNodeAway() != nil {
		return verdict
	}
	var ask input.Questions
	if !primariesRefused(c, &ask) {
		return verdict.Asking(ask)
	}
	for _, shard := range n.SoleCopies() {
		if movedFirst := c.Spec().Rollout.MoveSoleCopies && Unreplicated(shard); !movedFirst {
			return decision.Wait("%s, and restarting %s would take away the only copy of shard %s too; give that a "+
				"replica, or set spec.rollout.moveSoleCopies", verdict.Wait.Message, n.Name(), shard.ShardID)
		}
	}
	return decision.Open()
}

// Unreplicated reports whether the shard's index asks for no replica that could take over.
func Unreplicated(shard *engine.Shard) bool {
	return !slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return !held.Primary && !held.SearchOnly })
}

func allPrimariesActive(c *decision.Cluster) decision.Verdict {
	if shard := c.Shards().LostPrimary(); shard != nil {
		return decision.Wait("shard %s has no active primary", shard.ShardID)
	}
	return decision.Open()
}

// primariesRefused reports whether the deciders keep every inactive primary from being placed. It asks about one
// shard of each index.
func primariesRefused(c *decision.Cluster, ask *input.Questions) bool {
	refused, asked, shards := true, sets.New[string](), c.Engine().Shards
	for i := range shards {
		shard := &shards[i]
		switch {
		case slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.Primary && held.Active() }):
		case !shardtable.HasUnassignedPrimary(shard) || asked.Len() > maxRefusedIndices:
			return false
		case !asked.Has(shard.Index):
			asked.Insert(shard.Index)
			outlook, _ := c.Explain(ask, engine.CopyRef{ShardID: shard.ShardID, Primary: true})
			refused = refused && outlook != engine.Soon
		}
	}
	return refused
}

// ShardsRecovered holds a restart until the replicas are back from the one before.
func ShardsRecovered(c *decision.Cluster, n *decision.Node) decision.Verdict {
	return replicasRecovered(c, n.NeedsRemount())
}

// replicasRecovered waits for every replica that can be placed. Waiting for green would never end where a replica
// has no place, or has one only on a node that is yet to be upgraded. remounts means that the restart grows a disk.
func replicasRecovered(c *decision.Cluster, remounts bool) decision.Verdict {
	shards, away := c.Shards(), c.DataNodeAway()
	switch {
	case shards.Recovering() != nil:
		return decision.Wait("a copy of shard %s is recovering", shards.Recovering().ShardID)
	case len(shards.Incomplete()) == 0:
		return decision.Open()
	case away != nil && !away.Stopping() && !away.NotInCluster() || c.AllocationLimited():
		return decision.Queue("a replica of shard %s is waiting for its node to return", shards.Incomplete()[0].ShardID)
	}
	missing, ask := shards.MissingReplicas()
	var wait *step.Wait
	for _, replica := range missing {
		shard, needsRepair := replica.Shard, replica.Outlook == engine.AfterRepair
		switch {
		case wait != nil && wait.Stalled, MakesRoom(remounts, replica.Decider), needsRepair && amplyCopied(c, shard):
		case replica.Decider == engine.MaxRetryDecider:
			wait = FailedTooOften(c, shard.ShardID)
		case needsRepair:
			wait = step.Stalled("", "a replica of shard %s cannot be placed: the allocation decider %s says no",
				shard.ShardID, replica.Decider)
		case replica.Outlook == engine.Soon && wait == nil:
			wait = step.Waiting("", "a replica of shard %s is about to be placed", shard.ShardID)
		}
	}
	return decision.On(wait).Asking(ask)
}

// MakesRoom reports whether a replica waits for the very disk space that a restart brings.
func MakesRoom(remounts bool, decider string) bool { return remounts && decider == engine.DiskDecider }

// amplyCopied reports whether a shard lacks only replicas that it expands to, and has one to fail over to. An index
// with auto_expand_replicas asks for a copy on every data node, and so lacks one whenever a disk is full.
func amplyCopied(c *decision.Cluster, shard *engine.Shard) bool {
	index := c.Shards().IndexOf(shard)
	if index == nil {
		return shard.AmplyCopied()
	}
	return index.AutoExpands && ActiveCopies(shard, func(engine.Copy) bool { return true }) >= max(2, index.Copies)
}

// ActiveCopies counts the copies that match and could become the primary.
func ActiveCopies(shard *engine.Shard, match func(engine.Copy) bool) (count int) {
	for _, shardCopy := range shard.Copies {
		if shardCopy.Active() && !shardCopy.SearchOnly && match(shardCopy) {
			count++
		}
	}
	return count
}
