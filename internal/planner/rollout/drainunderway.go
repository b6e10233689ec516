package rollout

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/drain"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// roomGates are checked for as long as a drain goes on.
var roomGates = []gate{overridable(reason.DataFits, drain.PeersHaveRoom)}

// continueDrains keeps the exclusion of a drain that a closed gate has interrupted. Withdrawing it for a brief
// hold would move the shards back, and the drain would start over. The gates still say when it may begin and stop.
func (d *decider) continueDrains() {
	if d.c.Engine() == nil {
		return
	}
	for _, n := range d.c.Nodes() {
		if !n.Draining() && drainUnderWay(d.c, n) && d.drainKeepsGoing(n) && !drainGivesWay(d.c, n) {
			d.decided.ContinueDrain(n)
		}
	}
}

// drainGivesWay reports whether a drain that cannot finish now yields to work that can, which may need the node's room.
func drainGivesWay(c *cluster, n *node) bool {
	rivals := c.Nodes().All(func(other *node) bool {
		working := (movesShards(other) || other.ContinuesDrain() && other.Roles().Data()) && !other.NotInCluster()
		return working && other != n && n.Roles().Data() && (!n.InSpec() || drain.GoesBefore(other, n))
	})
	if n.InSpec() && rivals.Any(func(other *node) bool { return other.Draining() || other.ContinuesDrain() }) {
		return true
	}
	return !movesShards(n) && len(rivals) >= c.MaxUnavailable()
}

// movesShards reports whether this pass drains a node, or readies a data node for its restart.
func movesShards(n *node) bool {
	return n.Draining() || n.Roles().Data() && n.Reserved() && (n.Wait() == nil || n.Wait().Reason != reason.DataFits)
}

// displacedDrainEnded holds the last copy of a shard while the drain that gives way to its restart is taken back.
// The replica then has a place on that node.
func displacedDrainEnded(c *cluster, n *node) verdict {
	if c.Busy().Count(movesShards) < c.MaxUnavailable() {
		return decision.Open()
	}
	displaced := c.Nodes().First(func(other *node) bool {
		return other.Live() && other.Roles().Data() && !movesShards(other) && drainUnderWay(c, other)
	})
	for _, shard := range n.SoleCopies() {
		if displaced != nil && len(shard.Copies) > 1 {
			return decision.Wait("%s holds the last active copy of shard %s, which may get a replica on %s",
				n.Name(), shard.ShardID, displaced.Name())
		}
	}
	return decision.Open()
}

// drainUnderWay goes by the engine's own records, and so holds for a node that is briefly out of the cluster too.
func drainUnderWay(c *cluster, n *node) bool {
	removes := func(shutdown engine.Shutdown) bool {
		// A request on the PVC outlasts the pod that the record names.
		pod, _ := model.ShutdownPod(&shutdown)
		return shutdown.Type == engine.Remove &&
			(shutdown.Reason == n.ShutdownReason() || pod == n.Name() && n.Replacing())
	}
	return n.InAllocationFilter() || n.Pod() != nil && slices.ContainsFunc(c.Engine().Shutdowns, removes)
}

func (d *decider) drainKeepsGoing(n *node) bool {
	needsDrain := n.Leaving() || n.ReplacementRequested() ||
		(n.Ephemeral() || drain.MovesSoleCopies(d.c, n)) && n.NeedsRestart() && !paced(d.c, n)
	switch {
	case n.Wait() == nil || !needsDrain || d.drainEnded[n] || n.InAllocationFilter() && d.c.RivalFilter() != "":
		return false
	case n.Member() == nil:
		return true
	case waitsForPerson(d.c, n), d.newPrimaryLacksPlace():
		return false
	}
	// An earlier gate may have kept these from being checked.
	room := d.pass(roomGates, n)
	return room == nil || !room.Stalled
}

// waitsForPerson does not trust a pass that lacks the inventory. A snapshot that failed is tried again, and
// gains nothing from the node's shards coming back.
func waitsForPerson(c *cluster, n *node) bool {
	wait := n.Wait()
	return wait.Stalled && wait.Reason != reason.SnapshotTaken && c.Inventory() != nil
}

// newPrimaryLacksPlace is a reason to take an exclusion back: the excluded node may be the only one left for it.
func (d *decider) newPrimaryLacksPlace() bool {
	shard := d.c.Shards().LostPrimary()
	if shard == nil || !slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool { return c.New }) {
		return false
	}
	var ask input.Questions
	outlook, _ := d.c.Explain(&ask, engine.CopyRef{ShardID: shard.ShardID, Primary: true})
	d.decided.Ask(ask)
	return outlook != engine.Soon
}
