package backup

import (
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// SnapshotTaken holds back all that could start a node of the new version, and the drains that need such a node.
func SnapshotTaken(c *cluster, _ *node) decision.Verdict {
	if !c.MayHoldData() || snapshotsOf(c.Spec()).BeforeUpgrade == nil {
		return decision.Open()
	}
	o := observedBy(c)
	if !o.awaitsUpgradeSnapshot() {
		return decision.Open()
	}
	wait := o.upgradeSnapshotWait(c)
	if wait == nil {
		return decision.Open()
	}
	message := fmt.Sprintf("the upgrade to %s waits for a snapshot: %s", c.Release().Version(), wait.Message)
	if wait.Stalled || lacksNode(c) {
		message += "; or set spec.version back; or, to upgrade with no way back, remove spec.snapshots.beforeUpgrade"
	}
	return decision.On(&step.Wait{Message: message, Stalled: wait.Stalled})
}

// lacksNode may be circular: the node that a snapshot lacks can be one that only the new version would fix.
func lacksNode(c *cluster) bool { return c.Engine() == nil || c.Shards().LostPrimary() != nil }

func heldBySnapshot(wait *step.Wait) bool { return wait != nil && wait.Reason == reason.SnapshotTaken }

// ExplainedWait adds the snapshot to a node's wait, if that keeps a broken pod on its old template. The pod's
// own trouble would only ask for the edit that the user has already made.
func ExplainedWait(c *cluster, n *node, own *step.Wait) *step.Wait {
	hold := n.Set().Hold()
	if !heldBySnapshot(hold) || !own.Stalled || !n.NotInCluster() || heldBySnapshot(own) {
		return own
	}
	wait := step.Waiting(reason.SnapshotTaken, "%s; meanwhile %s", hold.Message, own.Message)
	return step.StalledIf(hold.Stalled || lacksNode(c), wait)
}

// NoSnapshotRunning keeps a snapshot from ending as PARTIAL. A long one is no fault, so this never stalls.
// It comes as late as it can: with the preparations made, even a short gap between two snapshots is enough.
func NoSnapshotRunning(c *cluster, n *node) decision.Verdict {
	for _, running := range c.Engine().Snapshots {
		// Ours are left to SnapshotTaken, which holds everything back until the user gives the snapshot up.
		if !isUpgradeSnapshot(c.Stored(), running) {
			return decision.Wait("snapshot %.300s is running, and stopping %s could leave it incomplete; to go on "+
				"regardless, set the annotation %s to %s", running, n.Name(), v1.SkipGateAnnotation, reason.SnapshotRunning)
		}
	}
	return decision.Open()
}

// PinsShards explains a drain in which nothing moves: the engine moves no shard that it is copying.
func PinsShards(c *cluster, n *node) *step.Wait {
	if len(c.Engine().Snapshots) == 0 {
		return nil
	}
	return step.Waiting(reason.SnapshotRunning, "%s is being drained, and its shards may not move until snapshot "+
		"%.300s has ended or is deleted", n.Name(), c.Engine().Snapshots[0])
}
