package rollout

import (
	"math"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/drain"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// growthGates say whether a pod may be added.
var growthGates = []gate{
	overridable(reason.SnapshotTaken, backup.SnapshotTaken),
	firm(reason.OneMasterAtATime, quorum.OneNewUncheckedMaster),
	overridable(reason.OneMasterAtATime, quorum.OneNewVoter),
	overridable(reason.ClaimGone, oldPVCGone),
	overridable(reason.DataFits, drain.NextPodHasRoom),
}

// chooseGrowth adds pods, masters first, within maxSurge.
func (d *decider) chooseGrowth() {
	room := math.MaxInt
	if surge := d.c.Spec().ChangeBudget.MaxSurge; surge != nil {
		existing := d.c.Nodes().Count(func(n *node) bool { return n.InStatefulSet() || n.Pod() != nil })
		room = d.c.Nodes().Count((*node).InSpec) + int(*surge) - existing
	}
	for _, masters := range []bool{true, false} {
		for _, set := range d.c.Sets() {
			if set.WantsMasters() == masters {
				room = d.grow(set, room)
			}
		}
	}
}

// grow adds a set's pods up to the first that has to wait, and returns the room that is left.
func (d *decider) grow(set *decision.NodeSet, room int) int {
	var wait *step.Wait
	for ordinal := set.Replicas(); ordinal < set.Desired(); ordinal++ {
		n := set.Nodes()[ordinal]
		switch {
		case wait != nil:
		case set.CatchingUp():
			wait = step.Waiting(reason.StatefulSetUpdates, "the StatefulSet of node set %s takes its new template first",
				set.Name())
		case room <= 0 && n.Pod() == nil:
			wait = step.Queued(reason.MaxSurge, "%s would exceed spec.changeBudget.maxSurge until another pod has left",
				n.Name())
		default:
			wait = d.pass(growthGates, n)
		}
		d.decided.SetStep(n, v1.StepCreate, wait)
		if wait == nil {
			d.decided.Create(n)
			if n.Pod() == nil {
				room--
			}
		}
	}
	return room
}

// oldPVCGone keeps a new pod off a PVC that is being deleted, which the pod would hold for ever.
func oldPVCGone(_ *cluster, n *node) verdict {
	if n.PVC() == nil || n.PVC().DeletionTimestamp == nil {
		return decision.Open()
	}
	return decision.Wait("the earlier PVC %s is still being deleted", n.PVC().Name)
}
