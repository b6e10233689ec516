package v1

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// The accessors repeat the schema's defaults, for objects that no API server has seen.

// IsEnabled reports whether TLS and authentication are on.
func (s Security) IsEnabled() bool { return ptr.Deref(s.Enabled, true) }

// PlainHTTP reports whether clients log in without TLS.
func (s Security) PlainHTTP() bool { return s.IsEnabled() && !ptr.Deref(s.HTTPTLS, true) }

// DashboardsTLS reports whether there are dashboards, and their port has TLS.
func (s *SearchClusterSpec) DashboardsTLS() bool {
	return s.Dashboards != nil && s.Security.IsEnabled() && ptr.Deref(s.Dashboards.TLS, !s.Security.PlainHTTP())
}

// Unavailable is how many nodes may be down at once.
func (b ChangeBudget) Unavailable() int { return int(ptr.Deref(b.MaxUnavailable, 1)) }

// RoleNames is the set's roles, as written.
func (n *NodeSet) RoleNames() []string {
	if n.Roles == nil {
		return []string{"master", "data", "ingest"}
	}
	return n.Roles
}

// ClaimSize is the size of each node's PVC.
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

// SecureSettingsOf lists the sources of a node set's keystore. A later one wins.
func (s *SearchClusterSpec) SecureSettingsOf(set *NodeSet) []SecureSettings {
	return slices.Concat(s.SecureSettings, set.SecureSettings)
}

// PluginsOf lists a node set's plugins, in the order in which they are installed.
func (s *SearchClusterSpec) PluginsOf(set *NodeSet) []string {
	own := slices.DeleteFunc(slices.Clone(set.Plugins), func(plugin string) bool {
		return slices.Contains(s.Plugins, plugin)
	})
	return slices.Concat(s.Plugins, own)
}

// Certificates is how long the certificates that the cluster's CA issues are valid.
func (s Security) Certificates() time.Duration { return s.CertificateLifetime.or(365 * day) }

// CA is how long the cluster's CA is valid.
func (s Security) CA() time.Duration { return s.CALifetime.or(3650 * day) }

const day = 24 * time.Hour

func (l Lifetime) or(fallback time.Duration) time.Duration {
	for suffix, unit := range map[string]time.Duration{"d": day, "h": time.Hour, "m": time.Minute} {
		digits, found := strings.CutSuffix(string(l), suffix)
		if count, err := strconv.Atoi(digits); found && err == nil {
			return time.Duration(count) * unit
		}
	}
	return fallback
}
