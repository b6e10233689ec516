package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SearchCluster is an Elasticsearch or OpenSearch cluster. An edit that would harm it is refused;
// an admitted edit finishes by itself, or the status says what it waits for.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=search
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Health",type=string,JSONPath=`.status.health`
// +kubebuilder:printcolumn:name="Nodes",type=string,JSONPath=`.status.availableNodes`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Waiting for",type=string,JSONPath=`.status.waitingFor`,priority=1
type SearchCluster struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The cluster that you want. The operator never writes it.
	// +required
	Spec SearchClusterSpec `json:"spec"`

	// What runs now, and what is left to do.
	// +optional
	// +kubebuilder:default={}
	Status SearchClusterStatus `json:"status,omitzero"`
}

// SearchClusterList is a list of SearchClusters.
//
// +kubebuilder:object:root=true
type SearchClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []SearchCluster `json:"items"`
}

// Engine names a search engine.
//
// +kubebuilder:validation:Enum=OpenSearch;Elasticsearch
type Engine string

// The supported engines.
const (
	OpenSearch    Engine = "OpenSearch"
	Elasticsearch Engine = "Elasticsearch"
)

// SearchClusterSpec describes a cluster.
type SearchClusterSpec struct {
	// The engine to run. It cannot be changed later.
	// +required
	Engine Engine `json:"engine"`

	// The engine's version, such as 2.19.1. Raising it starts a rolling upgrade, which cannot be
	// undone once a node has started on the new version.
	// +required
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(0|[1-9][0-9]{0,3})([.](0|[1-9][0-9]{0,3})){2}$')`,message="must be a release's three numbers, such as 2.19.1; a tag such as latest belongs in spec.image"
	Version string `json:"version"`

	// The container image, which must hold the engine at spec.version in the vendor's layout.
	// The default is the vendor's image of that version.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Engine settings for every node's config file, dotted or nested. A node set's own settings win. Changing them
	// restarts the nodes; for a dynamic setting, clusterSettings spares that.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`

	// Dynamic settings, dotted or nested, which are stored as persistent cluster settings. Changing them restarts
	// nothing. One that is changed in the engine is put back, and one that is removed here is reset.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	ClusterSettings *runtime.RawExtension `json:"clusterSettings,omitempty"`

	// TLS and authentication, which are on by default.
	// +optional
	// +kubebuilder:default={}
	Security Security `json:"security,omitzero"`

	// Secrets whose entries go into every node's keystore. A change to such an entry restarts the nodes.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	SecureSettings []SecureSettings `json:"secureSettings,omitempty"`

	// Plugins that every node installs before it starts: an official plugin's name, Maven
	// coordinates, or the URL of a zip file.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	Plugins []string `json:"plugins,omitempty"`

	// Leaves the pods' user, group and fsGroup unset, for a platform that assigns them, such as OpenShift. The default
	// is false.
	// +optional
	PlatformAssignsUser bool `json:"platformAssignsUser,omitempty"`

	// The type, labels and annotations of the client Service, <cluster>-http. Changing them restarts nothing.
	// +optional
	Service Service `json:"service,omitzero"`

	// More Services for clients, under any name. Their names go into the HTTP certificate, unless that is your own.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Services []ExtraService `json:"services,omitempty"`

	// NetworkPolicies that limit the cluster's pods, in both directions, to the connections that they need. Off by
	// default.
	// +optional
	NetworkPolicy NetworkPolicy `json:"networkPolicy,omitzero"`

	// Runs OpenSearch Dashboards or Kibana, as the engine requires, in the Deployment <cluster>-dashboards; none by
	// default. It has no version of its own, and follows the nodes once all of them have been upgraded.
	// +optional
	Dashboards *Dashboards `json:"dashboards,omitempty"`

	// Snapshot repositories, schedules, a snapshot before each upgrade, and a snapshot to start from.
	// +optional
	Snapshots *Snapshots `json:"snapshots,omitempty"`

	// Runs a Prometheus exporter of the engine's metrics, in the Deployment <cluster>-exporter. Off by default.
	// +optional
	Monitoring Monitoring `json:"monitoring,omitzero"`

	// Whether Elasticsearch's node shutdown and desired nodes APIs are used. Each is used only while every node has
	// it, so never on OpenSearch. Changing this restarts nothing.
	// +optional
	Orchestration Orchestration `json:"orchestration,omitzero"`

	// How many pods a change may take down or add at one time, across all node sets.
	// +optional
	// +kubebuilder:default={}
	ChangeBudget ChangeBudget `json:"changeBudget,omitzero"`

	// When and how nodes are restarted: a canary, maintenance windows, or a zone at a time. Changing it restarts
	// nothing.
	// +optional
	Rollout Rollout `json:"rollout,omitzero"`

	// What happens to nodes that are lost or hung.
	// +optional
	Recovery Recovery `json:"recovery,omitzero"`

	// The PodDisruptionBudgets that make evictions wait until the cluster can spare a node. On by default.
	// +optional
	PodDisruptionBudget PodDisruptionBudget `json:"podDisruptionBudget,omitzero"`

	// While true, the cluster has no pods. Its volumes and credentials stay, and it wakes as the same cluster. The
	// default is false.
	// +optional
	Hibernate bool `json:"hibernate,omitempty"`

	// While true, no pod is restarted, drained or removed, and pods keep their template. Nodes are still added, and
	// the status stays current. The default is false.
	// +optional
	// +kubebuilder:default=false
	Paused bool `json:"paused,omitempty"`

	// While true, the API server refuses to delete the SearchCluster or its namespace, also for a tool that replaces
	// objects by force. Changing it restarts nothing. The default is false.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`

	// What happens to the PVCs of the data volumes.
	// +optional
	// +kubebuilder:default={}
	VolumeClaimPolicy VolumeClaimPolicy `json:"volumeClaimPolicy,omitzero"`

	// Groups of identical nodes. Each becomes the StatefulSet <cluster>-<name>.
	// +required
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	NodeSets []NodeSet `json:"nodeSets"`
}

