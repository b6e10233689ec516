// Package status says how a cluster stands, and which of its waits says most. It decides nothing.
package status

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/autoscale"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// These keep the status small, however large the cluster.
const (
	maxPendingNodes        = 100
	maxPendingMessageBytes = 1024
)

// Findings is what the writers have found beside their steps.
type Findings struct {
	// Wait belongs to no node.
	Wait *step.Wait
	// EvictionsHeld says why a PodDisruptionBudget is closed, if one is.
	EvictionsHeld string
	Snapshots     *v1.SnapshotsStatus
	Autoscaling   autoscale.Result
}

// Idle is the status after a pass that can do nothing.
func Idle(stored *v1.SearchCluster, wait *step.Wait) v1.SearchClusterStatus {
	previous := &stored.Status
	return v1.SearchClusterStatus{
		Phase: v1.PhaseCreating, Health: v1.HealthUnknown, WaitingFor: wait.Message,
		Version: previous.Version, ClusterUUID: previous.ClusterUUID, Capabilities: previous.Capabilities,
	}
}

// Report makes the status, and picks what the cluster as a whole waits for. That is nil if it is Ready.
func Report(c *cluster, ask *input.Questions, found Findings) (v1.SearchClusterStatus, *step.Wait) {
	pending := ranked(c, pendingNodes(c, ask, found.Autoscaling.Waits))
	wait := clusterWait(c, ask, found.Wait, pending)
	reported := v1.SearchClusterStatus{
		Phase:          phase(c, pending, wait),
		Health:         v1.HealthUnknown,
		Version:        cmp.Or(lowestVersion(c).String(), c.Stored().Status.Version),
		AvailableNodes: fmt.Sprintf("%d/%d", c.Nodes().Count((*node).Available), c.Nodes().Count((*node).InSpec)),
		ClusterUUID:    c.UUID(),
		NodeSets:       nodeSetStatuses(c),
		Notices:        notices(c, ask, found, pending),
		Facts:          c.Facts(),
		Capabilities:   capabilities(c.Model),
		Certificates:   c.Observed().Security.Certificates,
		Snapshots:      found.Snapshots,
		Autoscaling:    found.Autoscaling.Statuses,
	}
	if c.Engine() != nil {
		reported.Health = c.Engine().Health
	}
	if wait != nil {
		reported.WaitingFor = wait.Message
	}
	for _, p := range pending[:min(len(pending), maxPendingNodes)] {
		reported.PendingNodes = append(reported.PendingNodes, p.entry(c))
	}
	reported.OmittedPendingNodes = int32(len(pending) - len(reported.PendingNodes))
	return reported, wait
}

func phase(c *cluster, pending pendingList, wait *step.Wait) v1.Phase {
	has := func(steps ...v1.Step) bool {
		return pending.Any(func(p *pendingNode) bool { return slices.Contains(steps, p.step) })
	}
	previous := c.Stored().Status.Phase
	switch {
	case c.Paused():
		return v1.PhasePaused
	case wait == nil:
		return v1.PhaseRunning
	case !c.Formed() || previous == "":
		return v1.PhaseCreating
	case wait.Reason == reason.PauseAfter:
		return v1.PhasePaused
	case has(v1.StepReplace):
		return v1.PhaseRecovering
	case has(v1.StepUpgrade):
		return v1.PhaseUpgrading
	case has(v1.StepCreate, v1.StepRemove):
		return v1.PhaseScaling
	case has(v1.StepRestart):
		return v1.PhaseRestarting
	case has(v1.StepResize):
		return v1.PhaseResizing
	case c.Spec().Hibernate:
		return v1.PhaseHibernating
	case slices.Contains([]v1.Phase{
		v1.PhaseRunning, v1.PhaseStalled, v1.PhasePaused, v1.PhaseHibernating, v1.PhaseHibernated,
	}, previous):
		return v1.PhaseRecovering
	}
	// The last pod of a change is joining.
	return previous
}

func lowestVersion(c *cluster) (lowest engine.Version) {
	for _, n := range c.Nodes() {
		if n.Member() != nil || podstate.Running(n.Pod()) {
			lowest = engine.Oldest(lowest, n.Version())
		}
	}
	return lowest
}

func nodeSetStatuses(c *cluster) (statuses []v1.NodeSetStatus) {
	updated := func(n *node) bool { return n.InSpec() && n.Pod() != nil && !n.Outdated() }
	for _, set := range c.Sets() {
		if set.Spec() != nil || set.StatefulSet() != nil {
			statuses = append(statuses, v1.NodeSetStatus{
				Name: set.Name(), Desired: int32(set.Desired()),
				Available: int32(set.Nodes().Count((*node).Available)), Updated: int32(set.Nodes().Count(updated)),
			})
		}
	}
	return statuses
}
