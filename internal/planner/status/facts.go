package status

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/datalimit"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	maxListedIndices = 20
	// maxNameBytes is the engine's own limit for an index.
	maxNameBytes = 255
	// sizeSteps is into how many steps the disks' size is divided for rounding.
	sizeSteps = 20
	// ephemeralSizeSteps divides the data's size instead, where that is finer.
	ephemeralSizeSteps = 8
	mebibyte           = 1 << 20
)

// FactsOf boils an inventory down to what admission needs. The observation must have an engine state.
func FactsOf(observed *input.Observation, product engine.Release, inventory *engine.Inventory) *v1.Facts {
	facts := &v1.Facts{}
	var lowest engine.Version
	for _, member := range observed.Engine.Nodes {
		lowest = engine.Oldest(lowest, member.Version)
		if member.ID == observed.Engine.MasterID {
			facts.ElectedMaster = step.Clip(member.Name, maxNameBytes)
		}
	}
	for _, index := range inventory.Indices {
		name := step.Clip(index.Name, maxNameBytes)
		if !product.At(lowest).NextMajorOpens(index) {
			facts.OldIndexCount++
			if len(facts.OldIndices) < maxListedIndices {
				facts.OldIndices = append(facts.OldIndices, name)
			}
		}
		if index.Copies == 1 && !index.AutoExpands && facts.UnreplicatedIndex == "" {
			facts.UnreplicatedIndex = name
		}
		if index.Copies > int(facts.MostCopies) {
			facts.MostCopies, facts.MostCopiesIndex = int32(min(index.Copies, math.MaxInt32)), name
		}
	}
	addSizes(facts, observed, inventory.Disks)
	facts.UnavailableIndices = unavailableIndices(observed.Engine)
	return facts
}

func unavailableIndices(state *engine.State) (listed []string) {
	indices := slices.Clone(state.Unrouted)
	for _, shard := range state.Shards {
		if slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool {
			return c.Primary && c.State == engine.Unassigned && !c.New
		}) {
			indices = append(indices, shard.Index)
		}
	}
	slices.Sort(indices)
	indices = slices.Compact(indices)
	for _, index := range indices[:min(len(indices), maxListedIndices)] {
		listed = append(listed, step.Clip(index, maxNameBytes))
	}
	return listed
}

func addSizes(facts *v1.Facts, observed *input.Observation, disks map[string]engine.Disk) {
	var data, total int64
	for i := range observed.Pods {
		pod := &observed.Pods[i]
		disk, known := disks[pod.Name]
		if !known {
			continue
		}
		// An ephemeral node sees its host's disk, whose size says nothing of the node's.
		if limit := datalimit.OfPod(pod); limit != 0 {
			disk.Total = min(disk.Total, int64(limit))
		}
		data, total = data+disk.Shards, total+disk.Total
		set, size := pod.Labels[names.NodeSetLabel], wholeMebibytes(disk.Total)
		if facts.DiskSizes == nil {
			facts.DiskSizes = map[string]resource.Quantity{}
		}
		if smallest, seen := facts.DiskSizes[set]; !seen || size.Cmp(smallest) < 0 {
			facts.DiskSizes[set] = size
		}
	}
	facts.DataSize = roundedDataSize(observed, data, total)
}

func roundedDataSize(observed *input.Observation, data, total int64) resource.Quantity {
	unit := total / sizeSteps
	if slices.ContainsFunc(observed.Pods, func(pod corev1.Pod) bool { return datalimit.Ephemeral(&pod) }) {
		// Their limit can be lowered to any size, so admission needs the data's own scale.
		unit = min(unit, data/ephemeralSizeSteps)
	}
	unit = max(unit, mebibyte)
	// Merges make the size swing, and a value that followed it across a step would be written each time.
	if published := observed.Cluster.Status.Facts; published != nil {
		if off := data - published.DataSize.Value(); -unit/2 < off && off < unit {
			return published.DataSize.DeepCopy()
		}
	}
	return wholeMebibytes(data / unit * unit)
}

func wholeMebibytes(bytes int64) resource.Quantity {
	return *resource.NewQuantity(bytes/mebibyte*mebibyte, resource.BinarySI)
}
