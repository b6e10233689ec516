package diagnose

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// examineAfter is how long an engine may take to find its cluster before we look for a cause.
const examineAfter = time.Minute

// absenceWait is for a node whose engine runs outside a cluster that answers.
func absenceWait(c *decision.Cluster, ask *input.Questions, n *decision.Node) *step.Wait {
	if left := LeftAt(c, n); left != nil {
		return step.StalledIf(c.Since(left.Time) > model.StallGrace, step.Waiting(reason.NodeLeft,
			"node %s left the cluster at %s%s", n.Name(), timestamp(left.Time), absenceCause(c, ask, n)))
	}
	wait := step.Waiting(reason.NodeJoining, "node %s has not joined the cluster yet", n.Name())
	if n.RunningFor() > examineAfter {
		wait.Message += absenceCause(c, ask, n)
	}
	return step.StalledIf(c.Engine() != nil && n.RunningFor() > model.StallGrace, wait)
}

// LeftAt is when a running node was found to have left the cluster. It is nil for one that is not known to have
// been in it.
func LeftAt(c *decision.Cluster, n *decision.Node) *metav1.Time {
	running := podstate.Engine(n.Pod()).State.Running
	if running == nil || n.Member() != nil {
		return nil
	}
	// The status outlives the controller's own timer.
	if stored := c.Reported(n.Name()).LeftAt; stored != nil && !stored.Before(&running.StartedAt) {
		return stored.DeepCopy()
	}
	ready := meta.FindStatusCondition(c.Stored().Status.Conditions, v1.ConditionReady)
	ranWhenReady := ready != nil && ready.Status == metav1.ConditionTrue &&
		!ready.LastTransitionTime.Before(&running.StartedAt)
	absence, absent := c.Observed().Absences[n.Pod().UID]
	if absent && (absence.Left || ranWhenReady) && !absence.Since.Before(running.StartedAt.Time) {
		return new(metav1.NewTime(absence.Since).Rfc3339Copy())
	}
	return nil
}

// absenceCause is the end of a message. It is empty if nothing was found.
func absenceCause(c *decision.Cluster, ask *input.Questions, n *decision.Node) string {
	if n.HostDown() {
		return ": " + hostCause(c, n)
	}
	if refusal := n.JoinRefusal(); refusal != "" {
		return ": " + refusal
	}
	switch symptomOf(c, ask, n) {
	case podstate.Unreachable:
		return fmt.Sprintf(": it cannot be reached on port %d either; check its host, %s, and the network",
			names.HTTPPort, n.Pod().Spec.NodeName)
	case podstate.Frozen:
		return fmt.Sprintf(": it does not answer on port %d either, so its JVM may be frozen; see its log and its memory",
			names.HTTPPort) + hungProspect(c, n)
	case podstate.LookupFails:
		return ": " + lookupCause(c, n)
	case podstate.OtherCluster:
		return ": its log says that it has the data of another cluster; to give that data up, delete its PVC and the pod"
	case podstate.Answers:
		return fmt.Sprintf(": it answers on port %d, so see its log, and check that it and the masters reach each "+
			"other on port %d", names.HTTPPort, names.TransportPort)
	}
	return ""
}

// OutOfReach reports whether a running node does not answer at all.
func OutOfReach(c *decision.Cluster, ask *input.Questions, n *decision.Node) bool {
	return podstate.Running(n.Pod()) && symptomOf(c, ask, n).Silent()
}

func symptomOf(c *decision.Cluster, ask *input.Questions, n *decision.Node) podstate.Symptom {
	return input.Cause(&ask.Absentees, c.Answers().Absentees, n.Name())
}

func lookupCause(c *decision.Cluster, n *decision.Node) string {
	return fmt.Sprintf("the log of %s says that it cannot resolve %s; check DNS, and that network policies let the "+
		"pods reach it", n.Name(), names.DiscoveryService(c.Name()))
}

// MasterlessWait puts broken DNS in the place of the general advice, which would send the reader to the wrong port.
func MasterlessWait(c *decision.Cluster, ask *input.Questions, general *step.Wait) *step.Wait {
	master := c.Nodes().First(func(n *decision.Node) bool {
		return n.Roles().Master() && !n.Departing() && n.RunningFor() > examineAfter && !n.HostDown()
	})
	if master == nil || symptomOf(c, ask, master) != podstate.LookupFails {
		return general
	}
	wait := step.Waiting(reason.NoMaster, "no master is elected: %s", lookupCause(c, master))
	return step.StalledIf(general.Stalled, wait)
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
