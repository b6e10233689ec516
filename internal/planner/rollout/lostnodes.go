package rollout

import (
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/recovery"
)

// newVolumeProofs have to hold before any node loses its volume, whatever other gate has been overridden.
var newVolumeProofs = []gate{
	firm(reason.DataElsewhere, recovery.DataElsewhere),
	firm(reason.MasterQuorum, recovery.QuorumWithout),
}

// lostNodeGates say whether a node that is out of the cluster, and so cannot be drained, may get a new volume.
var lostNodeGates = slices.Concat(safeguards, []gate{
	firm(reason.EngineUnreachable, engineAnswers),
	firm(reason.NodeStopped, recovery.NodeStopped),
}, newVolumeProofs, []gate{
	overridable(reason.ChangeBudget, recovery.OneAtATime),
	overridable(reason.ChangeBudget, absenceConfirmed),
	overridable(reason.HostGone, recovery.GoneForLong),
})

// chooseLostNodes picks the nodes to start afresh: those whose volume went with its host, and those asked for.
func (d *decider) chooseLostNodes() {
	for _, n := range d.c.Nodes() {
		if !recovery.Due(d.c, n) {
			continue
		}
		wait := d.pass(lostNodeGates, n)
		d.decided.SetStep(n, v1.StepReplace, wait)
		if wait == nil {
			d.decided.SetPVCAction(n, decision.DiscardPVC)
			d.decided.Restart(n)
		}
	}
}
