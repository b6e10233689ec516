package drain

import (
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/datalimit"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// PeersHaveRoom lets a drain begin only if it cannot push an ephemeral node over its limit. The engine balances
// the number of shards and not their size, so any one peer may get all of them.
func PeersHaveRoom(c *cluster, n *node) decision.Verdict {
	if n.InSpec() && !n.RestartsEmpty() && !MovesSoleCopies(c, n) || len(n.Shards()) == 0 {
		return decision.Open()
	}
	limited := limitedPeers(c, n)
	if len(limited) == 0 {
		return decision.Open()
	}
	moving := c.Nodes().All(func(other *node) bool { return other == n || other.Draining() && other.Member() != nil })
	if unknown := sizesKnown(c, slices.Concat(limited, moving)); unknown.Closed() {
		return unknown
	}
	// A shard that is on its way counts on both nodes, so a drain under way only stops at a peer that is full.
	var incoming int64
	if !n.ExcludedFromAllocation() {
		incoming = dataSize(c, moving...)
	}
	full := limited.First(func(peer *node) bool {
		return !datalimit.OfPod(peer.Pod()).Holds(dataSize(c, peer) + incoming)
	})
	if full == nil {
		return decision.Open()
	}
	wait := step.Stalled("", "draining %s could take %s past the %s that its ephemeral storage may hold, and the "+
		"kubelet would evict it with its data", n.Name(), full.Name(), datalimit.OfPod(full.Pod()))
	return decision.On(step.Advise(wait, "add data nodes, delete data or revert the edit, or to take the risk set "+
		"the annotation "+v1.SkipGateAnnotation+" to "+reason.DataFits))
}

// limitedPeers lists the nodes with a size limit that may get some of n's shards.
func limitedPeers(c *cluster, n *node) decision.Nodes {
	sameTier := func(peer *node) bool { return peer != n && n.Roles().SharesTier(peer.Roles()) }
	// With the last node of a tier, the engine falls back to the others.
	lastOfTier := !c.Nodes().Any(func(peer *node) bool { return peer.InSpec() && sameTier(peer) })
	return c.Nodes().All(func(peer *node) bool {
		takesShards := peer != n && peer.Roles().Data() && peer.Live() && !peer.Draining()
		if !takesShards || datalimit.OfPod(peer.Pod()) == 0 || !lastOfTier && !sameTier(peer) {
			return false
		}
		return slices.ContainsFunc(n.Shards(), func(shard *engine.Shard) bool {
			return !slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.NodeID == peer.Member().ID })
		})
	})
}

// NextPodHasRoom keeps the engine from balancing more data onto a new ephemeral pod than its limit allows.
func NextPodHasRoom(c *cluster, n *node) decision.Verdict {
	limit, next := datalimit.OfSet(n.Set().Spec()), n.Set().Next()
	if c.Engine() == nil || limit == 0 || !next.Exists() || !next.Roles().Data() {
		return decision.Open()
	}
	// One that holds as much as the present pod is no worse.
	if present := datalimit.OfPod(n.Pod()); present != 0 && present <= limit && n.Roles().Data() {
		return decision.Open()
	}
	roles := next.Roles()
	peers := c.Nodes().All(func(peer *node) bool { return peer.Live() && roles.SharesTier(peer.Roles()) })
	if unknown := sizesKnown(c, peers); unknown.Closed() {
		return unknown
	}
	staying := c.Nodes().Count(func(peer *node) bool {
		return peer.InSpec() && roles.SharesTier(peer.Set().Target().Roles())
	})
	if limit.Holds(dataSize(c, peers...) / int64(max(staying, 1))) {
		return decision.Open()
	}
	// A copy that is moving counts on two nodes.
	moving := slices.ContainsFunc(c.Engine().Shards, func(shard engine.Shard) bool {
		return slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.State == engine.Relocating })
	})
	return decision.Wait("the share of the data that the engine would move onto %s is more than the %s that its "+
		"ephemeral storage may hold, and the kubelet would evict it with its data; raise storage.size of node set %s, "+
		"or add data nodes", n.Name(), limit, n.Set().Name()).StalledIf(!moving)
}

// sizesKnown asks for fresh metrics: the inventory's may be from before the last drain.
func sizesKnown(c *cluster, nodes decision.Nodes) decision.Verdict {
	sizes := c.Answers().DataSizes
	unknown := nodes.First(func(n *node) bool {
		_, known := sizes[n.Name()]
		return !known
	})
	if unknown == nil {
		return decision.Open()
	}
	return decision.Wait("node %s has not said how much data it holds (GET _nodes/stats)", unknown.Name()).
		Asking(input.Questions{DataSizes: sizes == nil})
}

func dataSize(c *cluster, nodes ...*node) (bytes int64) {
	for _, n := range nodes {
		bytes += c.Answers().DataSizes[n.Name()]
	}
	return bytes
}
