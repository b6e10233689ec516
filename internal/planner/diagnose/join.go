// Package diagnose says why a node is not available. It decides nothing. What it cannot tell yet it adds to the
// questions that it is given.
package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/shardtable"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// startGrace is how long a start may take before its events are searched for a cause.
const startGrace = 20 * time.Second

// JoinVerdict closes a gate with why the node is not available.
func JoinVerdict(c *decision.Cluster, n *decision.Node) decision.Verdict {
	var ask input.Questions
	wait := JoinWait(c, &ask, n)
	return decision.On(wait).Asking(ask)
}

// JoinWait says why a node is not available.
func JoinWait(c *decision.Cluster, ask *input.Questions, n *decision.Node) *step.Wait {
	pod := n.Pod()
	switch {
	case pod == nil:
		return creationWait(c, ask, n)
	case n.Departing():
		return stopWait(c, n)
	case n.Misreports():
		return step.Stalled(reason.VersionMismatch,
			"node %s runs %s, but its pod was made for %s; make spec.version and spec.image agree",
			n.Name(), n.Member().Version, podtemplate.VersionOf(pod))
	}
	unreadyFor := c.Since(podstate.UnreadySince(pod))
	overdue := unreadyFor > model.StallGrace
	switch trouble := podstate.TroubleOf(pod); {
	// What the kubelet of such a host said last is out of date.
	case n.HostDown() && (trouble == nil || trouble.Reason != podstate.Unschedulable) && LeftAt(c, n) == nil:
		wait := step.Waiting(reason.HostNotReady, "pod %s is not ready: %s", n.Name(), hostCause(c, n))
		return step.StalledIf(overdue, wait)
	case trouble != nil && !outlived(c, n, trouble):
		return troubleWait(c, ask, n, trouble, overdue)
	case !podstate.Running(pod):
		warning := warningIf(c, ask, unreadyFor > startGrace, pod)
		return step.StalledIf(overdue, step.Waiting(reason.PodStarting, "pod %s is starting%s", n.Name(), warning))
	case n.Live():
		wait := step.Waiting(reason.PodStarting, "pod %s is not ready yet%s", n.Name(), unreadyCause(c, n))
		return step.StalledIf(n.Unready(), wait)
	case n.Member() != nil:
		return step.Stalled(reason.NodeNotAnswering,
			"node %s is in the cluster, but does not answer the other nodes", n.Name())
	case c.Engine() == nil && !n.HostDown() && (podstate.Engine(pod).Ready || n.AwaitsMaster() || longShutOut(c, n)):
		return c.Unreachable()
	}
	return absenceWait(c, ask, n)
}

func longShutOut(c *decision.Cluster, n *decision.Node) bool {
	return c.Observed().ShutOut && n.RunningFor() > model.JoinGrace
}

// HasOwnTrouble reports whether something is wrong with the node's own pod or host.
func HasOwnTrouble(c *decision.Cluster, n *decision.Node) bool {
	return podstate.TroubleOf(n.Pod()) != nil || n.HostDown() || c.Engine() != nil && LeftAt(c, n) != nil
}

// unreadyCause is the end of a message about a member whose pod is not ready. It is empty if nothing is known.
func unreadyCause(c *decision.Cluster, n *decision.Node) string {
	if c.Shards().LostPrimary() == nil || !podtemplate.Secured(n.Pod()) || podstate.Engine(n.Pod()).Ready {
		return ""
	}
	security := c.Release().Security()
	for _, shard := range c.Engine().Shards {
		if security.HealthNeeds(shard.Index) && shardtable.HasUnassignedPrimary(&shard) {
			return fmt.Sprintf(": it has to read the security index first, and shard %s has no active primary", shard.ShardID)
		}
	}
	return ""
}

