package status

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/shardtable"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// deciderAdvice is the way out for the allocation deciders that users meet most.
var deciderAdvice = map[string]string{
	engine.SameShardDecider: "add a data node, or lower the index's number_of_replicas",
	engine.DiskDecider:      "grow the volumes, add a data node, or delete data",
	"enable":                "reset cluster.routing.allocation.enable, or the index's own setting",
	"filter":                "check the allocation filters of the index and the cluster",
	engine.AwarenessDecider: "add a data node where the awareness attribute lacks one",
	"shards_limit":          "raise total_shards_per_node, or add a data node",
	"data_tier":             "add a node of the index's tier",
	engine.MaxRetryDecider: "it is retried a few times; after that, fix what made it fail and " +
		"POST _cluster/reroute?retry_failed",
}

func refusedBy(decider string) string {
	advice := cmp.Or(deciderAdvice[decider], "GET _cluster/allocation/explain says more")
	return fmt.Sprintf("the allocation decider %.64s says no; %s", decider, advice)
}

func redWait(c *cluster, ask *input.Questions) *step.Wait {
	shard := c.Shards().LostPrimary()
	if shard == nil {
		return step.Waiting(reason.ClusterRed, "the cluster is red")
	}
	cause := lostPrimaryCause(c, ask)
	if cause == "" {
		return step.Waiting(reason.PrimariesStarting, "the primary of shard %s is starting", shard.ShardID)
	}
	return step.Waiting(reason.ClusterRed, "shard %s has no active primary%s", shard.ShardID, cause)
}

// lostPrimaryCause is the end of a message. It is empty while the primary is on its way.
func lostPrimaryCause(c *cluster, ask *input.Questions) string {
	shard := c.Shards().LostPrimary()
	if shard == nil || !shardtable.HasUnassignedPrimary(shard) {
		return ""
	}
	ref, answers := engine.CopyRef{ShardID: shard.ShardID, Primary: true}, c.Answers()
	outlook, decider := c.Explain(ask, ref)
	switch explanation := answers.Copies[ref]; {
	case answers.Unexplained[ref] != "":
		return ", and the engine does not say why: " + answers.Unexplained[ref]
	case explanation.NoValidCopy:
		return ": no node in the cluster has a valid copy; bring back the node that had it, or restore or delete the index"
	case outlook == engine.Soon:
		return ""
	case len(explanation.Refusals) == 0:
		return ": no data node could take it"
	}
	return ": " + refusedBy(decider)
}

// unexplainedWait is for a gate that stays closed for want of an explanation, whose own wait would promise progress.
func unexplainedWait(c *cluster, n *node, wait *step.Wait) *step.Wait {
	nodeID := ""
	switch {
	case wait.Stalled || step.IsQueued(wait):
		return nil
	case (wait.Reason == reason.Drained || wait.Reason == reason.SoleCopiesMoved) && n.Member() != nil:
		nodeID = n.Member().ID
	case wait.Reason != reason.ShardsRecovered && wait.Reason != reason.LastCopy:
		return nil
	}
	var failures []string
	for ref, failure := range c.Answers().Unexplained {
		if ref.NodeID == nodeID && (nodeID != "" || !ref.Primary) {
			failures = append(failures, fmt.Sprintf("shard %s can go: %s", ref.ShardID, failure))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return step.Stalled("ExplanationFailed", "gate %s holds %s, since the engine does not say where a copy of %s",
		wait.Reason, n.Name(), slices.Min(failures))
}

// replicaNotices names a replica that the engine will not place by itself. It asks about one shard at a time,
// so a cluster that stays yellow costs one explanation a pass.
func replicaNotices(c *cluster, ask *input.Questions, pending pendingList) []v1.Notice {
	if c.Engine() == nil || c.AllocationLimited() || len(pending) > 0 {
		return nil // our own work, or a node that is away, may be the cause
	}
	answers := c.Answers()
	for _, shard := range c.Shards().Incomplete() {
		if !shardtable.HasUnassignedReplica(shard) {
			continue
		}
		outlook, decider := c.ReplicaOutlook(ask, shard)
		ref := engine.CopyRef{ShardID: c.Shards().Representative(shard).ShardID}
		_, answered := answers.Copies[ref]
		var cause string
		switch {
		case outlook != engine.Soon:
			cause = ": " + refusedBy(decider)
		case answers.Unexplained[ref] != "":
			cause = ", and the engine does not say why: " + answers.Unexplained[ref]
		case answered:
			continue
		default:
			return nil
		}
		return notice("ReplicasUnassigned", "a replica of shard %s has no place%s", shard.ShardID, cause)
	}
	return nil
}
