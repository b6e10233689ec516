package plan

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/podstate"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// crashesBeforeStall lets a container fail once or twice while what it needs comes up.
const crashesBeforeStall = 2

// pendingStep completes the step and the wait of a node that no decision of this pass concerns.
func (p *planner) pendingStep(n *node) (v1.Step, *Wait) {
	switch {
	case n.wait != nil:
		return n.step, n.wait
	case n.departing() && !n.wanted():
		return v1.StepRemove, p.joinWait(n)
	case n.step != "":
		return n.step, p.joinWait(n)
	case n.terminating() && n.version().Before(p.release.Version()):
		return v1.StepUpgrade, p.joinWait(n)
	case n.terminating() && n.outdated():
		return v1.StepRestart, p.joinWait(n)
	case n.wanted() && !n.available():
		return v1.StepJoin, p.joinWait(n)
	case p.undersized(n):
		return v1.StepResize, p.resizeWait(n)
	}
	return "", nil
}

// joinWait says why a node is not available.
func (p *planner) joinWait(n *node) *Wait {
	switch {
	case n.pod == nil:
		return waiting(reasonPodCreating, "pod %s is being created", n.name)
	case n.terminating() && p.Now.Sub(n.pod.DeletionTimestamp.Time) > stallGrace:
		return waiting(reasonPodStopping, "pod %s does not stop; check its host, %s, and its finalizers", n.name, n.pod.Spec.NodeName).stalled()
	case n.departing():
		return waiting(reasonPodStopping, "pod %s is stopping", n.name)
	case n.misreports():
		return waiting(reasonVersionMismatch, "node %s runs %s, but its pod was made for %s; make spec.version and spec.image agree",
			n.name, n.member.Version, podtemplate.VersionOf(n.pod)).stalled()
	}
	overdue := p.Now.Sub(n.pod.CreationTimestamp.Time) > stallGrace
	if trouble := podstate.TroubleOf(n.pod); trouble != nil {
		return p.troubleWait(n, trouble, overdue)
	}
	switch {
	case !podstate.Running(n.pod):
		return waiting(reasonPodStarting, "pod %s is starting; its events say what it waits for", n.name).stalledIf(overdue)
	case n.live():
		return waiting(reasonPodStarting, "pod %s is not ready yet", n.name).stalledIf(p.ailing(n))
	case p.Engine == nil && podstate.Engine(n.pod).Ready:
		return engineAnswers(p, n)
	}
	return waiting(reasonNodeJoining, "node %s has not joined the cluster yet", n.name).stalledIf(p.Engine != nil && n.runningFor(p.Now) > stallGrace)
}

func (p *planner) troubleWait(n *node, trouble *podstate.Trouble, overdue bool) *Wait {
	wait := waiting(trouble.Reason, "pod %s %.600s", n.name, trouble.Message)
	switch trouble.Reason {
	case podstate.Unschedulable:
		// A volume or an autoscaled host is often on its way.
		return wait.stalledIf(overdue)
	case podstate.Crashing:
		return wait.stalledIf(trouble.Restarts >= crashesBeforeStall)
	}
	return wait.stalled()
}
