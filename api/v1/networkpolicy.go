package v1

import networkingv1 "k8s.io/api/networking/v1"

// NetworkPolicy limits the cluster's pods, in both directions, to the flows that they need.
type NetworkPolicy struct {
	// Whether the operator creates the NetworkPolicies; false by default. Changing this, or any of the lists, restarts
	// nothing.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// Who may connect to port 9200 of the nodes, beside the operator, dashboards and the exporter. Nobody by default,
	// so list your applications.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Clients []networkingv1.NetworkPolicyPeer `json:"clients,omitempty"`

	// Who may connect to dashboards, on port 5601; nobody by default.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	DashboardsClients []networkingv1.NetworkPolicyPeer `json:"dashboardsClients,omitempty"`

	// Who may connect to the exporter, on port 9114; nobody by default.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	MonitoringClients []networkingv1.NetworkPolicyPeer `json:"monitoringClients,omitempty"`

	// Where the nodes, dashboards and the exporter may connect to, beside the nodes, DNS, and the ports of the spec's
	// repositories, plugins and identity providers. Nowhere else by default.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Egress []networkingv1.NetworkPolicyEgressRule `json:"egress,omitempty"`
}

// NetworkPolicyStatus reports on the cluster's NetworkPolicies.
type NetworkPolicyStatus struct {
	// Whether they are stored as the spec says. Only a network plugin that knows NetworkPolicies enforces them.
	Applied bool `json:"applied"`
	// What is in the way, if they are not applied.
	// +optional
	Message string `json:"message,omitempty"`
}
