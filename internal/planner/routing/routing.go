// Package routing turns decisions into writes of allocation settings, shutdown records and desired nodes.
package routing

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// Result is what Plan comes to.
type Result struct {
	*step.Output
	// The rest is for the cluster's record.
	Settings         map[string]record.SettingChange
	Retries          record.Retries
	HostAwarenessOff string
}

// writer collects a Result.
type writer struct {
	c *cluster
	Result
}

// Plan makes the engine's routing follow what has been decided.
func Plan(c *cluster, ask *input.Questions) Result {
	stored := c.Record()
	w := &writer{c, Result{
		step.NewOutput(decision.ForRouting), stored.Settings, stored.AllocationRetries, stored.HostAwarenessOff,
	}}
	if c.OurEngineAnswers() {
		w.ensureShutdowns()
		w.ensureDesiredNodes()
		w.ensureAllocationFilter()
		w.ensureReplicaLimit()
		w.ensureHostAwareness()
		w.retryFailedAllocations(ask)
	}
	return w.Result
}

// WithoutBlockedWrites leaves out what a read-only cluster would refuse. A failed write would keep even a broken
// pod from being replaced.
func WithoutBlockedWrites(c *cluster, all *step.Output) *step.Output {
	if c.Engine() == nil || c.ReadOnly() == nil {
		return all
	}
	rest, blocked := all.Without(func(s step.Step) bool { return slices.ContainsFunc(s.Actions, changesClusterState) })
	out := step.NewOutput(decision.ForReadOnly)
	if slices.ContainsFunc(blocked, func(s step.Step) bool { return s.FailureReason == "" }) {
		out.Block(c.ReadOnly())
	}
	return step.Merge(rest, out)
}

// changesClusterState leaves out snapshots, which can be taken under a block.
func changesClusterState(action step.Action) bool {
	switch action := action.(type) {
	case step.BackupWrite:
		return action.Verb == step.PutRepository || action.Verb == step.DeleteRepository
	case step.SetSetting, step.SetClusterSettings, step.ExcludeVoter, step.ClearVotingExclusions,
		step.PutShutdown, step.DeleteShutdown, step.PutDesiredNodes, step.DeleteDesiredNodes:
		return true
	}
	return false
}
