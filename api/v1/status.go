package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The types of a SearchCluster's conditions.
const (
	// ConditionReady is true when the current generation fully runs and the cluster is not red.
	ConditionReady = "Ready"
	// ConditionReconciling is true while the operator works towards the spec.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when the work cannot go on until somebody acts. A cause that could pass has to last first.
	ConditionStalled = "Stalled"
)

// Phase sums up what a cluster is doing.
type Phase string

// The phases.
const (
	PhaseCreating   Phase = "Creating"
	PhaseRunning    Phase = "Running"
	PhaseScaling    Phase = "Scaling"
	PhaseRestarting Phase = "Restarting"
	PhaseUpgrading  Phase = "Upgrading"
	PhaseResizing   Phase = "Resizing"
	PhaseRecovering Phase = "Recovering"
	PhasePaused     Phase = "Paused"
	PhaseStalled    Phase = "Stalled"

	PhaseHibernating Phase = "Hibernating"
	PhaseHibernated  Phase = "Hibernated"
)

// Health is the engine's own verdict on its shards.
type Health string

// The health values.
const (
	HealthGreen   Health = "green"
	HealthYellow  Health = "yellow"
	HealthRed     Health = "red"
	HealthUnknown Health = "unknown"
)

// Step is what has to happen to a node next.
type Step string

// The steps.
const (
	StepCreate  Step = "Create"
	StepJoin    Step = "Join"
	StepRestart Step = "Restart"
	StepUpgrade Step = "Upgrade"
	StepResize  Step = "Resize"
	StepRemove  Step = "Remove"
	StepReplace Step = "Replace"
)

// SearchClusterStatus reports on a cluster.
type SearchClusterStatus struct {
	// The generation of the spec that this status describes; -1 until the controller has seen it.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Ready: the current generation fully runs and the cluster is not red. Reconciling: the operator
	// is working towards the spec. Stalled: it cannot go on until somebody acts. While a pause or a canary
	// holds work back, and while the cluster is hibernated, none of them is true.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// One of Creating, Running, Scaling, Restarting, Upgrading, Resizing, Recovering, Paused, Hibernating, Hibernated
	// and Stalled. Recovering means not Ready, with no change under way, or that a node is getting a new volume.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// The engine's health: green, yellow or red, or unknown when it does not answer.
	// +optional
	Health Health `json:"health,omitempty"`

	// The lowest version that a node runs. While none runs, the last that was seen.
	// +optional
	Version string `json:"version,omitempty"`

	// Nodes that are ready and in the cluster, out of the desired total, such as 4/5.
	// +optional
	AvailableNodes string `json:"availableNodes,omitempty"`

	// What the cluster waits for, in plain words. The conditions' reason is its name. Empty when it waits for nothing.
	// +optional
	WaitingFor string `json:"waitingFor,omitempty"`

	// The engine's cluster UUID, recorded when the cluster formed. If the nodes report another, none is restarted or
	// removed until you accept it.
	// +optional
	ClusterUUID string `json:"clusterUUID,omitempty"`

	// Progress by node set, including sets that are being removed.
	// +optional
	// +listType=map
	// +listMapKey=name
	NodeSets []NodeSetStatus `json:"nodeSets,omitempty"`

	// Nodes with a pending step; at most 100. Those that hold the cluster up come first,
	// and those that only wait their turn last.
	// +optional
	// +listType=map
	// +listMapKey=name
	PendingNodes []PendingNode `json:"pendingNodes,omitempty"`

	// How many more nodes have a pending step than pendingNodes lists.
	// +optional
	OmittedPendingNodes int32 `json:"omittedPendingNodes,omitempty"`

	// Things worth knowing that hold nothing up.
	// +optional
	// +listType=map
	// +listMapKey=reason
	Notices []Notice `json:"notices,omitempty"`

	// Which of NodeShutdown, DesiredNodes and ServiceAccounts every node has, for other controllers to read.
	// +optional
	// +listType=set
	Capabilities []Capability `json:"capabilities,omitempty"`

	// When each certificate of a secured cluster expires.
	// +optional
	// +listType=map
	// +listMapKey=name
	Certificates []CertificateStatus `json:"certificates,omitempty"`

	// The snapshot before the latest upgrade, and the restore.
	// +optional
	Snapshots *SnapshotsStatus `json:"snapshots,omitempty"`

	// The snapshot schedules. They do not count towards Ready.
	// +optional
	// +listType=map
	// +listMapKey=name
	SnapshotSchedules []SnapshotScheduleStatus `json:"snapshotSchedules,omitempty"`

	// The exporter. It does not count towards Ready.
	// +optional
	Monitoring *DeploymentStatus `json:"monitoring,omitempty"`

	// OpenSearch Dashboards or Kibana, if the spec has it. It does not count towards Ready.
	// +optional
	Dashboards *DashboardsStatus `json:"dashboards,omitempty"`

	// The NetworkPolicies, if the spec enables them. They do not count towards Ready.
	// +optional
	NetworkPolicy *NetworkPolicyStatus `json:"networkPolicy,omitempty"`

	// The number of nodes and the volume size that the operator has chosen for each node set with autoscaling.
	// +optional
	// +listType=map
	// +listMapKey=name
	Autoscaling []AutoscalingStatus `json:"autoscaling,omitempty"`

	// What admission needs to know from the engine: at most 30 s old, and absent while it does not answer.
	// +optional
	Facts *Facts `json:"facts,omitempty"`
}

