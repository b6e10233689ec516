package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ConfigKind is the kind of a SearchConfig.
const ConfigKind = "SearchConfig"

// SearchConfig is one team's templates, pipelines, policies and accounts in a SearchCluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Applied",type=string,JSONPath=`.status.applied`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type SearchConfig struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The objects that you want in the engine. The operator never writes it.
	// +required
	Spec SearchConfigSpec `json:"spec"`

	// What of it the engine has.
	// +optional
	// +kubebuilder:default={}
	Status SearchConfigStatus `json:"status,omitzero"`
}

// SearchConfigList is a list of SearchConfigs.
//
// +kubebuilder:object:root=true
type SearchConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []SearchConfig `json:"items"`
}

// SearchConfigSpec maps each object's name to the body that the engine's API takes for it.
type SearchConfigSpec struct {
	// The SearchCluster, in the same namespace.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Cluster string `json:"cluster"`

	// Index templates by name, each as the engine's API takes it. One with settings, mappings, aliases or order at its
	// top is a legacy template, as all are before Elasticsearch 7.8.
	// +optional
	IndexTemplates map[string]runtime.RawExtension `json:"indexTemplates,omitempty"`

	// Component templates by name, each as the engine's API takes it.
	// +optional
	ComponentTemplates map[string]runtime.RawExtension `json:"componentTemplates,omitempty"`

	// Ingest pipelines by name, each as the engine's API takes it.
	// +optional
	IngestPipelines map[string]runtime.RawExtension `json:"ingestPipelines,omitempty"`

	// Lifecycle policies by name, each as the engine's API takes it: ILM's on Elasticsearch, and ISM's on OpenSearch.
	// +optional
	LifecyclePolicies map[string]runtime.RawExtension `json:"lifecyclePolicies,omitempty"`

	// Roles by name, each as the engine's API takes it.
	// +optional
	Roles map[string]runtime.RawExtension `json:"roles,omitempty"`

	// Role mappings by name, each as the engine's API takes it. On OpenSearch a mapping has the name of its role.
	// +optional
	RoleMappings map[string]runtime.RawExtension `json:"roleMappings,omitempty"`

	// Users. Each Secret has the keys username, password and, optionally, roles, with commas between them.
	// +optional
	// +listType=map
	// +listMapKey=secretName
	// +kubebuilder:validation:MaxItems=100
	Users []SecretSource `json:"users,omitempty"`

	// What happens to a template, pipeline or policy that leaves the spec, or whose SearchConfig is deleted; Retain by
	// default. Users, roles and role mappings are always deleted, and an index never is.
	// +optional
	// +kubebuilder:default=Retain
	WhenRemoved RemovalPolicy `json:"whenRemoved,omitempty"`
}

// RemovalPolicy says what happens to an object in the engine that is no longer declared.
//
// +kubebuilder:validation:Enum=Retain;Delete
type RemovalPolicy string

// The removal policies.
const (
	RetainObjects RemovalPolicy = "Retain"
	DeleteObjects RemovalPolicy = "Delete"
)

// SearchConfigStatus reports on a SearchConfig.
type SearchConfigStatus struct {
	// The generation of the spec that this status describes; -1 until the controller has seen it.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Ready: the engine has every object as it is declared. Reconciling: the operator is working towards that.
	// Stalled: it cannot go on until somebody acts.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// The objects that the engine has as they are declared, out of all, such as 4/5.
	// +optional
	Applied string `json:"applied,omitempty"`

	// The first 50 objects that are not as they are declared.
	// +optional
	// +listType=atomic
	Problems []ObjectProblem `json:"problems,omitempty"`
}

// ObjectProblem says why the engine does not have an object as it is declared.
type ObjectProblem struct {
	// The object's place in the spec, such as spec.roles[orders].
	Field string `json:"field"`
	// The problem's stable name.
	Reason string `json:"reason"`
	// The cause, in the engine's words if it has refused, and the way out.
	Message string `json:"message"`
}
