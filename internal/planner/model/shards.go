package model

import (
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/shardtable"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Shards is the routing table, joined with our nodes.
type Shards struct {
	*shardtable.Table
	// owners maps node IDs to our nodes. A nil entry is a node whose pod is gone; a node that is
	// not ours at all has no entry.
	owners map[string]*Node
	places int
	// excluded has the names in our allocation filter.
	excluded sets.Set[string]

	// These cost much, and few passes need them.
	outlooks        func() map[engine.CopyRef]shardtable.AllocationDecision
	missingReplicas func() ([]MissingReplica, input.Questions)
}

// Places is how many members could hold a copy.
func (s *Shards) Places() int { return s.places }

// Owner finds the node with an ID. It is nil, and ours is true, for a node of ours whose pod is gone.
func (s *Shards) Owner(nodeID string) (owner *Node, ours bool) {
	owner, ours = s.owners[nodeID]
	return owner, ours
}

// Shards lists those that have a copy on the node, or one that is moving to it.
func (n *Node) Shards() []*engine.Shard {
	if n.member == nil {
		return nil
	}
	return n.model.shards.On(n.member.ID)
}

func (m *Model) indexShards() {
	s, state := &m.shards, m.Engine()
	s.Table, s.missingReplicas = shardtable.New(state, m.Inventory()), sync.OnceValues(m.findMissingReplicas)
	s.outlooks = sync.OnceValue(func() map[engine.CopyRef]shardtable.AllocationDecision {
		return shardtable.Decisions(m.observed.Answers.Copies, m.HostAware())
	})
	if state == nil {
		return
	}
	s.owners = map[string]*Node{}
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
}