// Facts is what the engine says about its data. The metrics are rounded, so that indexing changes none of them often.
type Facts struct {
	// The name of the elected master.
	// +optional
	ElectedMaster string `json:"electedMaster,omitempty"`
	// How many indices are too old for the next major version.
	// +optional
	OldIndexCount int32 `json:"oldIndexCount,omitempty"`
	// The first 20 indices that are too old for the next major version.
	// +optional
	// +listType=atomic
	OldIndices []string `json:"oldIndices,omitempty"`
	// The largest number of copies of each shard, primary included, that an index requires.
	// +optional
	MostCopies int32 `json:"mostCopies,omitempty"`
	// An index that requires mostCopies copies.
	// +optional
	MostCopiesIndex string `json:"mostCopiesIndex,omitempty"`
	// The first 20 indices with a primary shard that has held data and is on no node.
	// +optional
	// +listType=atomic
	UnavailableIndices []string `json:"unavailableIndices,omitempty"`
	// An index that has no replicas, if there is one.
	// +optional
	UnreplicatedIndex string `json:"unreplicatedIndex,omitempty"`
	// The size of all shard copies, to within a twentieth of the disks' size.
	// +optional
	DataSize resource.Quantity `json:"dataSize,omitzero"`
	// By node set, the size of its smallest disk, which can exceed what the PVC requests.
	// +optional
	DiskSizes map[string]resource.Quantity `json:"diskSizes,omitempty"`
}

// NodeSetStatus counts the nodes of one set.
type NodeSetStatus struct {
	// The set's name.
	Name string `json:"name"`
	// The number of nodes that the spec asks for, or that autoscaling has chosen.
	Desired int32 `json:"desired"`
	// The number of nodes that are ready and in the cluster.
	Available int32 `json:"available"`
	// The number of pods that were made from the current spec.
	Updated int32 `json:"updated"`
}

// PendingNode is a node that something has yet to happen to.
type PendingNode struct {
	// The name of the node, and of its pod.
	Name string `json:"name"`
	// The version that the node says it runs. Empty while it is out of the cluster.
	// +optional
	Version string `json:"version,omitempty"`
	// The next step: Create, Join, Restart, Upgrade, Resize, Replace or Remove.
	Step Step `json:"step"`
	// The name of the gate or wait that holds the step back.
	// +optional
	BlockedBy string `json:"blockedBy,omitempty"`
	// The pod, shard or object that the step waits for, in plain words.
	// +optional
	Message string `json:"message,omitempty"`
	// When the node was found to have left the cluster, if its engine still runs.
	// +optional
	LeftAt *metav1.Time `json:"leftAt,omitempty"`
}

// Notice is something worth knowing about a cluster.
type Notice struct {
	// The notice's stable name.
	Reason string `json:"reason"`
	// What was noticed and what to do about it.
	Message string `json:"message"`
}
