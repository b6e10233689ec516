package search

import (
	"slices"
	"strings"
	"time"
)

// Index is an index with its settings.
type Index struct {
	Name string
	// ShardSize is what each copy takes of a disk, in GiB.
	ShardSize int
	// RequireName and ShardsPerNode limit where copies go, if they are set.
	RequireName string
	// RequireAttribute is one that a node has to have, with any value.
	RequireAttribute string
	ShardsPerNode    int
	// AutoExpand is auto_expand_replicas, such as 0-all or 0-2. It overrules the number of replicas.
	AutoExpand string
	// Failing makes every recovery from another node fail, as a missing analyzer file does.
	Failing bool
	// Created defaults to the oldest version among the master and data nodes.
	Created Version
	Shards  []*Shard
}

// Shard is a shard with its copies, the primary first.
type Shard struct {
	Index  *Index
	Number int
	Copies []Copy
	// acknowledged counts the writes that a client was told are safe.
	acknowledged int
	// Used is set once a primary has started. From then on it is never made anew.
	Used bool
}

// Copy is one row of the routing table.
type Copy struct {
	// Node is nil while the copy is unassigned. Target is where it is moving.
	Node, Target *Node
	Active       bool
	// lost is when its node left.
	lost time.Time
	// awaits is the ID of that node, if it had announced a restart.
	awaits string
	// failures counts the attempts in a row to place or move the copy that have failed.
	failures int
}

// CreateIndex adds an index whose shards have yet to be placed.
func (c *Cluster) CreateIndex(index *Index, shards, replicas int) {
	if index.Created == 0 {
		index.Created = end
		for _, node := range c.Members {
			if node.Master || node.Data {
				index.Created = min(index.Created, node.Version)
			}
		}
	}
	for number := range shards {
		index.Shards = append(index.Shards, &Shard{Index: index, Number: number, Copies: make([]Copy, 1+replicas)})
	}
	at, _ := slices.BinarySearchFunc(c.Indices, index.Name, byName)
	c.Indices = slices.Insert(c.Indices, at, index)
	c.expandReplicas()
}

func byName(index *Index, name string) int { return strings.Compare(index.Name, name) }

// Index finds an index by name, or returns nil.
func (c *Cluster) Index(name string) *Index {
	if at, found := slices.BinarySearchFunc(c.Indices, name, byName); found {
		return c.Indices[at]
	}
	return nil
}

// DeleteIndex deletes an index, with its data on the members' disks.
func (c *Cluster) DeleteIndex(index *Index) {
	c.Indices = slices.DeleteFunc(c.Indices, func(other *Index) bool { return other == index })
	for _, node := range c.Members {
		for _, shard := range index.Shards {
			delete(node.Disk.writes, shard)
		}
	}
}

// Shards yields every shard.
func (c *Cluster) Shards(yield func(*Shard) bool) {
	for _, index := range c.Indices {
		for _, shard := range index.Shards {
			if !yield(shard) {
				return
			}
		}
	}
}

// Write acknowledges one write on every shard that can take it. Copies that are away fall behind.
func (c *Cluster) Write() {
	if c.ReadOnly() != "" || len(c.unnoticed()) > 0 {
		return
	}
	for shard := range c.Shards {
		if c.Elected == nil || !shard.Copies[0].Active {
			continue
		}
		shard.acknowledged++
		for _, held := range shard.Copies {
			if held.Active {
				held.Node.Disk.writes[shard] = shard.acknowledged
			}
		}
	}
}

// On reports whether the routing table has a copy of the shard on a node, or on its way there.
func (s *Shard) On(node *Node) bool {
	return node != nil && slices.ContainsFunc(s.Copies, func(c Copy) bool { return c.Node == node || c.Target == node })
}

// Health is green, yellow or red. A primary that has never started counts as yellow.
func (c *Cluster) Health() string {
	health := "green"
	for shard := range c.Shards {
		for i, held := range shard.Copies {
			switch {
			case held.Active:
			case i == 0 && (shard.Used || c.refused(shard, 0)):
				return "red"
			default:
				health = "yellow"
			}
		}
	}
	return health
}

func (s *Shard) lose(node *Node, now time.Time, restarting bool) {
	primaryLost := s.Copies[0].Node == node
	for i := range s.Copies {
		switch held := &s.Copies[i]; {
		case held.Node == node, primaryLost && held.Node != nil && !held.Active:
			*held = Copy{lost: now}
			if restarting {
				held.awaits = node.id()
			}
		case held.Target == node, primaryLost:
			held.Target = nil
		}
	}
	if !primaryLost {
		return
	}
	heir := 0
	for i, held := range s.Copies {
		if held.Active && (heir == 0 || held.Node.Version > s.Copies[heir].Node.Version) {
			heir = i
		}
	}
	s.Copies[0], s.Copies[heir] = s.Copies[heir], s.Copies[0]
}
