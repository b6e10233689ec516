package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	// usableShare is the engine's default high watermark, above which it places no shard.
	usableShare = 0.9
)

// dataNodeCount leaves out the nodes that hold only caches or copies of remote shards,
// since no other shard can move there.
func dataNodeCount(spec *v1.SearchClusterSpec) int32 {
	return int32(nodes(spec, engine.Roles.HoldsIndices))
}

// removesDataNodes reports whether some data node has to be drained for good.
func (e *edit) removesDataNodes() bool {
	if e.before == nil {
		return false
	}
	for i := range e.before.NodeSets {
		set := &e.before.NodeSets[i]
		kept := e.spec.NodeSet(set.Name)
		shrinks := kept == nil || kept.Count < set.Count
		if set.Count > 0 && engine.RolesOf(e.before.Engine, set).HoldsIndices() && shrinks {
			return true
		}
	}
	return slices.ContainsFunc(e.sets, e.drainsInPlace)
}

// drainsInPlace reports whether a set's ephemeral nodes give up their shards to come back without a data role.
func (e *edit) drainsInPlace(set *nodeSet) bool {
	return e.hadEphemeralData(set) && !set.roles.HoldsIndices()
}

func (e *edit) hadEphemeralData(set *nodeSet) bool {
	return set.before != nil && set.before.Count > 0 && set.before.Storage.Ephemeral &&
		engine.RolesOf(e.before.Engine, set.before).HoldsIndices()
}

func roomToDrain(e *edit) {
	facts, count := e.facts.Engine, dataNodeCount(e.spec)
	// A lone data node has a rule of its own.
	if facts == nil || count < 2 || count > facts.MostCopies {
		return
	}
	for _, set := range e.sets {
		if e.hadEphemeralData(set) && set.roles.HoldsIndices() && e.restarts(set) {
			e.warn(set.path, "its ephemeral nodes are drained before they restart, but index %s has %d copies of each shard, "+
				"which the other %d data nodes cannot hold; add a data node, or lower its number_of_replicas",
				facts.MostCopiesIndex, facts.MostCopies, count-1)
		}
	}
}

func enoughDataNodes(e *edit) {
	if !e.removesDataNodes() {
		return
	}
	facts, count := e.facts.Engine, dataNodeCount(e.spec)
	switch {
	case count == 0: // another rule refuses that
	case facts == nil && e.facts.Live && e.history().highest.version.Known():
		e.warn(nodeSetsPath,
			"it could not be checked that the remaining data nodes can hold the data; no node is removed until it is empty")
	case facts != nil && count < facts.MostCopies && count < dataNodeCount(e.before):
		e.refuse(e.shrunkPath(), "index %s has %d copies of each shard, which %d data nodes cannot hold, "+
			"so the drain would never end; keep %d, or lower its number_of_replicas first",
			facts.MostCopiesIndex, facts.MostCopies, count, min(facts.MostCopies, dataNodeCount(e.before))).
			about("copies").weighing(-float64(count))
	case facts != nil:
		e.enoughInEachTier(facts)
	}
}

// enoughInEachTier counts the tiers apart, because a shard stays in its tier while that has any node.
// Which tier the index is in is not known, but nearly all start in the first two.
func (e *edit) enoughInEachTier(facts *v1.Facts) {
	for i, tier := range []string{"data_content", "data_hot", "data_warm", "data_cold"} {
		serves := func(roles engine.Roles) bool { return roles.Serves(tier) }
		if count := nodes(e.spec, serves); count > 0 && count < int(facts.MostCopies) && count < nodes(e.before, serves) {
			found := e.refuse(e.shrunkPath(),
				"index %s has %d copies of each shard, and if it is in the tier %s, which would have %d nodes, "+
					"the drain would never end; keep more nodes in that tier, or lower its number_of_replicas first",
				facts.MostCopiesIndex, facts.MostCopies, tier, count).about("copies", tier)
			found.severity, found.advice = -float64(count), i >= 2
			return
		}
	}
}

func enoughDisk(e *edit) {
	if e.facts.Engine == nil || !e.removesDataNodes() {
		return
	}
	data := e.facts.Engine.DataSize
	room, known := e.diskSpace(e.spec)
	earlier, _ := e.diskSpace(e.before)
	if known && room > 0 && room < earlier && data.AsApproximateFloat64() > usableShare*room {
		e.refuse(e.shrunkPath(), "the data takes about %s, but the remaining data nodes have %s of disk, "+
			"of which the engine fills %.0f%%, so the drain would never end; keep more nodes, or grow their volumes first",
			&data, resource.NewQuantity(int64(room), resource.BinarySI), 100*usableShare).about("disk").weighing(-room)
	}
}

// diskSpace adds up the data nodes' disks. It is not known if a new set's is the host's own.
func (e *edit) diskSpace(spec *v1.SearchClusterSpec) (bytes float64, known bool) {
	known = true
	for i := range spec.NodeSets {
		set := &spec.NodeSets[i]
		if set.Count == 0 || !engine.RolesOf(spec.Engine, set).HoldsIndices() {
			continue
		}
		size := set.Storage.ClaimSize()
		measured, seen := e.facts.Engine.DiskSizes[set.Name]
		unbounded := set.Storage.Ephemeral && set.Storage.Size == nil
		if unbounded || !set.Storage.Ephemeral && measured.Cmp(size) > 0 {
			size, known = measured, known && seen
		}
		bytes += float64(set.Count) * size.AsApproximateFloat64()
	}
	return bytes, known
}

// shrunkPath is the count or the roles of the first data set that shrinks, or the list if sets only go.
func (e *edit) shrunkPath() *field.Path {
	for _, set := range e.sets {
		if set.before != nil && set.roles.HoldsIndices() && set.Count < set.before.Count {
			if set.Autoscaling != nil && set.Count == set.Autoscaling.MaxCount {
				return set.path.Child("autoscaling", "maxCount")
			}
			return set.path.Child("count")
		}
		if e.drainsInPlace(set) {
			return set.path.Child("roles")
		}
	}
	return nodeSetsPath
}
