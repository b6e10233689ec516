package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Dashboards runs OpenSearch Dashboards or Kibana, as the Deployment and Service <cluster>-dashboards. It has no
// version of its own: it follows the nodes once all of them have been upgraded.
type Dashboards struct {
	// The number of pods; 1 by default.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Count *int32 `json:"count,omitempty"`

	// The image, without a tag or with {version} in its tag. The default is the vendor's.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Where browsers reach it, such as https://logs.example.com. Single sign-on needs it. A path becomes the base
	// path.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	URL string `json:"url,omitempty"`

	// Whether port 5601 has TLS. By default it has if port 9200 has. With security.enabled false it never has.
	// +optional
	TLS *bool `json:"tls,omitempty"`

	// A Secret of your own with tls.crt and tls.key. By default the cluster's CA issues the certificate.
	// +optional
	CertificateSecretName SecretName `json:"certificateSecretName,omitempty"`

	// CPU and memory. With no memory request or limit, the limit is 1536Mi.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// Settings of OpenSearch Dashboards or Kibana, dotted or nested. For a secret, write ${VARIABLE}, and set that in
	// podTemplate.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`

	// A partial pod template (metadata and spec), merged by name over the operator's, whose container is `dashboards`.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate *runtime.RawExtension `json:"podTemplate,omitempty"`

	// The type, labels and annotations of its Service, <cluster>-dashboards, on port 5601.
	// +optional
	Service Service `json:"service,omitzero"`
}

// DashboardsStatus reports on OpenSearch Dashboards or Kibana.
type DashboardsStatus struct {
	DeploymentStatus `json:",inline"`

	// The version that its Deployment has. In an upgrade that stays the old one until every node has the new one.
	// +optional
	Version string `json:"version,omitempty"`
}
