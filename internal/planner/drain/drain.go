// Package drain has the gates that empty a node of its shards and its tasks, and that see to room for them.
package drain

import (
	"cmp"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// maxDrainQuestions bounds the search for the shard that holds a drain up.
const maxDrainQuestions = 10

// Finished starts a drain, and opens only on fresh proof that the node is present, excluded from
// allocation, and empty.
func Finished(c *cluster, n *node) decision.Verdict {
	if n.Member() == nil {
		absent := diagnose.JoinVerdict(c, n)
		const proof = " has to be in the cluster to prove that it holds no shard: "
		absent.Wait = step.Named("", step.Extend(n.Name()+proof, absent.Wait, ""))
		return absent
	}
	if !n.Roles().Data() && len(n.Shards()) == 0 {
		return decision.Open()
	}
	if wait := cmp.Or(n.ClosedIndex(), shutdownsUnknown(c)); wait != nil {
		return decision.On(wait)
	}
	needs := decision.Needs{Drain: true}
	if n.DrainsByShutdown() {
		needs.Shutdown = engine.Remove
	} else if filter := c.RivalFilter(); filter != "" {
		return decision.Stall("draining %s would cancel your setting %s on this engine; reset that setting", n.Name(), filter)
	}
	return isEmpty(c, n).Needing(needs)
}

func isEmpty(c *cluster, n *node) decision.Verdict {
	switch lost := c.Shards().LostData(); {
	case !n.ExcludedFromAllocation():
		return beingExcluded(n)
	case len(n.Shards()) > 0:
		return drainProgress(c, n, n.Shards())
	case lost != nil:
		return decision.Wait("shard %s has no active primary, and its data may be on %s", lost.ShardID, n.Name())
	}
	return decision.Open()
}

func beingExcluded(n *node) decision.Verdict {
	return decision.Wait("%s is being excluded from allocation", n.Name())
}

// ExcludedFromAllocation covers a pod that starts and joins while it is being removed: the engine would
// move shards onto it just before it stops.
func ExcludedFromAllocation(c *cluster, n *node) decision.Verdict {
	needs := decision.Needs{AllocationExclusion: true}
	switch {
	case !n.Roles().Data() || !c.MayHoldData():
		return decision.Open()
	case c.Engine() == nil && n.CouldStart():
		return decision.On(c.Unreachable())
	case c.Engine() == nil || c.RivalFilter() != "":
		return decision.Open()
	case !n.ExcludedFromAllocation():
		return beingExcluded(n).Needing(needs)
	}
	return decision.Open().Needing(needs)
}

// EphemeralDrained treats a restart that loses the node's data as the removal that it is.
func EphemeralDrained(c *cluster, n *node) decision.Verdict {
	if !n.RestartsEmpty() {
		return decision.Open()
	}
	if diagnose.LostVolume(n) != "" && n.Roles().Data() && len(n.Shards()) > 0 && c.Shards().Places() == 1 {
		return decision.On(step.Stalled(reason.VolumeDeleted,
			"%s is the only data node, and %s", n.Name(), diagnose.LostVolume(n)))
	}
	first := c.Busy().First(func(other *node) bool { return other.Draining() && GoesBefore(other, n) })
	if first != nil {
		return decision.Queue("%s is drained first", first.Name())
	}
	return Finished(c, n)
}

// GoesBefore reports whether the drain for a restart has to wait for another. Two drains can each take the
// room that the other needs, but a leaving node's shards may need this node upgraded.
func GoesBefore(other, n *node) bool {
	return other != n && n.Roles().Data() && (other.InSpec() || !awaitsUpgrade(n))
}

func drainProgress(c *cluster, n *node, held []*engine.Shard) decision.Verdict {
	var resting []engine.CopyRef
	for _, shard := range held {
		for _, shardCopy := range shard.Copies {
			if shardCopy.NodeID == n.Member().ID && shardCopy.State == engine.Started {
				resting = append(resting, engine.CopyRef{
					ShardID: shard.ShardID, Primary: shardCopy.Primary, NodeID: shardCopy.NodeID,
				})
			}
		}
	}
	progress := step.Waiting("", "%s is being drained; shards left: %d, among them %s", n.Name(), len(held),
		held[0].ShardID)
	if len(resting) < len(held) {
		return decision.On(progress)
	}
	progress = cmp.Or(backup.PinsShards(c, n), progress)
	var ask input.Questions
	for _, ref := range resting[:min(len(resting), maxDrainQuestions)] {
		switch outlook, decider := c.Explain(&ask, ref); {
		case outlook == engine.Soon || progress.Stalled:
		case decider == engine.MaxRetryDecider:
			progress = allocation.FailedTooOften(c, ref.ShardID)
		default:
			progress = cannotLeave(c, n, ref.ShardID, outlook, decider)
		}
	}
	return decision.On(progress).Asking(ask)
}

func cannotLeave(c *cluster, n *node, shard engine.ShardID, outlook engine.Outlook, decider string) *step.Wait {
	// Other work of ours may yet make room: a node that is away or, unless this one is next, one to be upgraded.
	upgradeMakesRoom := outlook == engine.OnNewerNode && !n.InSpec() && c.Nodes().Any(func(other *node) bool {
		return awaitsUpgrade(other) && !MovesSoleCopies(c, other) // which would wait for this drain
	})
	stuck, waiting := c.DataNodeAway() == nil && !upgradeMakesRoom, step.Waiting
	if outlook == engine.OnNewerNode && !stuck {
		waiting = step.Queued // what holds that upgrade up says more
	}
	wait := waiting("", "shard %s cannot leave %s: the allocation decider %s says no", shard, n.Name(), decider)
	return step.StalledIf(stuck, step.Advise(wait, wayOutOfDrain(c, n, outlook, decider)))
}

func wayOutOfDrain(c *cluster, n *node, outlook engine.Outlook, decider string) string {
	room, giveUp := "make room for it", "revert the edit"
	if n.Replacing() {
		giveUp = "remove the annotation " + v1.ReplaceAnnotation
	} else if MovesSoleCopies(c, n) {
		giveUp = "accept its downtime by turning spec.rollout.moveSoleCopies off"
	}
	if outlook == engine.OnNewerNode {
		return "it needs one more data node on the new version"
	} else if decider == engine.SameShardDecider {
		// Before Elasticsearch 7.6, replicas that expand by themselves also expand onto a node that is being drained.
		room = "lower the index's number_of_replicas or auto_expand_replicas"
	}
	return room + ", or " + giveUp
}

func awaitsUpgrade(n *node) bool {
	return n.InSpec() && n.Pod() != nil && n.Set().Hold() == nil && n.Roles().Data() && n.BehindSpec()
}
