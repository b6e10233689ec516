package v1

import (
	"k8s.io/apimachinery/pkg/runtime"
)

// Monitoring runs the Prometheus community's Elasticsearch exporter, as the Deployment <cluster>-exporter.
type Monitoring struct {
	// Whether the exporter runs; false by default. Changing it restarts no node.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// The exporter's image. The default is quay.io/prometheuscommunity/elasticsearch-exporter, in the release that
	// this operator was tested with.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// A partial pod template (metadata and spec), merged by name over the operator's, whose container is `exporter`.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate *runtime.RawExtension `json:"podTemplate,omitempty"`
}

// DeploymentStatus reports on a Deployment that runs beside the nodes. Its trouble holds back no work on them.
type DeploymentStatus struct {
	// Whether all of its pods run the current spec, and are ready.
	Ready bool `json:"ready"`
	// What it waits for, if it is not ready.
	// +optional
	Message string `json:"message,omitempty"`
}