// ChangeBudget limits how much of a cluster a change touches at once.
type ChangeBudget struct {
	// How many nodes may be down at once; 1 by default. Master-eligible nodes always go one at a time. With
	// rollout.byZone, a zone's data nodes may exceed it.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	MaxUnavailable *int32 `json:"maxUnavailable,omitempty"`

	// How many pods may exist above the desired total while node sets are replaced.
	// Unlimited by default.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	MaxSurge *int32 `json:"maxSurge,omitempty"`
}

// ClaimFate is the retention policy for a PVC that is no longer used.
//
// +kubebuilder:validation:Enum=Retain;Delete
type ClaimFate string

// The retention policies for a PVC.
const (
	RetainClaim ClaimFate = "Retain"
	DeleteClaim ClaimFate = "Delete"
)

// VolumeClaimPolicy says when PVCs are deleted.
type VolumeClaimPolicy struct {
	// For the PVC of a node that is removed. Delete, which is the default, applies only to a PVC that was seen
	// drained.
	// +optional
	// +kubebuilder:default=Delete
	WhenScaled ClaimFate `json:"whenScaled,omitempty"`

	// For all PVCs, when the SearchCluster is deleted; Retain by default. Delete destroys the data, and the Secrets
	// with the CA and the admin's password. After a change to Retain, wait until the cluster is Ready before you
	// delete it.
	// +optional
	// +kubebuilder:default=Retain
	WhenDeleted ClaimFate `json:"whenDeleted,omitempty"`
}

