package search

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// nodeLeftDelay is how long a replica waits for its node before it is rebuilt elsewhere.
const nodeLeftDelay = time.Minute

// The disk watermarks, in percent.
const lowWatermark, highWatermark, floodStage = 85, 90, 95

func (c *Cluster) allocate() {
	settled := true
	for shard := range c.Shards {
		for i := range shard.Copies {
			c.advance(shard, i)
			settled = settled && shard.Copies[i].Active && shard.Copies[i].Target == nil
		}
		c.dropUnused(shard)
	}
	if settled {
		c.rebalance()
	}
}

func (c *Cluster) advance(shard *Shard, i int) {
	switch held := &shard.Copies[i]; {
	case held.Node == nil:
		if node := c.place(shard, i); node != nil && !c.delayed(shard, i, node) && c.network.Happens() {
			held.Node = node
		}
	case (!held.Active && i > 0 || held.Target != nil) && c.recoveryFails(shard):
		if c.network.Happens() {
			c.failRecovery(held)
		}
	case !held.Active || held.Target != nil:
		if c.network.Happens() {
			if held.Target != nil {
				held.Node.Disk.writes[shard] = -1 // the source of a move leaves the in-sync set
			}
			*held = Copy{Node: cmp.Or(held.Target, held.Node), Active: true}
			held.Node.Disk.writes[shard], shard.Used = shard.acknowledged, true
		}
	case c.cannotRemain(shard, i) && !c.pinned(shard, i):
		if node := c.place(shard, i); node != nil && c.network.Happens() {
			held.Target = node
		}
	}
}

// pinned reports whether a move that is due does not begin, or never ends, although no decider says no.
func (c *Cluster) pinned(shard *Shard, i int) bool {
	return i == 0 && c.snapshotting(shard) || c.recoveryFails(shard) && !c.Elected.knows(failedMovesCount)
}

// refused reports whether a copy is unassigned, and has no place.
func (c *Cluster) refused(shard *Shard, i int) bool {
	return shard.Copies[i].Node == nil && c.place(shard, i) == nil
}

func (c *Cluster) cannotRemain(shard *Shard, i int) bool {
	return c.mustMove(shard, shard.Copies[i].Node) || c.overShare(shard, i, shard.Copies[i].Node)
}

func (c *Cluster) mustMove(shard *Shard, node *Node) bool {
	return c.removing(node) || c.refusedByFilter(shard, node)
}

func (c *Cluster) refusedByFilter(shard *Shard, node *Node) bool {
	index := shard.Index
	return c.excludedFromAllocation(node) || index.RequireName != "" && !matches(index.RequireName, node.Name) ||
		index.RequireAttribute != "" && node.attributes[index.RequireAttribute] == ""
}

func (c *Cluster) delayed(shard *Shard, i int, node *Node) bool {
	_, returned := node.Disk.writes[shard]
	return !returned && c.awaitsNode(shard, i)
}

// awaitsNode reports whether the copy is a replica whose node has left only a short while ago.
func (c *Cluster) awaitsNode(shard *Shard, i int) bool {
	held, delay := shard.Copies[i], nodeLeftDelay
	if !slices.ContainsFunc(c.Members, func(member *Node) bool { return member.id() == held.awaits }) {
		delay = max(delay, c.restartDelay(held.awaits))
	}
	return i > 0 && held.Node == nil && c.network.Now().Sub(held.lost) < delay
}

// place picks the best node for a copy, or returns nil.
func (c *Cluster) place(shard *Shard, i int) *Node {
	var best *Node
	for _, node := range c.Members {
		_, returned := node.Disk.writes[shard]
		switch {
		case !node.Data:
		case i == 0 && shard.Used && shard.Copies[0].Node == nil:
			// No decider can keep a primary from the disk that has its data.
			if node.Disk.Current(shard) {
				return node
			}
		case len(c.Refusals(shard, i, node)) > 0:
		case returned:
			return node
		case best == nil || c.load(node, nil) < c.load(best, nil):
			best = node
		}
	}
	return best
}

// Refusals lists the deciders that keep a copy off a data node.
func (c *Cluster) Refusals(shard *Shard, i int, node *Node) []string {
	var deciders []string
	refuse := func(decider string, refused bool) {
		if refused {
			deciders = append(deciders, decider)
		}
	}
	primary, index := shard.Copies[0], shard.Index
	enable := strings.ToLower(cmp.Or(c.Setting(allocationEnable), c.Elected.allocation))
	refuse("max_retry", shard.Copies[i].failures >= maxRetries)
	refuse("replica_after_primary_active", i > 0 && !primary.Active)
	refuse("enable", enable == "none" || enable == "primaries" && i > 0)
	refuse("node_version", primary.Node != nil && node.Version < primary.Node.Version)
	refuse("filter", c.refusedByFilter(shard, node))
	refuse("node_shutdown", c.removing(node))
	refuse("same_shard", shard.On(node))
	refuse("awareness", c.overShare(shard, i, node))
	used := c.Used(node) + node.Disk.Other
	aboveLow := 100*used > lowWatermark*node.Disk.Capacity
	wouldPassHigh := 100*(used+index.ShardSize) > highWatermark*node.Disk.Capacity
	refuse("disk_threshold", aboveLow || wouldPassHigh)
	refuse("shards_limit", index.ShardsPerNode > 0 && c.load(node, index) >= index.ShardsPerNode)
	return deciders
}

// Used is how much of a node's disk its shards take.
func (c *Cluster) Used(node *Node) int {
	used := 0
	for _, index := range c.Indices {
		if index.ShardSize > 0 {
			used += index.ShardSize * c.load(node, index)
		}
	}
	return used
}

// load counts a node's copies of one index, or of all.
func (c *Cluster) load(node *Node, only *Index) int {
	count := 0
	for shard := range c.Shards {
		if (only == nil || shard.Index == only) && shard.On(node) {
			count++
		}
	}
	return count
}

// dropUnused deletes old copies from the members' disks, once every copy of the shard is started.
func (c *Cluster) dropUnused(shard *Shard) {
	if slices.ContainsFunc(shard.Copies, func(held Copy) bool { return !held.Active || held.Target != nil }) {
		return
	}
	for _, node := range c.Members {
		if !shard.On(node) {
			delete(node.Disk.writes, shard)
		}
	}
}

// rebalance moves one copy to an emptier node, so that a node that was drained fills up again.
func (c *Cluster) rebalance() {
	loads := make([]int, len(c.Members))
	for m, node := range c.Members {
		loads[m] = c.load(node, nil)
	}
	for shard := range c.Shards {
		if c.recoveryFails(shard) || c.snapshotting(shard) {
			continue
		}
		for i := range shard.Copies {
			from := loads[slices.Index(c.Members, shard.Copies[i].Node)]
			for m, node := range c.Members {
				if node.Data && loads[m]+1 < from && len(c.Refusals(shard, i, node)) == 0 {
					if c.network.Happens() {
						shard.Copies[i].Target = node
					}
					return
				}
			}
		}
	}
}
