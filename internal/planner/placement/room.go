package placement

import "github.com/shardwarden/shardwarden/pkg/engine"

// Spreading starts with room to spare, and ends at the engine's low watermark. The gap keeps it from flapping.
const (
	startSpreadingBelow = 0.7
	stopSpreadingAt     = 0.85
)

// RoomToSpread reports whether the disks allow for spreading copies over hosts. That can give each host an equal share,
// however few pods it has, and forbids the engine to move a shard off a disk that fills. settled means that every data
// node is there.
func RoomToSpread(c *cluster, settled bool) bool {
	inventory := c.Inventory()
	if inventory == nil {
		return c.HostAware()
	}
	hosts, data, fullest := map[string]engine.Disk{}, int64(0), 0.0
	for _, n := range c.Nodes() {
		if disk := inventory.Disks[n.Name()]; n.Live() && disk.Total > 0 {
			sum := hosts[n.Pod().Spec.NodeName]
			hosts[n.Pod().Spec.NodeName] = engine.Disk{Other: sum.Other + disk.Other, Total: sum.Total + disk.Total}
			data += disk.Shards
			fullest = max(fullest, float64(disk.Used())/float64(disk.Total))
		}
	}
	for _, disks := range hosts {
		if disks.Shards = data / int64(len(hosts)); settled {
			fullest = max(fullest, float64(disks.Used())/float64(disks.Total))
		}
	}
	return fullest < startSpreadingBelow || c.HostAware() && fullest < stopSpreadingAt
}