// NodeSet is a group of identical nodes.
type NodeSet struct {
	// The set's name. Its pods are called <cluster>-<name>-<n>.
	// +required
	// +kubebuilder:validation:MaxLength=50
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')`,message="must be lower-case letters, digits and '-', with no '-' at either end, because it becomes part of pod names"
	Name string `json:"name"`

	// The number of nodes; 1 by default. With autoscaling it is the minimum.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Count int32 `json:"count"`

	// The nodes' roles; master, data and ingest by default. An empty list makes coordinating-only nodes. On
	// OpenSearch, master and cluster_manager are the same role, and each version is given the name that it wants.
	// +optional
	// +listType=atomic
	// +kubebuilder:default={master,data,ingest}
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=64
	Roles []string `json:"roles,omitzero"`

	// The zone to run in, as in the Kubernetes nodes' label topology.kubernetes.io/zone; any by default. Once a set of
	// data nodes has one, the copies of each shard are spread over the zones.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Zone string `json:"zone,omitempty"`

	// CPU and memory of the engine container. With no memory request or limit, the limit is 2Gi. The memory request is
	// the limit by default.
	// +optional
	// +kubebuilder:default={limits: {memory: "2Gi"}}
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// The size of the Java heap, such as 1Gi. The default is half the memory limit, or half the request
	// if there is no limit, and at most 31Gi. An -Xmx in the engine's Java options wins.
	// +optional
	Heap *resource.Quantity `json:"heap,omitempty"`

	// Where each node keeps its data: by default, on a PVC of 10Gi.
	// +optional
	// +kubebuilder:default={size: "10Gi"}
	Storage Storage `json:"storage,omitzero"`

	// Engine settings for this set, dotted or nested. They win over spec.config, and null unsets one.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`

	// Lets the operator grow this data node set's volumes, and add and remove nodes, by disk use. The set's count and
	// storage.size are the minimum. Off by default.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// More keystore entries for this set. They win over those of spec.secureSettings.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	SecureSettings []SecureSettings `json:"secureSettings,omitempty"`

	// More plugins for this set, beside those of spec.plugins.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	Plugins []string `json:"plugins,omitempty"`

	// A partial pod template (metadata and spec), merged by name over the operator's, whose
	// container is `engine` and whose init container is `prepare`.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate *runtime.RawExtension `json:"podTemplate,omitempty"`

	// Init containers in the order in which they must run, including any that an injector adds.
	// It reorders nothing, and changing it restarts nothing.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	InitOrder []string `json:"initOrder,omitempty"`
}

// Storage describes the data volume of each node in a set.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.ephemeral) && self.ephemeral && has(self.storageClassName))",message="ephemeral storage has no storage class; remove storageClassName or ephemeral"
// +kubebuilder:validation:XValidation:rule="!(has(self.ephemeral) && self.ephemeral && (has(self.labels) || has(self.annotations)))",message="ephemeral storage has no PVCs to label or annotate; remove labels and annotations, or ephemeral"
// +kubebuilder:validation:XValidation:rule="!(has(self.ephemeral) && self.ephemeral && has(self.claimTemplateName))",message="ephemeral storage has no PVCs to name; remove claimTemplateName or ephemeral"
type Storage struct {
	// The size of each volume, 10Gi by default. It can grow if the storage class allows that, and cannot shrink. For
	// ephemeral storage it is a limit past which the pod is evicted, and there is none by default.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// The volumes' storage class. The default is the Kubernetes cluster's default class. It cannot change once the
	// PVCs are bound.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// The name of the volume claim template: each PVC is called <claimTemplateName>-<pod>. It is `data` by default,
	// and cannot change. Set it to keep the PVCs of StatefulSets that another tool made.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	ClaimTemplateName string `json:"claimTemplateName,omitempty"`

	// Labels for the PVCs. Changing them restarts nothing.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the PVCs. Changing them restarts nothing.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// Keeps the data in an emptyDir, where it is lost with the pod. A data node is then drained before every restart.
	// It is false by default, and cannot change.
	// +optional
	Ephemeral bool `json:"ephemeral,omitempty"`
}
