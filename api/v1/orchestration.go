package v1

// Orchestration chooses among Elasticsearch's own means. Each is used only while every node offers it.
type Orchestration struct {
	// Whether restarts and removals go through the node shutdown API. If not, allocation settings do
	// the work. The default is true.
	// +optional
	NodeShutdown *bool `json:"nodeShutdown,omitempty"`

	// Whether the engine is told which nodes the spec asks for, through the desired nodes API. The default is true.
	// +optional
	DesiredNodes *bool `json:"desiredNodes,omitempty"`
}

// UsesNodeShutdown applies the default.
func (o Orchestration) UsesNodeShutdown() bool { return o.NodeShutdown == nil || *o.NodeShutdown }

// UsesDesiredNodes applies the default.
func (o Orchestration) UsesDesiredNodes() bool { return o.DesiredNodes == nil || *o.DesiredNodes }

// Capability is something that a node can do.
type Capability string

// The capabilities.
const (
	CapabilityNodeShutdown    Capability = "NodeShutdown"
	CapabilityDesiredNodes    Capability = "DesiredNodes"
	CapabilityServiceAccounts Capability = "ServiceAccounts"
)
