package drain

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// shutdownsUnknown keeps us from overwriting a record that we cannot see.
func shutdownsUnknown(c *cluster) *step.Wait {
	if !c.UsesShutdown() || c.Engine().ShutdownsProblem == "" {
		return nil
	}
	return step.StalledIf(c.Engine().ShutdownsRefused, step.Waiting(reason.NodeShutdown, "the records of the shutdown "+
		"API cannot be read: %s; to do without it, set spec.orchestration.nodeShutdown to false",
		c.Engine().ShutdownsProblem))
}

// ShutdownComplete announces the stop, and opens once the node has handed over its tasks. It is the last
// gate, since a record keeps work off the node. The engine calls a removal complete even if shards
// with a copy elsewhere remain, so this never stands in for the proof that the node is empty.
func ShutdownComplete(c *cluster, n *node) decision.Verdict {
	if !c.UsesShutdown() || n.Member() == nil {
		return decision.Open()
	}
	if wait := shutdownsUnknown(c); wait != nil {
		return decision.On(wait)
	}
	shutdown := n.Shutdown()
	if shutdown != nil && !model.OurShutdown(shutdown) {
		return decision.Open()
	}
	needs := decision.Needs{Shutdown: engine.Restart}
	if !n.InSpec() || n.RestartsEmpty() {
		needs.Shutdown = engine.Remove
	}
	switch {
	case !n.HasShutdown(needs.Shutdown):
		return decision.Wait("the engine is being told that %s will stop", n.Name()).Needing(needs)
	case !shutdown.Complete:
		return decision.Wait("%s is handing its tasks to other nodes (GET _nodes/%s/shutdown); if that never ends, set "+
			"the annotation %s to %s/%s", n.Name(), shutdown.NodeID, v1.SkipGateAnnotation, reason.NodeShutdown, n.Name()).
			StalledIf(shutdown.Stalled).Needing(needs)
	}
	return decision.Open().Needing(needs)
}
