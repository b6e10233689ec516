// Package shardtable indexes the engine's routing table, and reads its allocation explanations. It knows no pod.
package shardtable

import (
	"cmp"
	"slices"
	"sync"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Table is the routing table, indexed for the gates.
type Table struct {
	// byNode lists the shards that have a copy on, or moving to, each node ID.
	byNode                            map[string][]*engine.Shard
	incomplete                        []*engine.Shard
	lostPrimary, lostData, recovering *engine.Shard
	failed                            []engine.CopyRef

	// These cost much, and few passes need them.
	indices         func() map[string]*engine.Index
	representatives func() map[*engine.Shard]*engine.Shard
}

// New indexes what the engine has said. Either may be nil.
func New(state *engine.State, inventory *engine.Inventory) *Table {
	t := &Table{byNode: map[string][]*engine.Shard{}}
	t.indices = sync.OnceValue(func() map[string]*engine.Index { return indicesByName(inventory) })
	t.representatives = sync.OnceValue(t.findRepresentatives)
	if state != nil {
		for i := range state.Shards {
			t.index(&state.Shards[i])
		}
	}
	return t
}

// On lists the shards that have a copy on a node, or one that is moving to it.
func (t *Table) On(nodeID string) []*engine.Shard { return t.byNode[nodeID] }

// Incomplete lists the shards with a replica that is not active, and a copy to recover it from.
func (t *Table) Incomplete() []*engine.Shard { return t.incomplete }

// LostPrimary is a shard without an active primary, if there is one.
func (t *Table) LostPrimary() *engine.Shard { return t.lostPrimary }

// LostData is such a shard that is not new, so that its data is on some node's disk.
func (t *Table) LostData() *engine.Shard { return t.lostData }

// Recovering is a shard with a copy that is being filled, if there is one.
func (t *Table) Recovering() *engine.Shard { return t.recovering }

// Failed lists the unassigned copies that the engine has failed to place.
func (t *Table) Failed() []engine.CopyRef { return t.failed }

// IndexOf is nil for an index that the inventory does not have yet.
func (t *Table) IndexOf(shard *engine.Shard) *engine.Index { return t.indices()[shard.Index] }

// Representative is the shard to ask about: those of one index with their copies on the same nodes get the same answer.
func (t *Table) Representative(shard *engine.Shard) *engine.Shard {
	return cmp.Or(t.representatives()[shard], shard)
}

func (t *Table) findRepresentatives() map[*engine.Shard]*engine.Shard {
	representatives, byPlacement := map[*engine.Shard]*engine.Shard{}, map[string]*engine.Shard{}
	for _, shard := range t.incomplete {
		if slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool { return c.Failed && c.State == engine.Unassigned }) {
			continue
		}
		placement := shard.Index
		for _, c := range shard.Copies {
			placement += " " + c.NodeID
		}
		byPlacement[placement] = cmp.Or(byPlacement[placement], shard)
		representatives[shard] = byPlacement[placement]
	}
	return representatives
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

func (t *Table) index(shard *engine.Shard) {
	lacksReplica := false
	for _, c := range shard.Copies {
		for _, id := range []string{c.NodeID, c.RelocatingTo} {
			if id != "" {
				t.byNode[id] = append(t.byNode[id], shard)
			}
		}
		if !c.Active() {
			t.indexInactive(shard, c)
			lacksReplica = lacksReplica || !c.Primary
		}
	}
	// Without a primary there is nothing to recover from; that is another gate's concern.
	if lacksReplica && slices.ContainsFunc(shard.Copies, engine.Copy.Active) {
		t.incomplete = append(t.incomplete, shard)
	}
}

func (t *Table) indexInactive(shard *engine.Shard, c engine.Copy) {
	if c.Primary {
		t.lostPrimary = cmp.Or(t.lostPrimary, shard)
	}
	if c.Primary && !c.New {
		t.lostData = cmp.Or(t.lostData, shard)
	}
	if c.Failed && c.State == engine.Unassigned {
		t.failed = append(t.failed, engine.CopyRef{ShardID: shard.ShardID, Primary: c.Primary})
	}
	if c.State == engine.Initializing {
		t.recovering = cmp.Or(t.recovering, shard)
	}
}

func indicesByName(inventory *engine.Inventory) map[string]*engine.Index {
	if inventory == nil {
		return nil
	}
	indices := inventory.Indices
	byName := make(map[string]*engine.Index, len(indices))
	for i := range indices {
		byName[indices[i].Name] = &indices[i]
	}
	return byName
}
