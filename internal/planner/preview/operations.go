package preview

import (
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
)

func hibernationLines(c *cluster, restarts decision.Nodes) []string {
	before := c.Observed().Record.LastGoodSpec
	switch asleep := before != nil && before.Hibernate; {
	case !c.Spec().Hibernate && asleep:
		return []string{"wakes the cluster: all nodes start on their volumes"}
	case !c.Spec().Hibernate:
		return nil
	case asleep || before == nil:
		return []string{"nothing starts until spec.hibernate is false"}
	}
	return append(about("first restarts %s", restarts), "stops every node, the masters last; volumes and credentials stay")
}

// pacingLines says how spec.rollout changes the restarts that are to come.
func pacingLines(c *cluster, restarts decision.Nodes) (lines []string) {
	rollout := c.Spec().Rollout
	heldBy := func(gate string) decision.Nodes {
		return restarts.All(func(n *node) bool { return n.HeldBack() != nil && n.HeldBack().Reason == gate })
	}
	lines = about("holds %s back until spec.rollout.pauseAfter is raised or removed", heldBy(reason.PauseAfter))
	if len(heldBy(reason.MaintenanceWindow)) > 0 {
		lines = append(lines, "restarts wait for the maintenance window at "+c.NextWindow().UTC().Format(time.RFC3339))
	}
	if !restarts.Any(func(n *node) bool { return n.Roles().Data() && !n.Ephemeral() }) {
		return lines
	}
	if rollout.ByZone && rollout.PauseAfter == nil {
		lines = append(lines, "each zone's data nodes restart together, as far as every shard keeps a copy elsewhere")
	}
	if rollout.MoveSoleCopies {
		lines = append(lines, "before each restart, moves the shards that have no replica to other nodes")
	}
	return lines
}

func recoveryLines(before, after *v1.SearchClusterSpec) (lines []string) {
	say := func(was, is bool, on, off string) {
		if is && !was {
			lines = append(lines, on)
		} else if was && !is {
			lines = append(lines, off)
		}
	}
	delay := after.Recovery.Delay().String()
	sameDelay := before.Recovery.Delay() == after.Recovery.Delay()
	replaces, restarts := after.Recovery.ReplacesLostNodes(), after.Recovery.RestartsHungNodes()
	say(before.Recovery.ReplacesLostNodes() && (sameDelay || !replaces), replaces,
		"from now on, a node is replaced "+delay+" after the host with its volume is gone",
		"from now on, a node whose volume went with its host waits for kubectl shardwarden replace")
	say(before.Recovery.RestartsHungNodes() && (sameDelay || !restarts), restarts,
		"from now on, a node is restarted once it has not answered for "+delay,
		"from now on, a node that does not answer is not restarted")
	say(before.PodDisruptionBudget.IsEnabled(), after.PodDisruptionBudget.IsEnabled(),
		"creates the PodDisruptionBudgets", "deletes the PodDisruptionBudgets, so evictions wait for nothing")
	return lines
}
