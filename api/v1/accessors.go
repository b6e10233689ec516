package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// The accessors repeat the schema's defaults, for objects that no API server has seen.

// IsEnabled reports whether TLS and authentication are on.
func (s Security) IsEnabled() bool { return ptr.Deref(s.Enabled, true) }

// Unavailable is how many nodes may be down at once.
func (b ChangeBudget) Unavailable() int { return int(ptr.Deref(b.MaxUnavailable, 1)) }

// RoleNames is the set's roles, as written.
func (n *NodeSet) RoleNames() []string {
	if n.Roles == nil {
		return []string{"master", "data", "ingest"}
	}
	return n.Roles
}

// ClaimSize is the size of each node's volume claim.
func (s Storage) ClaimSize() resource.Quantity {
	if s.Size == nil {
		return resource.MustParse("10Gi")
	}
	return s.Size.DeepCopy()
}

// NodeSet finds a node set by name. It returns nil if there is none.
func (s *SearchClusterSpec) NodeSet(name string) *NodeSet {
	for i := range s.NodeSets {
		if s.NodeSets[i].Name == name {
			return &s.NodeSets[i]
		}
	}
	return nil
}
