package status

import (
	"cmp"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/hibernation"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// Asleep is Report for a cluster that is hibernated, or whose pods are being stopped for that.
func Asleep(c *cluster, ask *input.Questions, general *step.Wait) (v1.SearchClusterStatus, *step.Wait) {
	phase := v1.PhaseHibernated
	wait := step.Waiting(reason.Hibernated, "the cluster is hibernated; set spec.hibernate to false to wake it")
	if !hibernation.Complete(c) {
		phase, wait = v1.PhaseHibernating, cmp.Or(c.HibernationWait(), stoppingWait(c, ask))
		if c.Paused() {
			phase = v1.PhasePaused
		}
	}
	observed := c.Observed()
	if general != nil && general.Stalled {
		wait = general
	}
	wait = cmp.Or(observed.Frozen, observed.Refusal, wait)

	reported := Idle(c.Stored(), wait)
	reported.Phase, reported.ClusterUUID, reported.AvailableNodes = phase, c.UUID(), "0/0"
	reported.Snapshots, reported.Certificates = c.Stored().Status.Snapshots, observed.Security.Certificates
	reported.Notices = slices.Concat(annotationNotices(c), observed.Security.Notices)
	for _, set := range c.Spec().NodeSets {
		reported.NodeSets = append(reported.NodeSets, v1.NodeSetStatus{Name: set.Name})
	}
	return reported, wait
}

// stoppingWait names a pod that does not stop, if there is one.
func stoppingWait(c *cluster, ask *input.Questions) *step.Wait {
	for _, n := range c.Nodes().All((*node).Terminating) {
		if wait := diagnose.JoinWait(c, ask, n); wait.Stalled {
			return wait
		}
	}
	return step.Waiting(reason.Hibernating, "the nodes are being stopped, the masters last")
}
