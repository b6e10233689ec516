// Package recovery has the gates for giving a node a new volume, and for restarting one that hangs.
package recovery

import (
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// maxIndicesNamed keeps a message readable.
const maxIndicesNamed = 5

// Due reports whether a node that is out of the cluster is to get a new volume.
func Due(c *cluster, n *node) bool {
	if n.Member() != nil || !n.InSpec() || !n.InStatefulSet() || !n.OwnsPVC() {
		return false
	}
	// Once the PVC has been deleted, only a pod that holds it is left to delete.
	if n.PVC().DeletionTimestamp != nil && (n.Pod() == nil || n.Pod().Spec.NodeName == "" || n.Terminating()) {
		return false
	}
	site := n.Site()
	return n.ReplacementRequested() || c.Spec().Recovery.ReplacesLostNodes() && site.Local && site.State == input.HostGone
}

// NodeStopped never takes a volume from a node that may still be running, and so may be about to join.
func NodeStopped(c *cluster, n *node) decision.Verdict {
	onDeadHost := n.Pod() != nil && n.Pod().Spec.NodeName != "" && n.HostDown()
	if n.NotInCluster() && !n.Terminating() && !onDeadHost && !onItsWay(c, n) {
		return decision.Open()
	}
	var ask input.Questions
	wait := diagnose.JoinWait(c, &ask, n)
	return decision.On(wait).Asking(ask)
}

// onItsWay reports whether the pod is new, or its host has just come back, and nothing seems to keep it from joining.
func onItsWay(c *cluster, n *node) bool {
	trouble := podstate.TroubleOf(n.Pod())
	lasting := trouble != nil && (trouble.Reason != podstate.Crashing || trouble.Looping)
	return !lasting && c.Since(podstate.LastChange(n.Pod())) < model.StallGrace
}

// DataElsewhere takes fresh proof that every shard is served by another node, which answers.
func DataElsewhere(c *cluster, n *node) decision.Verdict {
	if n.Member() != nil && !n.Replacing() || n.MayLoseData() || !n.Roles().Data() && len(n.Shards()) == 0 {
		return decision.Open()
	}
	indices := c.IndicesUnservedWithout(n)
	if len(indices) == 0 {
		return decision.Open()
	}
	named := list.Abridge(indices, maxIndicesNamed)
	return decision.Stall("%s keeps its volume%s, which may have the only copy of data in: %.500s; bring the node back, "+
		"or delete those indices and restore them, or give the data up with: kubectl shardwarden replace %s %s -n %s "+
		"--lose-data", n.Name(), onHost(n), named, c.Name(), n.Name(), c.Stored().Namespace)
}

func onHost(n *node) string {
	if site := n.Site(); site.Local && site.State == input.HostGone {
		return " on the lost host " + site.Host
	}
	return ""
}

// QuorumWithout keeps a master's cluster state and vote for as long as the others need them.
func QuorumWithout(c *cluster, n *node) decision.Verdict {
	if n.Member() != nil && !n.Replacing() || !n.Roles().Master() || quorum.SurvivesWithout(c, n) {
		return decision.Open()
	}
	return decision.Stall("%s keeps its volume, since the other masters have no quorum without it; add a master, or "+
		"remove the annotation %s", n.Name(), v1.ReplaceAnnotation)
}

// OneAtATime waits until the node that was replaced before has joined.
func OneAtATime(c *cluster, n *node) decision.Verdict {
	before := c.Busy().First(func(other *node) bool {
		if other == n || !other.InSpec() || !other.InStatefulSet() || other.Set().Ephemeral() {
			return false
		}
		discarded := other.PVCAction() == decision.DiscardPVC || other.PVC() != nil && other.PVC().DeletionTimestamp != nil
		return discarded || other.Newcomer() && !Due(c, other)
	})
	if before == nil {
		return decision.Open()
	}
	return decision.Queue("nodes are replaced one at a time, and %s has not joined yet", before.Name())
}

// GoneForLong gives a host time to register again. Its timer starts afresh with the controller, so it comes last,
// where that changes no other wait.
func GoneForLong(c *cluster, n *node) decision.Verdict {
	site, delay := n.Site(), c.Spec().Recovery.Delay()
	if n.ReplacementRequested() || site.GoneFor >= delay {
		return decision.Open()
	}
	return decision.Wait("the volume of %s is bound to host %s, which is gone; once that has lasted %s, the node is "+
		"replaced with an empty one, since the cluster has its data elsewhere", n.Name(), site.Host, delay)
}

// IgnoredRequest says why a request to replace the node is not followed. It is empty if there is no such request.
func IgnoredRequest(n *node) (problem string) {
	switch value := n.ReplaceAnnotation(); {
	case value == "" || !n.InSpec():
		return ""
	case value != annotations.Replace && value != annotations.ReplaceLosingData:
		return fmt.Sprintf("the annotation %s of node %s is %.40q, so it does nothing; write %s or %s",
			v1.ReplaceAnnotation, n.Name(), value, annotations.Replace, annotations.ReplaceLosingData)
	case n.PVC() != nil && !n.OwnsPVC():
		return fmt.Sprintf("node %s is not replaced, since PVC %s was made by somebody else and is never deleted; "+
			"remove the annotation %s, or hand the PVC over: %s",
			n.Name(), n.PVC().Name, v1.ReplaceAnnotation, record.ReplaceBorrowed(n.PVC().Namespace, n.PVC().Name))
	}
	return ""
}
