package credentials

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// ensureSystemIndices protects them in a new cluster, and never in one whose clients may already rely on reading them.
// The choice is kept in the authority's Secret, which stays with the PVCs. If that is lost, the revisions show it.
func (p *preparer) ensureSystemIndices() {
	if len(p.Release.SystemIndexProtection()) == 0 {
		return
	}
	recorded := p.stored(names.AuthoritySecret(p.Cluster.Name))[systemIndicesKey] != nil
	rendered := slices.ContainsFunc(p.ConfigMaps, func(c corev1.ConfigMap) bool {
		return podtemplate.ProtectsSystemIndices(&c)
	})
	if recorded || rendered || !p.hasBegun() {
		p.authority[systemIndicesKey] = []byte("protected")
		return
	}
	p.result.OpenSystemIndices = true
}

// hasBegun reports whether a node has run on the cluster's volumes, or a secured one could at any moment.
func (p *preparer) hasBegun() bool {
	secured := func(set appsv1.StatefulSet) bool {
		return podtemplate.Secured(&corev1.Pod{Spec: set.Spec.Template.Spec})
	}
	started := func(pod corev1.Pod) bool { return podtemplate.Secured(&pod) || podstate.HasRun(&pod) }
	used := func(pvc corev1.PersistentVolumeClaim) bool {
		recorded := record.OfPVC(&pvc)
		return recorded.ClusterUUID != "" || recorded.HighestVersion.Known()
	}
	return p.Cluster.Status.ClusterUUID != "" || slices.ContainsFunc(p.StatefulSets, secured) ||
		slices.ContainsFunc(p.Pods, started) || slices.ContainsFunc(p.Claims, used)
}
