package model

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Shards indexes the routing table for the gates.
type Shards struct {
	// byNode lists the shards that have a copy on, or moving to, each node ID.
	byNode map[string][]*engine.Shard
	// owners maps node IDs to our nodes. A nil entry is a node whose pod is gone; a node that is
	// not ours at all has no entry.
	owners                            map[string]*Node
	incomplete                        []*engine.Shard
	lostPrimary, lostData, recovering *engine.Shard
	failed                            []engine.CopyRef
	places                            int
	// excluded has the names in our allocation filter.
	excluded sets.Set[string]

	// These cost much, and few passes need them.
	indices         func() map[string]*engine.Index
	representatives func() map[*engine.Shard]*engine.Shard
	outlooks        func() map[engine.CopyRef]allocationDecision
	missingReplicas func() ([]MissingReplica, input.Questions)
}

// Incomplete lists the shards with a replica that is not active, and a copy to recover it from.
func (s *Shards) Incomplete() []*engine.Shard { return s.incomplete }

// LostPrimary is a shard without an active primary, if there is one.
func (s *Shards) LostPrimary() *engine.Shard { return s.lostPrimary }

// LostData is such a shard that is not new, so that its data is on some node's disk.
func (s *Shards) LostData() *engine.Shard { return s.lostData }

// Recovering is a shard with a copy that is being filled, if there is one.
func (s *Shards) Recovering() *engine.Shard { return s.recovering }

// Failed lists the unassigned copies that the engine has failed to place.
func (s *Shards) Failed() []engine.CopyRef { return s.failed }

// Places is how many members could hold a copy.
func (s *Shards) Places() int { return s.places }

// Owner finds the node with an ID. It is nil, and ours is true, for a node of ours whose pod is gone.
func (s *Shards) Owner(nodeID string) (owner *Node, ours bool) {
	owner, ours = s.owners[nodeID]
	return owner, ours
}

// IndexOf is nil for an index that the inventory does not have yet.
func (s *Shards) IndexOf(shard *engine.Shard) *engine.Index { return s.indices()[shard.Index] }

// Shards lists those that have a copy on the node, or one that is moving to it.
func (n *Node) Shards() []*engine.Shard {
	if n.member == nil {
		return nil
	}
	return n.model.shards.byNode[n.member.ID]
}

// HasUnassignedPrimary is false for a primary that is on its way.
func HasUnassignedPrimary(shard *engine.Shard) bool {
	return slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool { return c.Primary && c.State == engine.Unassigned })
}

// HasUnassignedReplica is false for replicas that are on their way.
func HasUnassignedReplica(shard *engine.Shard) bool {
	return slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool {
		return !c.Primary && c.State == engine.Unassigned
	})
}

func (m *Model) indexShards() {
	s, state := &m.shards, m.Engine()
	s.indices, s.representatives = sync.OnceValue(m.indicesByName), sync.OnceValue(s.findRepresentatives)
	s.outlooks, s.missingReplicas = sync.OnceValue(m.readExplanations), sync.OnceValues(m.findMissingReplicas)
	if state == nil {
		return
	}
	s.byNode, s.owners = map[string][]*engine.Shard{}, map[string]*Node{}
	s.places = len(state.Nodes) - m.nodes.Count(func(n *Node) bool { return n.member != nil && !n.roles.Data() })
	s.excluded = sets.New(strings.Split(state.Transient[engine.DrainSetting], ",")...)
	for _, member := range state.Nodes {
		if member.PodUID != "" {
			s.owners[member.ID] = nil
		}
	}
	for _, n := range m.nodes {
		if n.member != nil {
			s.owners[n.member.ID] = n
		}
	}
	for i := range state.Shards {
		s.index(&state.Shards[i])
	}
}

func (s *Shards) index(shard *engine.Shard) {
	lacksReplica := false
	for _, c := range shard.Copies {
		for _, id := range []string{c.NodeID, c.RelocatingTo} {
			if id != "" {
				s.byNode[id] = append(s.byNode[id], shard)
			}
		}
		if !c.Active() {
			s.indexInactive(shard, c)
			lacksReplica = lacksReplica || !c.Primary
		}
	}
	// Without a primary there is nothing to recover from; that is another gate's concern.
	if lacksReplica && slices.ContainsFunc(shard.Copies, engine.Copy.Active) {
		s.incomplete = append(s.incomplete, shard)
	}
}

func (s *Shards) indexInactive(shard *engine.Shard, c engine.Copy) {
	if c.Primary {
		s.lostPrimary = cmp.Or(s.lostPrimary, shard)
	}
	if c.Primary && !c.New {
		s.lostData = cmp.Or(s.lostData, shard)
	}
	if c.Failed && c.State == engine.Unassigned {
		s.failed = append(s.failed, engine.CopyRef{ShardID: shard.ShardID, Primary: c.Primary})
	}
	if c.State == engine.Initializing {
		s.recovering = cmp.Or(s.recovering, shard)
	}
}

func (m *Model) indicesByName() map[string]*engine.Index {
	if m.Inventory() == nil {
		return nil
	}
	indices := m.Inventory().Indices
	byName := make(map[string]*engine.Index, len(indices))
	for i := range indices {
		byName[indices[i].Name] = &indices[i]
	}
	return byName
}
