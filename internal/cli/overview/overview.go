// Package overview sums up a SearchCluster and its pods, for people and for scripts.
package overview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Cluster is what `status` shows. Scripts rely on its JSON names.
type Cluster struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Engine    v1.Engine `json:"engine"`
	// Version is the lowest that runs.
	Version        string    `json:"version"`
	DesiredVersion string    `json:"desiredVersion"`
	Phase          v1.Phase  `json:"phase"`
	Health         v1.Health `json:"health"`
	AvailableNodes string    `json:"availableNodes"`
	Ready          bool      `json:"ready"`
	Paused         bool      `json:"paused"`
	// Current is false while the status describes an earlier spec.
	Current bool `json:"current"`
	// Contradicted means that fewer pods are ready than the status counts as available.
	Contradicted  bool                        `json:"contradicted,omitempty"`
	Blocker       *Blocker                    `json:"blocker,omitempty"`
	Progress      []Progress                  `json:"progress"`
	NodeSets      []NodeSet                   `json:"nodeSets"`
	Nodes         []Node                      `json:"nodes"`
	Certificates  []v1.CertificateStatus      `json:"certificates,omitempty"`
	Snapshots     *v1.SnapshotsStatus         `json:"snapshots,omitempty"`
	Schedules     []v1.SnapshotScheduleStatus `json:"snapshotSchedules,omitempty"`
	Monitoring    *v1.DeploymentStatus        `json:"monitoring,omitempty"`
	Dashboards    *v1.DashboardsStatus        `json:"dashboards,omitempty"`
	NetworkPolicy *v1.NetworkPolicyStatus     `json:"networkPolicy,omitempty"`
	Autoscaling   []v1.AutoscalingStatus      `json:"autoscaling,omitempty"`
	Notices       []v1.Notice                 `json:"notices,omitempty"`
}

// Blocker is what the cluster waits for.
type Blocker struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Stalled means that somebody has to act.
	Stalled bool `json:"stalled"`
}

// NodeSet counts the nodes of a set.
type NodeSet struct {
	v1.NodeSetStatus `json:",inline"`
	// Roles is nil for a set that the spec no longer has.
	Roles []string `json:"roles"`
}

// Node is a node that has a pod, a pending step or both.
type Node struct {
	v1.PendingNode `json:",inline"`
	// Pod is the state of its pod in a word, and empty if pods could not be read.
	Pod           string `json:"pod,omitempty"`
	ElectedMaster bool   `json:"electedMaster,omitempty"`
}

// Of sums a cluster up. pods is nil if they could not be read. earlier is the last overview of
// the same cluster, if there is one.
func Of(cluster *v1.SearchCluster, pods *corev1.PodList, earlier *Cluster) *Cluster {
	status := &cluster.Status
	current, contradicted := status.ObservedGeneration == cluster.Generation, contradicts(pods, status)
	return &Cluster{
		Namespace: cluster.Namespace, Name: cluster.Name, Engine: cluster.Spec.Engine,
		Version: status.Version, DesiredVersion: cluster.Spec.Version,
		Phase: status.Phase, Health: cmp.Or(status.Health, v1.HealthUnknown), AvailableNodes: status.AvailableNodes,
		Ready:  current && !contradicted && meta.IsStatusConditionTrue(status.Conditions, v1.ConditionReady),
		Paused: cluster.Spec.Paused, Current: current, Contradicted: contradicted,
		Blocker: blockerOf(status), Progress: progressOf(status, earlier),
		NodeSets: nodeSetsOf(cluster), Nodes: nodesOf(cluster, pods),
		Certificates: status.Certificates, Snapshots: status.Snapshots, Schedules: status.SnapshotSchedules,
		Monitoring: status.Monitoring, Dashboards: status.Dashboards, NetworkPolicy: status.NetworkPolicy,
		Autoscaling: status.Autoscaling, Notices: status.Notices,
	}
}

// contradicts looks only for too few ready pods, since a ready pod can rightly count as unavailable.
func contradicts(pods *corev1.PodList, status *v1.SearchClusterStatus) bool {
	if pods == nil {
		return false
	}
	counted, _, _ := strings.Cut(status.AvailableNodes, "/")
	unmatched, _ := strconv.Atoi(counted) // none, before the first report
	for i := range pods.Items {
		if pod := &pods.Items[i]; pod.Labels[names.NodeSetLabel] != "" && podstate.Ready(pod) {
			unmatched--
		}
	}
	return unmatched > 0
}

func blockerOf(status *v1.SearchClusterStatus) *Blocker {
	if status.WaitingFor == "" {
		return nil
	}
	stalled := meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled)
	blocker := &Blocker{Message: status.WaitingFor, Stalled: stalled}
	if ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady); ready != nil {
		blocker.Reason = ready.Reason
	}
	return blocker
}

func nodeSetsOf(cluster *v1.SearchCluster) []NodeSet {
	sets := []NodeSet{}
	for i := range cluster.Spec.NodeSets {
		set := &cluster.Spec.NodeSets[i]
		sets = append(sets, NodeSet{v1.NodeSetStatus{Name: set.Name, Desired: set.Count}, set.RoleNames()})
	}
	for _, counted := range cluster.Status.NodeSets {
		if i := slices.IndexFunc(sets, func(set NodeSet) bool { return set.Name == counted.Name }); i >= 0 {
			sets[i].NodeSetStatus = counted
		} else {
			sets = append(sets, NodeSet{NodeSetStatus: counted})
		}
	}
	return sets
}

func nodesOf(cluster *v1.SearchCluster, pods *corev1.PodList) []Node {
	byName := map[string]*Node{}
	for _, pending := range cluster.Status.PendingNodes {
		byName[pending.Name] = &Node{PendingNode: pending}
		if pods != nil {
			byName[pending.Name].Pod = "Absent"
		}
	}
	for i := range cmp.Or(pods, &corev1.PodList{}).Items {
		pod := &pods.Items[i]
		if pod.Labels[names.NodeSetLabel] == "" {
			continue // the pod that tries an image is no node
		}
		node := cmp.Or(byName[pod.Name], &Node{PendingNode: v1.PendingNode{Name: pod.Name}})
		node.Pod, node.Version = stateOf(pod), cmp.Or(node.Version, pod.Labels[names.VersionLabel])
		byName[pod.Name] = node
	}
	nodes := []Node{}
	for _, node := range byName {
		node.ElectedMaster = cluster.Status.Facts != nil && cluster.Status.Facts.ElectedMaster == node.Name
		nodes = append(nodes, *node)
	}
	slices.SortFunc(nodes, func(a, b Node) int {
		first, _ := names.Ordinal(a.Name)
		second, _ := names.Ordinal(b.Name)
		return cmp.Or(cmp.Compare(withoutOrdinal(a.Name), withoutOrdinal(b.Name)), first-second)
	})
	return nodes
}

func withoutOrdinal(pod string) string { return strings.TrimRight(pod, "0123456789") }

func stateOf(pod *corev1.Pod) string {
	switch {
	case pod.DeletionTimestamp != nil:
		return "Stopping"
	case podstate.Ready(pod):
		return "Ready"
	case podstate.TroubleOf(pod) != nil:
		return "Failing"
	}
	return "Starting"
}

// upgrading reports whether a node still runs a version below the spec's.
func (c *Cluster) upgrading() bool {
	return c.Version != "" && engine.VersionOf(c.Version).Before(engine.VersionOf(c.DesiredVersion))
}
