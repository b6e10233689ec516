package rollout

import (
	"cmp"
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// notLastCopy never lets the last active copy of a shard go while a replica could take over.
func notLastCopy(c *cluster, n *node) verdict {
	var ask input.Questions
	for _, shard := range n.SoleCopies() {
		if wait := soleCopyWait(c, &ask, n, shard); wait != nil {
			return decision.On(wait).Asking(ask)
		}
	}
	// Nodes that go together share no shard, so no shard loses two copies at once. One that is on every node has to.
	for _, shard := range n.Shards() {
		if other := goesWith(c, n, shard); other != nil && !staysUp(c, n, shard) {
			return decision.Queue("%s shares shard %s with %s, which goes first", n.Name(), shard.ShardID, other.Name())
		}
	}
	return decision.Open()
}

// soleCopyWait is nil if the shard's downtime is planned: it has no replica, or none that could be placed.
func soleCopyWait(c *cluster, ask *input.Questions, n *node, shard *engine.Shard) *step.Wait {
	const message = "%s holds the last active copy of shard %s"
	replicas := slices.DeleteFunc(slices.Clone(shard.Copies), func(r engine.Copy) bool {
		return r.Primary || r.SearchOnly
	})
	away := cmp.Or(c.DataNodeAway(), excludedForNothing(c))
	if len(replicas) == 0 {
		// An index that expands lacks no replica while a node is away.
		if index := c.Shards().IndexOf(shard); away != nil && (index == nil || index.AutoExpands) {
			return step.Queued("", message+", which may get a replica on %s", n.Name(), shard.ShardID, away.Name())
		}
		return nil
	}
	placed := slices.ContainsFunc(replicas, func(r engine.Copy) bool { return r.NodeID != "" })
	// With a data node away, a replica that seems to have no place may have one there.
	// One that is leaving could be made the primary from an old copy, and take the new writes with it.
	if placed || away != nil || c.Busy().Any(func(other *node) bool { return other.Roles().Data() && other.Departing() }) {
		return step.Queued("", message, n.Name(), shard.ShardID)
	}
	switch outlook, decider := c.ReplicaOutlook(ask, shard); {
	case outlook == engine.Never || allocation.MakesRoom(n.NeedsRemount(), decider):
		return nil
	case outlook != engine.OnNewerNode:
		return step.Waiting("", message, n.Name(), shard.ShardID)
	}
	// If no older node can go before this one, the replica gets no place until this one has gone.
	if older := olderDataNode(c, n); older != nil {
		return step.Queued("", message+", whose replica waits for %s to be upgraded", n.Name(), shard.ShardID, older.Name())
	}
	return nil
}

// excludedForNothing finds a node whose exclusion from allocation this pass takes back.
func excludedForNothing(c *cluster) *node {
	if c.Engine().Transient[engine.DrainSetting] == "" {
		return nil
	}
	return c.Nodes().First(func(n *node) bool { return n.InAllocationFilter() && n.InSpec() && !n.NeedsRestart() })
}

// olderDataNode finds one that runs an older version than n, and that could restart before it.
func olderDataNode(c *cluster, n *node) *node {
	// A canary may be left waiting for weeks. A short downtime of its shards is better than an expired certificate.
	cannotWait := pacing.CertificateExpires(c, n)
	return c.Nodes().First(func(other *node) bool {
		if cannotWait && pacing.HeldByCanary(other) {
			return false
		}
		return other.InSpec() && other.Outdated() && other.Roles().Data() && other.Set().Hold() == nil &&
			other.Stage() <= n.Stage() && other.Version().Before(n.Version())
	})
}

// goesWith finds another node with a copy of the shard that is stopping, or about to.
func goesWith(c *cluster, n *node, shard *engine.Shard) *node {
	for _, shardCopy := range shard.Copies {
		if other, _ := c.Holder(shardCopy); other != nil && other != n && (other.Departing() || other.Reserved()) {
			return other
		}
	}
	return nil
}

// staysUp reports whether a shard may lose several copies at once, and keeps enough without n and the nodes that
// go before it: one if their zone goes together, or the fewest that it asks for if it expands.
func staysUp(c *cluster, n *node, shard *engine.Shard) bool {
	left := allocation.ActiveCopies(shard, func(shardCopy engine.Copy) bool {
		holder, _ := c.Holder(shardCopy)
		return holder != nil && holder != n && holder.Live() && !holder.Reserved()
	})
	index := c.Shards().IndexOf(shard)
	return index != nil && index.AutoExpands && left >= index.Copies || left > 0 && pacing.JoinsItsZone(c, n)
}
