package routing

import (
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// ensureShutdowns makes our records in the shutdown API match this pass's decisions. It never touches another's.
func (w *writer) ensureShutdowns() {
	lacking := w.c.Nodes().All(lacksShutdown)
	for _, shutdown := range w.c.Engine().Shutdowns {
		if !model.OurShutdown(&shutdown) {
			continue
		}
		replaced := lacking.Any(func(n *node) bool { return n.Member().ID == shutdown.NodeID })
		if !replaced && !stillServes(w.c, &shutdown) {
			w.Add(step.Confirmed(step.DeleteShutdown{NodeID: shutdown.NodeID}))
		}
		w.Block(step.Waiting(reason.CleaningUp, "the shutdown record of node %.40s is being deleted", shutdown.NodeID))
	}
	// New records come last, so that a drain begins only after the one that gives way to it has ended.
	for _, n := range lacking {
		shutdown := engine.Shutdown{NodeID: n.Member().ID, Type: n.NeedsShutdown(), Reason: n.ShutdownReason()}
		put := step.Confirmed(step.PutShutdown{Record: shutdown, Delay: maxAbsence})
		if n.Draining() {
			w.Announce(put, "Draining", "Moving shards off %s", n.Name())
		} else {
			w.Add(put)
		}
	}
}

func lacksShutdown(n *node) bool {
	if n.NeedsShutdown() == "" || n.HasShutdown(n.NeedsShutdown()) {
		return false
	}
	// A restart never overwrites a removal: one that the spec has taken back is deleted first.
	present := n.Shutdown()
	return present == nil || present.Type == engine.Restart || n.NeedsShutdown() == engine.Remove
}

func stillServes(c *cluster, shutdown *engine.Shutdown) bool {
	name, uid := model.ShutdownPod(shutdown)
	n := c.Nodes().First(func(n *node) bool { return n.Name() == name })
	switch {
	case n == nil:
		return false
	case n.Pod() != nil && n.Pod().UID == uid:
		needed := n.Member() != nil && n.NeedsShutdown() == shutdown.Type && n.Member().ID == shutdown.NodeID
		// A drained node stays excluded until it has really gone.
		return needed || n.Departing() || n.ContinuesDrain() && shutdown.Type == engine.Remove
	case shutdown.Type == engine.Remove:
		return n.Replacing() && n.ContinuesDrain() && n.Member().ID == shutdown.NodeID
	}
	// The replicas of a restarted node wait for it, unless its new pod is in trouble.
	return shutdown.Type == engine.Restart && n.InSpec() && n.Member() == nil && podstate.TroubleOf(n.Pod()) == nil
}
