package model

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// neverRestarted takes a cluster's first restart request back. Any later one is taken back by the value before it.
const neverRestarted = "never"

// Build joins an observation's objects into node sets and nodes. It returns a wait if nothing can be planned.
func Build(observed *input.Observation) (*Model, *step.Wait) {
	if wait := input.Predecessor(observed); wait != nil {
		return nil, wait
	}
	m := &Model{observed: observed, spec: observed.SpecInForce(), owner: OwnerOf(observed.Cluster)}
	if m.spec == nil {
		return nil, observed.Refusal
	}
	m.restart = cmp.Or(observed.Cluster.Annotations[v1.RestartAnnotation], observed.Record.Restart)
	if m.restart == neverRestarted {
		m.restart = ""
	}

	var err error
	if m.release, err = engine.Lookup(m.spec.Engine, m.spec.Version); err != nil {
		return nil, step.Stalled(reason.InvalidSpec, "spec.version: %v", err)
	}
	m.gatherSets()
	for _, set := range m.sets {
		if set.spec != nil {
			if set.target, err = m.revisionFor(set, m.spec, set.spec); err != nil {
				return nil, step.Stalled(reason.InvalidSpec, "node set %s: %v", set.name, err)
			}
		}
		m.gatherNodes(set)
	}
	m.matchMembers()
	m.identify()
	m.survey()
	m.indexShards()
	m.usesShutdown = m.spec.Orchestration.UsesNodeShutdown() && m.AllOffer(engine.NodeShutdown)
	return m, nil
}

// OwnerOf makes objects a cluster's own.
func OwnerOf(cluster *v1.SearchCluster) step.Owner {
	return step.Owner{
		Namespace: cluster.Namespace,
		Labels:    map[string]string{v1.ClusterLabel: cluster.Name, "app.kubernetes.io/managed-by": "shardwarden"},
		Reference: metav1.OwnerReference{
			APIVersion: v1.GroupVersion.String(), Kind: v1.Kind, Name: cluster.Name, UID: cluster.UID, Controller: new(true),
		},
	}
}

func (m *Model) gatherSets() {
	byName, observed := map[string]*NodeSet{}, m.observed
	setNamed := func(name string) *NodeSet {
		if byName[name] == nil {
			byName[name] = &NodeSet{model: m, name: name, stored: map[string]podtemplate.Revision{}}
		}
		return byName[name]
	}
	setOf := func(object metav1.Object) *NodeSet { return setNamed(object.GetLabels()[names.NodeSetLabel]) }
	// A copy of a pod or PVC, made for debugging, has our labels but not our name.
	nodeOf := func(object metav1.Object, pod string) *Node {
		set := setOf(object)
		ordinal, numbered := names.Ordinal(object.GetName())
		if numbered && pod == names.Pod(m.Name(), set.name, ordinal) {
			return set.node(ordinal)
		}
		return &Node{}
	}

	for i := range m.spec.NodeSets {
		setNamed(m.spec.NodeSets[i].Name).spec = &m.spec.NodeSets[i]
	}
	for i := range observed.StatefulSets {
		live := &observed.StatefulSets[i]
		if set := setOf(live); live.Name == names.StatefulSet(m.Name(), set.name) {
			set.statefulSet = live
		}
	}
	for i := range observed.ConfigMaps {
		live := &observed.ConfigMaps[i]
		revision, isRevision := podtemplate.StoredRevision(live)
		if set := setOf(live); isRevision && live.Name == names.RevisionConfigMap(m.Name(), set.name, revision.ID()) {
			set.stored[revision.ID()] = revision
		}
	}
	for i := range observed.Pods {
		nodeOf(&observed.Pods[i], observed.Pods[i].Name).pod = &observed.Pods[i]
	}
	for i := range observed.Claims {
		n := nodeOf(&observed.Claims[i], names.PodOf(&observed.Claims[i]))
		n.pvc, n.volume = &observed.Claims[i], record.OfPVC(&observed.Claims[i])
	}
	delete(byName, "")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		m.sets = append(m.sets, byName[name])
	}
}

func (m *Model) gatherNodes(set *NodeSet) {
	set.findCurrent()
	set.applyAutoscaling()
	if set.statefulSet != nil && !set.current.Exists() && (set.spec != nil || set.replicas > 0) {
		set.current = set.lostRevision()
	}
	// The revision that a missing StatefulSet held may have gone with it, and left only an older one.
	ranNewer := func(n *Node) bool { return set.current.Version().Before(n.volume.HighestVersion) }
	if set.statefulSet == nil && set.current.Exists() && set.target.Exists() && set.nodes.Any(ranNewer) {
		set.current = set.target
	}
	if size := max(set.replicas, set.Desired()); size > 0 {
		set.node(size - 1)
	}
	var roles engine.Roles
	if revision := cmp.Or(set.current, set.target); revision.Exists() {
		roles = revision.Roles()
	}
	for _, n := range set.nodes {
		n.roles = roles
		if n.pod != nil {
			n.roles = podtemplate.RolesOf(n.pod)
			n.outdated = set.target.Exists() && n.RevisionID() != set.target.ID()
			n.pvcVanished = len(m.observed.VanishedPVCs) > 0 && slices.Contains(m.observed.VanishedPVCs, names.PVCOf(n.pod))
		}
		n.index = len(m.nodes)
		m.nodes = append(m.nodes, n)
	}
}

// matchMembers pairs by name and pod UID, so that no pod is credited with what another node, or
// its own predecessor, reports.
func (m *Model) matchMembers() {
	if m.Engine() == nil {
		return
	}
	members := make(map[[2]string]*engine.Node, len(m.Engine().Nodes))
	for i := range m.Engine().Nodes {
		member := &m.Engine().Nodes[i]
		members[[2]string{member.Name, member.PodUID}] = member
	}
	for _, n := range m.nodes {
		if n.pod != nil {
			n.member = members[[2]string{n.name, string(n.pod.UID)}]
		}
	}
}

func (m *Model) survey() {
	stale := sets.New(m.observed.Security.Stale...)
	for _, n := range m.nodes {
		n.stage, n.needsCertificate = n.findStage(), stale.Has(n.name)
		n.readRequests()
		n.readSite()
	}
	m.anyReady = m.nodes.Any(func(n *Node) bool { return podstate.Engine(n.pod).Ready })
	m.unreachable = m.whyUnreachable()
	m.nextWindow = schedule.NextOpening(m.spec.Rollout.Windows, m.Now())
}
