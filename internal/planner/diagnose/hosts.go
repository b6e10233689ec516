package diagnose

import (
	"cmp"
	"fmt"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// hostCause says what is wrong with a host that is down, what will happen, and what the user can do.
func hostCause(c *decision.Cluster, n *decision.Node) string {
	site := n.Site()
	host := cmp.Or(site.Host, n.Pod().Spec.NodeName)
	if site.State == input.HostGone {
		return fmt.Sprintf("its host, %s, is gone; %s", host, onceGone(c, n))
	}
	return fmt.Sprintf("its host, %s, is not ready; the node comes back with that Kubernetes node. If it is off for "+
		"good, run kubectl delete node %s, and %s", host, host, onceGone(c, n))
}

func onceGone(c *decision.Cluster, n *decision.Node) string {
	switch recovery := c.Spec().Recovery; {
	case !n.Site().Local && n.Site().State == 0 && n.PVC() != nil:
		return "the pod starts on another host or, if its volume cannot follow, " + replaceByHand(c, n)
	case !n.Site().Local:
		return "the pod starts on another host"
	case !recovery.ReplacesLostNodes() || !n.OwnsPVC():
		return "since its volume is bound to that host, " + replaceByHand(c, n)
	default:
		return fmt.Sprintf("%s later the node is replaced with an empty one, if its data has a copy elsewhere",
			recovery.Delay())
	}
}

func replaceByHand(c *decision.Cluster, n *decision.Node) string {
	switch {
	case n.PVC() == nil:
		return "delete its PVC and its pod to start the node empty"
	case !n.OwnsPVC():
		return "start the node empty with: " + record.ReplaceBorrowed(n.PVC().Namespace, n.PVC().Name)
	}
	return fmt.Sprintf("start the node empty with: kubectl shardwarden replace %s %s -n %s",
		c.Name(), n.Name(), c.Stored().Namespace)
}

// boundVolumeWait is for a pod that only one host can take. The scheduler's own words would suggest adding capacity.
func boundVolumeWait(c *decision.Cluster, n *decision.Node, scheduler *step.Wait) *step.Wait {
	switch site := n.Site(); {
	case !site.Local:
		return scheduler
	case n.HostDown():
		return step.Waiting(reason.HostNotReady, "pod %s cannot start: %s", n.Name(), hostCause(c, n))
	default:
		return step.Extend("", scheduler, fmt.Sprintf("; only host %s has its volume, so uncordon that or make room "+
			"there, or %s", site.Host, replaceByHand(c, n)))
	}
}

// hungProspect is the end of a message about a node that does not answer.
func hungProspect(c *decision.Cluster, n *decision.Node) string {
	recovery := c.Spec().Recovery
	if !recovery.RestartsHungNodes() || !podstate.ReadySinceStart(n.Pod()) {
		return ""
	}
	return fmt.Sprintf(". It is restarted once it has been unready for %s", recovery.Delay())
}
