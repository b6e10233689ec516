package rollout

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/hibernation"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
)

// stopGates say whether a node set may be stopped for hibernation. Any node stands for the cluster.
var stopGates = slices.Concat(safeguards, []gate{
	firm(reason.DataPersists, hibernation.DataPersists),
})

// hibernationGates say whether the first one may.
var hibernationGates = slices.Concat(stopGates, []gate{
	overridable(reason.WorkFinished, hibernation.WorkFinished),
	overridable(reason.PauseAfter, pacing.NoChangeHeld),
	overridable(reason.SnapshotRunning, hibernation.SnapshotsEnded),
})

// chooseHibernation reports whether the cluster is asleep, or on its way there. Until then other work goes on.
func (d *decider) chooseHibernation() bool {
	c := d.c
	if !c.Spec().Hibernate {
		return false
	}
	if hibernation.Complete(c) || len(c.Nodes()) == 0 {
		d.decided.Hibernate(true, nil)
		return true
	}
	gates, begun := hibernationGates, hibernation.Begun(c)
	if begun {
		gates = stopGates
	}
	wait := d.pass(gates, c.Nodes()[0])
	d.decided.Hibernate(begun || wait == nil, wait)
	if wait == nil {
		for _, set := range hibernation.NextToStop(c) {
			d.decided.StopSet(set)
		}
	}
	return c.Asleep()
}
