package v1

import corev1 "k8s.io/api/core/v1"

// Service shapes the client Service. Changing it restarts nothing.
type Service struct {
	// ClusterIP, which is the default, NodePort or LoadBalancer.
	// +optional
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// Labels for the Service. One that is removed here is removed there; those of others stay.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the Service. One that is removed here is removed there; those of others stay.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// The port on each Kubernetes node, for NodePort and LoadBalancer. Without it, the port that the Service has
	// stays, or Kubernetes chooses one.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	NodePort int32 `json:"nodePort,omitempty"`

	// For NodePort and LoadBalancer: Cluster, which is the default, or Local, which keeps clients'
	// addresses and serves only from Kubernetes nodes that run one of its pods.
	// +optional
	// +kubebuilder:validation:Enum=Cluster;Local
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// The implementation of the load balancer; the cloud's by default. Changing it replaces the load balancer, and so
	// its address.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	LoadBalancerClass string `json:"loadBalancerClass,omitempty"`

	// The clients that the load balancer admits, such as 10.0.0.0/8. By default it admits all.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=64
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`
}

// ExtraService is one more Service for clients. Its names go into the HTTP certificate, unless that is your own.
type ExtraService struct {
	// The Service's whole name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// The node sets that it leads to. By default these are all but dedicated masters. Naming more than one gives
	// their pods a label, for which they restart once.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=50
	NodeSets []string `json:"nodeSets,omitempty"`

	// The Service's port; 9200 by default.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`

	Service `json:",inline"`
}

// IsExternal reports whether the Service is opened to clients outside Kubernetes.
func (s *Service) IsExternal() bool {
	return s.Type == corev1.ServiceTypeNodePort || s.Type == corev1.ServiceTypeLoadBalancer
}
