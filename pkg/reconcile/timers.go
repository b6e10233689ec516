package reconcile

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// resumeTimers lets a new controller go on from the status, if that shows a master too. Otherwise every start of
// the controller would take back, for a while, what it had found out about a cluster in trouble.
func (m *memory) resumeTimers(observed *input.Observation) {
	status := &observed.Cluster.Status
	if !m.masterSince.IsZero() || observed.Engine == nil || status.Health == "" || status.Health == v1.HealthUnknown {
		return
	}
	reported := map[string]v1.PendingNode{}
	for _, pending := range status.PendingNodes {
		reported[pending.Name] = pending
	}
	m.masterSince = observed.Cluster.CreationTimestamp.Time
	absences := membership.Absences{}
	for i := range observed.Pods {
		pod := &observed.Pods[i]
		running := podstate.Engine(pod).State.Running
		if running == nil {
			continue
		}
		// There may have been an election when a master started.
		if podtemplate.RolesOf(pod).Master() && running.StartedAt.After(m.masterSince) {
			m.masterSince = running.StartedAt.Time
		}
		switch pending, listed := reported[pod.Name]; {
		case pending.LeftAt != nil && !pending.LeftAt.Before(&running.StartedAt):
			absences[pod.UID] = membership.Absence{Since: pending.LeftAt.Time, Left: true}
		case listed && pending.Version == "" && stalledSince(status, running.StartedAt): // a member says its version
			absences[pod.UID] = membership.Absence{Since: running.StartedAt.Time}
		}
	}
	m.membership.Resume(observed.Now, observed.Engine.MasterID, m.masterSince, absences)
}

// stalledSince reports whether the cluster is Stalled, and has not been Ready since then.
func stalledSince(status *v1.SearchClusterStatus, then metav1.Time) bool {
	ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady)
	return status.Phase == v1.PhaseStalled && ready != nil && !then.Before(&ready.LastTransitionTime)
}
