// Package hibernation has the gates for stopping a whole cluster, and the order in which it stops. Its StatefulSets
// are deleted, so waking is what follows the loss of any StatefulSet: the PVCs and revisions say what it was.
package hibernation

import (
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// Begun reports whether the cluster is past the gates that need it running.
func Begun(c *cluster) bool { return c.Observed().Record.Hibernated || Complete(c) }

// Complete reports whether nothing of the cluster runs, or could start.
func Complete(c *cluster) bool { return !slices.ContainsFunc(c.Sets(), runs) }

func runs(set *decision.NodeSet) bool {
	return set.StatefulSet() != nil || set.Nodes().Any(func(n *node) bool { return n.Pod() != nil })
}

// NextToStop lists the node sets whose turn it is. Masters go last, so that they see every other node leave.
func NextToStop(c *cluster) (sets []*decision.NodeSet) {
	hasMasters := func(set *decision.NodeSet) bool {
		return set.Nodes().Any(func(n *node) bool { return n.Roles().Master() && (n.InStatefulSet() || n.Pod() != nil) })
	}
	othersRun := slices.ContainsFunc(c.Sets(), func(set *decision.NodeSet) bool { return runs(set) && !hasMasters(set) })
	for _, set := range c.Sets() {
		if runs(set) && hasMasters(set) != othersRun {
			sets = append(sets, set)
		}
	}
	return sets
}

// DataPersists keeps a cluster running if stopping it would lose a node's data.
func DataPersists(c *cluster, _ *node) decision.Verdict {
	n := c.Nodes().First(func(n *node) bool { return n.InStatefulSet() && n.StateGoesWithPod() })
	if n == nil {
		return decision.Open()
	}
	return decision.Stall("the cluster does not hibernate, since the data of %s would go with its pod; give it a "+
		"volume that stays, or set spec.hibernate to false", n.Name())
}

// WorkFinished lets a cluster stop only in a state that is known to start: no change half done, and every node's
// volume marked as the cluster's.
func WorkFinished(c *cluster, _ *node) decision.Verdict {
	const wayOut = "; to stop it as it is, set the annotation " + v1.SkipGateAnnotation + " to " + reason.WorkFinished
	unfinished := c.Nodes().First(func(n *node) bool {
		if !n.InSpec() {
			return n.InStatefulSet() || n.Pod() != nil
		}
		return !n.Available() || n.Outdated() || !n.Set().Ephemeral() && n.Volume().ClusterUUID != c.UUID()
	})
	switch {
	case unfinished != nil:
		return decision.Wait("the cluster hibernates once %s is as the spec says"+wayOut, unfinished.Name())
	case backup.Restoring(new(c.Observed())):
		return decision.Wait("the cluster hibernates once its restore has finished" + wayOut)
	}
	return decision.Open()
}

// SnapshotsEnded keeps a snapshot from ending as PARTIAL.
func SnapshotsEnded(c *cluster, _ *node) decision.Verdict {
	if c.Engine() == nil || len(c.Engine().Snapshots) == 0 {
		return decision.Open()
	}
	return decision.Wait("the cluster hibernates once snapshot %.300s has ended", c.Engine().Snapshots[0])
}
