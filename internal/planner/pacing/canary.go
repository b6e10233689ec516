package pacing

import (
	"cmp"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/step"
)

// WithinCanary keeps the change from every node but the canaries.
func WithinCanary(c *cluster, n *node) decision.Verdict {
	limit := c.Spec().Rollout.PauseAfter
	if limit == nil || !behind(n) || n.Canary() || reverts(c, n.Set()) || exempt(c, n) && mayPassCanary(c, n) {
		return decision.Open()
	}
	return decision.Queue("spec.rollout.pauseAfter is %d, so %s keeps its earlier spec; raise or remove it to go on",
		*limit, n.Name())
}

// UrgentPastCanary is a wait if a restart that cannot be put off would give a node the change that the canary holds
// back. Only the user may choose that.
func UrgentPastCanary(c *cluster, n *node) *step.Wait {
	if !passesCanary(n) || urgentNeed(c, n) == "" {
		return nil
	}
	return step.Stalled(reason.PauseAfter, "%s has to restart %s, and would come back with the change that "+
		"spec.rollout.pauseAfter holds back; remove that, or revert the change", n.Name(), urgentNeed(c, n))
}

func passesCanary(n *node) bool { return HeldByCanary(n) && n.TakesChange() }

// HeldByCanary reports whether the node waits for a person to release the change.
func HeldByCanary(n *node) bool {
	return n.HeldBack() != nil && n.HeldBack().Reason == reason.PauseAfter
}

// NoChangeHeld keeps a cluster from hibernating in a canary: without StatefulSets, nothing pins a node to its revision.
func NoChangeHeld(c *cluster, _ *node) decision.Verdict {
	n := c.Nodes().First(func(n *node) bool { return n.InSpec() && behind(n) && !reverts(c, n.Set()) })
	if n == nil || c.Spec().Rollout.PauseAfter == nil {
		return decision.Open()
	}
	return decision.Stall("the cluster does not hibernate, since %s would wake with a change that "+
		"spec.rollout.pauseAfter holds back; remove that, revert the change, or add %s to the annotation %s",
		n.Name(), reason.PauseAfter, v1.SkipGateAnnotation)
}

// mayPassCanary is for a node that is badly off. One that no edit has reached yet may only have been evicted to a bad
// place, so it gets time. An upgrade, from which there is no way back, it gets only if it is too old to join.
func mayPassCanary(c *cluster, n *node) bool {
	if !c.Formed() || n.Pod() == nil {
		return !c.Formed()
	}
	from := c.Observed().Record.RolloutFrom[n.Set().Name()]
	reached := from != "" && from != n.RevisionID()
	tooOld := c.Engine() != nil && n.Version().Before(c.Engine().LowestVersion())
	upgrades := n.Version().Before(n.Set().Next().Version())
	return reached || tooOld || !upgrades && c.Since(n.Pod().CreationTimestamp.Time) > model.StallGrace
}

// Canaries picks the nodes that are yet to take the change before the rollout holds.
func Canaries(c *cluster) decision.Nodes {
	limit := c.Spec().Rollout.PauseAfter
	if limit == nil {
		return nil
	}
	from := RolloutFrom(c)
	changed := c.Nodes().Count(func(n *node) bool {
		set := n.Set()
		return n.InSpec() && n.InStatefulSet() && from[set.Name()] != "" && !reverts(c, set) && !behind(n)
	})
	candidates := c.Nodes().All(func(n *node) bool {
		return n.InSpec() && behind(n) && !n.Lost() && !reverts(c, n.Set())
	})
	// The canary of an edit that has been overtaken is the canary of the next one too: at once if it has failed, and
	// otherwise as far as the order of an upgrade allows.
	untouched := func(n *node) bool { return n.Pod() == nil || n.RevisionID() == from[n.Set().Name()] }
	slices.SortStableFunc(candidates, func(a, b *node) int {
		return cmp.Or(
			list.FalseFirst(untouched(a) || a.Available(), untouched(b) || b.Available()),
			list.FalseFirst(a.Set().Hold() != nil, b.Set().Hold() != nil),
			a.Stage()-b.Stage(),
			list.FalseFirst(untouched(a), untouched(b)),
			list.FalseFirst(a.Ephemeral(), b.Ephemeral()),
			b.Ordinal()-a.Ordinal(),
		)
	})
	return candidates[:max(0, min(len(candidates), int(*limit)-changed))]
}

// behind reports whether the node has another revision than the spec's or, between two pods, is going to.
func behind(n *node) bool {
	if n.Pod() != nil && !n.Terminating() {
		return n.Outdated()
	}
	set := n.Set()
	return n.InStatefulSet() && (n.BelowPartition() ||
		set.Target().Exists() && set.Current().Exists() && set.Current().ID() != set.Target().ID())
}

// reverts reports whether the spec has taken the change back. Nothing holds the way back up.
func reverts(c *cluster, set *decision.NodeSet) bool {
	return set.Target().Exists() && c.Observed().Record.RolloutFrom[set.Name()] == set.Target().ID()
}

// RolloutFrom is for the record. Pods cannot tell a node set that has finished a change from one that it never
// concerned, nor a change from its revert.
func RolloutFrom(c *cluster) map[string]string {
	if c.Spec().Rollout.PauseAfter == nil || !c.Nodes().Any(func(n *node) bool { return n.InSpec() && behind(n) }) {
		return nil
	}
	from := step.With(nil, c.Observed().Record.RolloutFrom)
	for _, n := range c.Nodes() {
		if set := n.Set().Name(); from[set] == "" && n.InSpec() && n.Outdated() {
			from[set] = n.RevisionID()
		}
	}
	return from
}