func stopWait(c *decision.Cluster, n *decision.Node) *step.Wait {
	switch pod := n.Pod(); {
	case n.Terminating() && n.HostDown():
		overdue := c.Since(podstate.UnreadySince(pod)) > model.StallGrace
		wait := step.Waiting(reason.PodStopping, "pod %s cannot stop: %s", n.Name(), hostCause(c, n))
		return step.StalledIf(overdue, wait)
	case n.Terminating() && c.Since(pod.DeletionTimestamp.Time) > model.StallGrace:
		return step.Stalled(reason.PodStopping,
			"pod %s does not stop; check its host, %s, and its finalizers", n.Name(), pod.Spec.NodeName)
	case !n.Terminating() && n.Set().Spec() == nil && n.Set().StatefulSet() == nil && !n.InStatefulSet():
		return step.Stalled(reason.PodStopping, "pod %s has no StatefulSet, so nothing drains or stops it; put node set %s "+
			"back in the spec, and remove it once the cluster is Ready", n.Name(), n.Set().Name())
	}
	return step.Waiting(reason.PodStopping, "pod %s is stopping", n.Name())
}

// outlived reports whether an engine has long run since its crash, and is unready for a reason of the cluster's.
func outlived(c *decision.Cluster, n *decision.Node, trouble *podstate.Trouble) bool {
	longAgo := trouble.Container == names.EngineContainer && n.RunningFor() > model.JoinGrace
	return longAgo && (n.AwaitsMaster() || longShutOut(c, n) || unreadyCause(c, n) != "")
}

func troubleWait(
	c *decision.Cluster, ask *input.Questions, n *decision.Node, trouble *podstate.Trouble, overdue bool,
) *step.Wait {
	wait := step.Waiting(trouble.Reason, "pod %s %.600s", n.Name(), trouble.Message)
	switch trouble.Reason {
	case podstate.Unschedulable:
		if pvc := n.PVC(); pvc != nil && pvc.Status.Phase == corev1.ClaimPending {
			wait.Message += warningIf(c, ask, c.Since(pvc.CreationTimestamp.Time) > startGrace, pvc)
		}
		// A volume or an autoscaled host is often on its way.
		return step.StalledIf(overdue, boundVolumeWait(c, n, wait))
	case podstate.Crashing:
		wait.Message += crashCause(c, ask, n.Pod(), trouble)
		return step.StalledIf(overdue || trouble.Restarts >= model.CrashesBeforeStall && trouble.Looping, wait)
	}
	return step.StalledIf(true, wait)
}

// creationWait looks for a cause only if the pod was missing in the last pass too.
func creationWait(c *decision.Cluster, ask *input.Questions, n *decision.Node) *step.Wait {
	wait, set := step.Waiting(reason.PodCreating, "pod %s is being created", n.Name()), n.Set()
	whileMissing := []string{reason.PodCreating, reason.PodRefused, reason.PodLabelMissing}
	if !slices.Contains(whileMissing, c.Reported(n.Name()).BlockedBy) || !n.InStatefulSet() || !set.TemplateInForce() {
		return wait
	}
	namesake, ours := input.Cause(&ask.Namesakes, c.Answers().Namesakes, n.Name()), labels.Set(set.Labels())
	if namesake != nil && !ours.AsSelector().Matches(labels.Set(namesake.Labels)) {
		return step.Stalled(reason.PodLabelMissing, "pod %s exists without the labels %s, so it is not managed and "+
			"cannot be made again; put them back, or delete the pod if it is not this cluster's", n.Name(), ours)
	}
	if admission, answered := c.DryRunAnswer(ask, set); answered && admission.Refusal != "" {
		return step.Stalled(reason.PodRefused, "pod %s cannot be created: %s", n.Name(), admission.Refusal)
	}
	wait.Message += warningIf(c, ask, n.PVC() == nil && !set.Ephemeral(), set.StatefulSet())
	return wait
}

// warningIf returns an object's latest warning event as the end of a message.
func warningIf(c *decision.Cluster, ask *input.Questions, needed bool, object metav1.Object) string {
	if !needed {
		return ""
	}
	if warning := input.Cause(&ask.Warnings, c.Answers().Warnings, object.GetUID()); warning != "" {
		return "; the latest warning about " + object.GetName() + ": " + warning
	}
	return ""
}
