package resources

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// storeRevision returns the actions that make a revision's ConfigMap exist.
func storeRevision(c *cluster, revision podtemplate.Revision) []step.Action {
	live := c.ConfigMap(revision.Name())
	if live != nil && c.Owner().Owns(live) {
		return nil
	}
	return step.Ensure(c.Owner(), live, revision.Name(), func(configMap *corev1.ConfigMap) {
		if live == nil {
			*configMap = *revision.ConfigMap()
		}
	})
}

// collectRevisions deletes the revisions that no pod uses or could be given.
func collectRevisions(c *cluster) *step.Output {
	out := step.NewOutput(decision.ForRevisions)
	for _, set := range c.Sets() {
		// A pod that is missing may be in the making, from the template before this one.
		podMissing := set.Nodes().Any(func(n *node) bool { return n.InStatefulSet() && n.Pod() == nil })
		if !set.TemplateInForce() || set.NextReplicas() != set.Replicas() || podMissing || set.Partition() != nil {
			continue
		}
		for _, id := range set.RevisionIDs() {
			uses := func(n *node) bool { return n.Pod() != nil && n.RevisionID() == id }
			if id != set.Next().ID() && !set.Nodes().Any(uses) {
				out.Add(step.Confirmed(deleteRevision(c, set, id)))
			}
		}
	}
	return out
}

func deleteRevision(c *cluster, set *nodeSet, id string) step.Action {
	return step.Delete{Object: c.ConfigMap(names.RevisionConfigMap(c.Name(), set.Name(), id))}
}
