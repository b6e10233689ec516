package pacing

import (
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// InWindow lets a restart begin only in a maintenance window.
func InWindow(c *cluster, n *node) decision.Verdict {
	if windowOpen(c) || exempt(c, n) {
		return decision.Open()
	}
	return awaitWindow(c)
}

// TemplateInWindow keeps the whole change for the window, and with it the snapshot before an upgrade.
func TemplateInWindow(c *cluster, n *node) decision.Verdict {
	set := n.Set()
	// A change that is taken back must not stay in the template, where an evicted pod would find it.
	takenBack := set.Nodes().Any(func(other *node) bool { return other.Pod() != nil && !other.Outdated() })
	// A leaving pod needs a cure only to join, so that it can be drained, and not if it has joined as it is.
	needsCure := func(other *node) bool {
		return exempt(c, other) && (other.InSpec() || other.Member() == nil && !podstate.ReadySinceStart(other.Pod()))
	}
	// Pods that wake start anyway, and some edits are admitted only while none runs.
	wakes := c.Observed().Record.Hibernated && set.StatefulSet() == nil && set.Current().Version() == set.Next().Version()
	if windowOpen(c) || takenBack || wakes || set.Nodes().Any(needsCure) {
		return decision.Open()
	}
	return awaitWindow(c)
}

func windowOpen(c *cluster) bool {
	return len(c.Spec().Rollout.Windows) == 0 || !c.NextWindow().IsZero() && !c.NextWindow().After(c.Now())
}

func awaitWindow(c *cluster) decision.Verdict {
	if c.NextWindow().IsZero() {
		return decision.Stall("none of spec.rollout.windows opens within five years; correct or remove them")
	}
	return decision.Queue("restarts wait for the maintenance window that opens at %s; to begin now, set the "+
		"annotation %s to %s", c.NextWindow().UTC().Format(time.RFC3339), v1.SkipGateAnnotation, reason.MaintenanceWindow)
}
