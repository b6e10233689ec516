package rollout

import (
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
)

// pacingGates keep a change from a node for as long as spec.rollout says.
var pacingGates = []gate{
	overridable(reason.PauseAfter, pacing.WithinCanary),
	overridable(reason.MaintenanceWindow, pacing.InWindow),
}

// choosePacing decides which nodes are held back, and pins them to what they run.
func (d *decider) choosePacing() {
	for _, n := range pacing.Canaries(d.c) {
		d.decided.MakeCanary(n)
	}
	for _, n := range d.c.Nodes() {
		if n.NeedsRestart() || n.BelowPartition() {
			d.decided.HoldBack(n, d.pass(pacingGates, n))
		}
	}
	for _, set := range d.c.Sets() {
		d.decided.SetPartition(set, pacing.Partition(d.c, set))
	}
	for _, n := range d.c.Nodes() {
		if wait := pacing.UrgentPastCanary(d.c, n); wait != nil {
			d.decided.HoldBack(n, wait)
		}
	}
}

// paced reports whether the node's restart waits for the canary or for a window.
func paced(c *cluster, n *node) bool { return n.HeldBack() != nil && !pacing.Pressing(c, n) }
