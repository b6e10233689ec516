package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/shardtable"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// InAllocationFilter reports whether our exclude filter has the node's name.
func (n *Node) InAllocationFilter() bool { return n.model.shards.excluded.Has(n.name) }

// ExcludedFromAllocation reports whether the node gets no shards, in the way that its drain uses.
func (n *Node) ExcludedFromAllocation() bool {
	if n.DrainsByShutdown() {
		return n.HasShutdown(engine.Remove)
	}
	return n.InAllocationFilter()
}

// RivalFilter names a user's exclude filter, on an engine where it and ours cancel each other.
func (m *Model) RivalFilter() string {
	if m.release.Has(engine.IndependentFilters) {
		return ""
	}
	rival := ""
	for _, settings := range []map[string]string{m.Engine().Transient, m.Engine().Persistent} {
		for key, value := range settings {
			if strings.HasPrefix(key, engine.ExcludePrefix) && key != engine.DrainSetting && value != "" {
				rival = max(rival, key)
			}
		}
	}
	return rival
}

// AllocationLimited reports whether our limit to primaries is in force.
func (m *Model) AllocationLimited() bool {
	return m.Engine().Transient[engine.AllocationSetting] == engine.OnlyPrimaries
}

// ReadOnly is a wait while a cluster block refuses every change of settings. The engine has to answer.
func (m *Model) ReadOnly() *step.Wait {
	if m.Engine().ReadOnly == "" {
		return nil
	}
	return step.Stalled(reason.ClusterWritable, "the cluster setting %[1]s is true, so the engine takes no change of "+
		`settings, and replicas may not recover; PUT _cluster/settings {"persistent": {%[1]q: null}}, or the same under `+
		"transient if it stands there", m.Engine().ReadOnly)
}

// ClosedIndex is a wait if the node may have an index that the engine neither locates nor moves.
func (n *Node) ClosedIndex() *step.Wait {
	state := n.model.Engine()
	if state == nil || len(state.Unrouted) == 0 || !n.roles.Data() {
		return nil
	}
	return step.Stalled("", "index %.255s is closed, so the engine does not move it, and its data may be on %s; "+
		"open or delete it", state.Unrouted[0], n.name)
}

// HostAware reports whether our setting that spreads each shard's copies over hosts is in force.
func (m *Model) HostAware() bool {
	return m.Engine() != nil && strings.HasSuffix(m.Engine().Transient[engine.AwarenessSetting], engine.HostAttribute)
}

// RefusedByAwareness reports whether some copy that was explained in this pass has a place but for awareness.
func (m *Model) RefusedByAwareness() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.observed.Answers.Copies)), shardtable.OnlyAwarenessRefuses)
}
