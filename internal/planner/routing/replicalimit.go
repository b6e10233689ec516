package routing

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	// maxAbsence is how long a restarted node is waited for before its replicas are rebuilt elsewhere.
	maxAbsence = 10 * time.Minute
	// maxEviction is the same for one that somebody else has stopped, which is less sure to come back.
	maxEviction = 5 * time.Minute
)

// ensureReplicaLimit stops the engine from rebuilding a restarting node's replicas elsewhere, where no shutdown
// record does. The limit is set only once the node has left, inside the engine's own one-minute delay. Set any
// earlier, it could leave a new index with its only copy on the node that is stopping.
func (w *writer) ensureReplicaLimit() {
	const key = engine.AllocationSetting
	limited := w.c.AllocationLimited()
	if usersAllocation(w.c) {
		// Ours hides theirs, so it goes before anything else is done.
		w.releaseSetting(key, limited, step.Required)
		return
	}
	returning := w.c.Busy().All(func(n *node) bool { return n.InSpec() && n.Roles().Data() && !n.RestartsEmpty() })
	w.recordAbsence(returning)
	change, recorded := w.Settings[key]
	patience := maxAbsence
	if change.Evicted {
		patience = maxEviction
	}
	awaited := recorded && w.c.Since(change.Since.Time) < patience
	switch {
	case awaited && returning.Any(func(n *node) bool { return expectedBack(w.c, n, change) }):
		if !limited {
			w.Add(step.Upkeep(step.SetSetting{Key: key, Value: new(engine.OnlyPrimaries)}))
		}
	case awaited && !limited && returning.Any(func(n *node) bool { return n.Departing() && !n.Lost() }):
	default:
		w.releaseSetting(key, limited, step.Confirmed)
	}
}

// recordAbsence starts the wait when we stop a node, when the cluster wakes, or when a node has been evicted.
func (w *writer) recordAbsence(returning decision.Nodes) {
	const key = engine.AllocationSetting
	c := w.c
	_, recorded := w.Settings[key]
	stopped := returning.Any(func(n *node) bool { return n.Stopping() && len(n.Shards()) > 0 && n.Shutdown() == nil })
	switch {
	case stopped || c.Observed().Record.Hibernated:
		w.recordSetting(key)
	case !recorded && returning.Any(func(n *node) bool { return evicted(c, n) }) && anyReplicaDelayed(c):
		w.Settings[key] = record.SettingChange{Since: metav1.NewTime(c.Now()), Evicted: true}
	}
}

// evicted reports whether the node is between two pods, and nothing else makes its replicas wait.
func evicted(c *cluster, n *node) bool {
	announced := slices.ContainsFunc(c.Engine().Shutdowns, func(shutdown engine.Shutdown) bool {
		name, _ := model.ShutdownPod(&shutdown)
		return name == n.Name()
	})
	if n.Member() != nil || n.Newcomer() || n.Lost() || announced {
		return false
	}
	// A crash leaves the pod as it is, and the kubelet starts the engine again within the engine's own delay.
	return n.Pod() == nil || n.Terminating() ||
		c.Since(n.Pod().CreationTimestamp.Time) < maxEviction && !podstate.ReadySinceStart(n.Pod())
}

// anyReplicaDelayed means that a node has only just left, and that nothing is being rebuilt yet.
func anyReplicaDelayed(c *cluster) bool {
	return slices.ContainsFunc(c.Shards().Incomplete(), func(shard *engine.Shard) bool {
		return slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.Delayed })
	})
}

func expectedBack(c *cluster, n *node, change record.SettingChange) bool {
	if n.Member() != nil || n.Newcomer() || n.PVCAction() == decision.DiscardPVC {
		return false
	}
	trouble := podstate.TroubleOf(n.Pod())
	// Maintenance keeps a pod from the only host that has its volume, and reboots that host.
	underMaintenance := change.Evicted && trouble != nil && trouble.Reason == podstate.Unschedulable &&
		n.Site().State != input.HostGone && c.Since(n.Pod().CreationTimestamp.Time) < maxEviction
	return underMaintenance || trouble == nil && !n.Lost()
}

// usersAllocation reports whether the user has a say on allocation, which ours would hide.
func usersAllocation(c *cluster) bool {
	const key = engine.AllocationSetting
	_, transient := c.Engine().Transient[key]
	_, persistent := c.Engine().Persistent[key]
	return persistent || transient && !c.AllocationLimited() ||
		slices.ContainsFunc(c.Sets(), func(set *decision.NodeSet) bool { return set.Setting(key) != nil })
}
