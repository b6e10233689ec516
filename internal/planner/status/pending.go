package status

import (
	"cmp"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// pendingNode is a node with a step to take, as the status shows it.
type pendingNode struct {
	node *node
	step v1.Step
	wait *step.Wait
	rank rank
}

type pendingList = list.Of[*pendingNode]

func (p *pendingNode) entry(c *cluster) v1.PendingNode {
	entry := v1.PendingNode{
		Name: p.node.Name(), Step: p.step, LeftAt: diagnose.LeftAt(c, p.node),
		BlockedBy: p.wait.Reason, Message: step.Clip(p.wait.Message, maxPendingMessageBytes),
	}
	if member := p.node.Member(); member != nil {
		entry.Version = member.Version.String()
	}
	return entry
}

// pendingNodes is in the order of restarts. takenBack has the waits of the nodes that autoscaling keeps after all.
func pendingNodes(c *cluster, ask *input.Questions, takenBack map[*node]*step.Wait) (pending pendingList) {
	// Only a few logs and events are read, so the nodes that will be listed first ask first.
	ordered := slices.Clone(c.Nodes())
	slices.SortStableFunc(ordered, func(a, b *node) int { return cmp.Or(a.Stage()-b.Stage(), b.Ordinal()-a.Ordinal()) })
	for _, n := range ordered {
		next, wait := pendingStep(c, ask, n, cmp.Or(takenBack[n], n.Wait()))
		if wait != nil {
			wait = backup.ExplainedWait(c, n, wait)
			wait = withCause(c, ask, cmp.Or(unexplainedWait(c, n, wait), wait))
			wait = withFailedAhead(c, n, wait)
			pending = append(pending, &pendingNode{node: n, step: next, wait: withCanaryHint(c, n, wait)})
		}
	}
	return pending
}

// withFailedAhead says why a master is not given an edit that may bring back the elections. The gate cannot say it:
// a new controller reaches that gate only once it has timed the lack of a master.
func withFailedAhead(c *cluster, n *node, wait *step.Wait) *step.Wait {
	if wait.Reason != reason.NoMaster || !n.InSpec() || !n.TakesChange() {
		return wait
	}
	if !n.Roles().Master() && !n.Set().Next().Roles().Master() {
		return wait
	}
	failing := diagnose.FailedAhead(c, n)
	if failing == nil {
		return wait
	}
	return step.Extend("", wait, "; "+n.Name()+" is not restarted while "+failing.Name()+" fails with the new spec")
}

// pendingStep also covers the nodes that no decision of this pass concerns. atGate is nil unless a gate is closed.
func pendingStep(c *cluster, ask *input.Questions, n *node, atGate *step.Wait) (v1.Step, *step.Wait) {
	next := n.Step()
	switch {
	case atGate != nil:
		// The pod's own trouble is the likelier cause of a wait that points elsewhere, and says more.
		pointsElsewhere := model.IsUnreachable(atGate) || step.IsQueued(atGate)
		// So does the start of a pod that is held back from the change.
		comingBack := atGate == n.HeldBack() && !n.Available()
		if !comingBack && (!pointsElsewhere || n.Live() || !diagnose.HasOwnTrouble(c, n)) {
			return next, atGate
		}
	case n.Departing() && !n.InSpec():
		next = v1.StepRemove
	case next != "":
	case n.Terminating() && n.BehindSpec():
		next = v1.StepUpgrade
	case n.Terminating() && n.Outdated():
		next = v1.StepRestart
	case n.Undersized():
		// A driver's error comes first, since a full disk may be why the node is down.
		if resizing := diagnose.ResizeWait(c, ask, n); n.Available() || resizing.Stalled {
			return v1.StepResize, resizing
		}
		next = v1.StepJoin
	case awaitedRestartForElection(c, n):
		next = v1.StepRestart
	case n.InSpec() && !n.Available():
		next = v1.StepJoin
	default:
		return "", nil
	}
	return next, diagnose.JoinWait(c, ask, n)
}

// awaitedRestartForElection keeps what an earlier controller found, until this one has timed the lack of a master.
func awaitedRestartForElection(c *cluster, n *node) bool {
	timing := c.Masterless() > 0 && c.Masterless() < model.JoinGrace && n.RunningFor() > model.JoinGrace
	if !timing {
		return false
	}
	reported := c.Reported(n.Name())
	return reported.Step == v1.StepRestart && reported.BlockedBy == reason.NoMaster
}

// withCanaryHint tells of a change that a canary keeps from a node that is badly off.
func withCanaryHint(c *cluster, n *node, wait *step.Wait) *step.Wait {
	held := pacing.HeldByCanary(n) && podstate.TroubleOf(n.Pod()) != nil
	if wait.Reason == reason.NoMaster {
		// The hold then depends on a timer that a new controller may lack. The status must not.
		held = c.Spec().Rollout.PauseAfter != nil && n.Outdated() && !n.Canary()
	}
	if !held || wait.Reason == reason.PauseAfter {
		return wait
	}
	return step.Extend("", wait, "; if the new spec is the cure, raise or remove spec.rollout.pauseAfter")
}

// withCause adds what only the status needs to know, and no gate asks for.
func withCause(c *cluster, ask *input.Questions, wait *step.Wait) *step.Wait {
	switch wait.Reason {
	case reason.NoMaster:
		return diagnose.MasterlessWait(c, ask, wait)
	case reason.PrimariesAssigned:
		return step.Extend("", wait, lostPrimaryCause(c, ask))
	}
	return wait
}
