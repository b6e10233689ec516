package model

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// MissingReplica is a shard whose replica is not active, with when it will be and the decider that says so.
type MissingReplica struct {
	Shard   *engine.Shard
	Outlook engine.Outlook
	Decider string
}

// Explain says when a copy will be placed or moved. Without an answer it adds the question to ask, and says Soon.
func (m *Model) Explain(ask *input.Questions, ref engine.CopyRef) (engine.Outlook, string) {
	found, answered := m.shards.outlooks()[ref]
	if !answered {
		ask.Copies = append(ask.Copies, ref)
		return engine.Explanation{}.Outlook()
	}
	return found.Outlook, found.Decider
}

// ExplainedBy reports whether a decider holds back some copy that the engine has explained in this pass.
func (m *Model) ExplainedBy(decider string) bool {
	for _, found := range m.shards.outlooks() {
		if found.Decider == decider {
			return true
		}
	}
	return false
}

// MissingReplicas explains every incomplete shard. The questions are those that still lack an answer.
func (s *Shards) MissingReplicas() ([]MissingReplica, input.Questions) { return s.missingReplicas() }

func (m *Model) findMissingReplicas() (missing []MissingReplica, ask input.Questions) {
	for _, shard := range m.shards.Incomplete() {
		outlook, decider := m.ReplicaOutlook(&ask, shard)
		missing = append(missing, MissingReplica{shard, outlook, decider})
	}
	return missing, input.Distinct(ask)
}

// ReplicaOutlook explains a shard's unassigned replica.
func (m *Model) ReplicaOutlook(ask *input.Questions, shard *engine.Shard) (engine.Outlook, string) {
	placed := 0
	for _, c := range shard.Copies {
		if c.NodeID != "" {
			placed++
		}
	}
	// Spares a small cluster one question for each of its indices.
	if placed >= m.shards.places {
		return engine.Never, engine.SameShardDecider
	}
	asked := m.shards.Representative(shard)
	ref := engine.CopyRef{ShardID: asked.ShardID}
	outlook, decider := m.Explain(ask, ref)
	if outlook != engine.Soon && m.movedOn(asked, m.observed.Answers.Copies[ref]) {
		return engine.Soon, ""
	}
	return outlook, decider
}

// movedOn reports whether an explanation, which is read after the routing table, is of another state. A replica
// seems to have no place once its twin has taken the last one, or the node with room has left.
func (m *Model) movedOn(shard *engine.Shard, explanation engine.Explanation) bool {
	if explanation.Refused && len(explanation.Refusals) == 0 {
		return m.shards.places > 0 // the master has lost every data node
	}
	var kinds []engine.Roles
	alike := func(n *Node) bool {
		return slices.ContainsFunc(kinds, func(kind engine.Roles) bool { return slices.Equal(kind, n.roles) })
	}
	for i, id := range explanation.NodeIDs {
		holds := slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool { return c.NodeID == id || c.RelocatingTo == id })
		if !holds && slices.Contains(explanation.Refusals[i], engine.SameShardDecider) {
			return true
		}
		if owner := m.shards.owners[id]; owner != nil && !alike(owner) {
			kinds = append(kinds, owner.roles)
		}
	}
	// Some versions leave out the nodes of some roles, but none leaves out a node that is like one that it lists.
	listed := sets.New(explanation.NodeIDs...)
	return m.nodes.Any(func(n *Node) bool { return n.member != nil && !listed.Has(n.member.ID) && alike(n) })
}
