package engine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	ownedName      = "the names come from metadata.name and the node set's name"
	ownedAddress   = "the Services, the probes and the other nodes rely on its addresses and ports"
	ownedDiscovery = "it makes the nodes find each other and form one cluster, even of a single node"
	ownedPath      = "the data must stay on the volume that the node set's storage describes"
	ownedSecurity  = "use spec.security.enabled"
	ownedHTTPTLS   = "use spec.security.enabled and spec.security.httpTLS"
	ownedDrain     = "it tells nodes apart and drains them by this"
)

// ownedSettings holds both products' names of every version, so that none slips in before an upgrade.
var ownedSettings = map[string]string{
	"cluster.name": ownedName,
	"node.name":    ownedName,
	"node.roles":   "use the node set's roles",

	"network.host":           ownedAddress,
	"network.bind_host":      ownedAddress,
	"network.publish_host":   ownedAddress,
	"http.enabled":           ownedAddress,
	"http.host":              ownedAddress,
	"http.bind_host":         ownedAddress,
	"http.port":              ownedAddress,
	"transport.host":         ownedAddress,
	"transport.bind_host":    ownedAddress,
	"transport.publish_host": ownedAddress,
	"transport.port":         ownedAddress,
	"transport.publish_port": ownedAddress,
	"transport.tcp.port":     ownedAddress,

	"transport.profiles.default.port": ownedAddress,

	"discovery.type":                        ownedDiscovery,
	"discovery.seed_hosts":                  ownedDiscovery,
	"discovery.seed_providers":              ownedDiscovery,
	"discovery.zen.hosts_provider":          ownedDiscovery,
	"discovery.zen.ping.unicast.hosts":      ownedDiscovery,
	"discovery.zen.minimum_master_nodes":    ownedDiscovery,
	"cluster.initial_master_nodes":          ownedDiscovery,
	"cluster.initial_cluster_manager_nodes": ownedDiscovery,

	"path.data": ownedPath,
	"path.home": ownedPath,

	"plugins.security.disabled":            ownedSecurity,
	"plugins.security.ssl.http.enabled":    ownedHTTPTLS,
	"opendistro_security.disabled":         ownedSecurity,
	"xpack.security.enabled":               ownedSecurity,
	"xpack.security.http.ssl.enabled":      ownedHTTPTLS,
	"xpack.security.transport.ssl.enabled": ownedSecurity,

	"node.attr." + zoneAttribute: "use the node set's zone",
	"node.attr." + HostAttribute: "it holds the name of the pod's Kubernetes node",

	"node.attr." + NameAttribute: ownedDrain,
	"node.attr." + PodAttribute:  ownedDrain,
	DrainSetting:                 ownedDrain,
	"cluster.routing.allocation.include." + NameAttribute: ownedDrain,
	"cluster.routing.allocation.require." + NameAttribute: ownedDrain,
}

// listIndex ends a key that gives one item of a list, such as node.roles.0.
var listIndex = regexp.MustCompile(`\.[0-9]+$`)

// OwnedSetting reports whether only the operator may give a setting, and why or what to use instead.
func OwnedSetting(key string) (advice string, owned bool) {
	advice, owned = ownedSettings[listIndex.ReplaceAllString(key, "")]
	return advice, owned
}

// RoleFlag reports whether a setting is an old switch for a role that the node set's roles govern.
func (r Release) RoleFlag(key string) bool {
	role, ok := strings.CutPrefix(key, "node.")
	if !ok {
		return false
	}
	// Without a list of roles, the flag is the only way to turn these off.
	if slices.Contains([]string{"ml", "transform", "remote_cluster_client"}, role) {
		return r.Has(roleList)
	}
	return slices.Contains([]string{roleMaster, roleClusterManager, roleVotingOnly, "data", "ingest"}, role)
}

// ConfigDirectoryVariable names the variable that would make the engine read another config directory.
func (r Release) ConfigDirectoryVariable() string {
	return strings.TrimSuffix(r.product.javaOptions, "JAVA_OPTS") + "PATH_CONF"
}

// ForeignJavaOptions names the variable for Java options that only the other product reads.
func (r Release) ForeignJavaOptions() string { return r.otherProduct().javaOptions }

// OwnValues is the settings whose value in a node follows from the spec, with the items of a list sorted
// and joined by commas. It adds the engine's defaults that the operator relies on to what it sets.
func (r Release) OwnValues(node Identity, secured bool) map[string]string {
	home := r.Layout().Home
	values := map[string]string{
		"http.port": "9200", "transport.port": "9300", "path.home": home, "path.data": home + "/data",
		"network.bind_host": "0.0.0.0", "http.bind_host": "0.0.0.0", "transport.bind_host": "0.0.0.0",
	}
	settings := r.NodeSettings(node)
	maps.Copy(settings, r.product.securityOff)
	switch isOpenSearch := r.product.name == v1.OpenSearch; {
	case secured && isOpenSearch:
		settings["plugins.security.disabled"], settings["plugins.security.ssl.transport.enabled"] = "false", "true"
	case !secured && !isOpenSearch:
		settings["xpack.security.http.ssl.enabled"], settings["xpack.security.transport.ssl.enabled"] = "false", "false"
	}
	if secured {
		maps.Copy(settings, r.securitySettings())
	}
	for key, value := range settings {
		var items []string
		switch typed := value.(type) {
		case []string:
			items = slices.Clone(typed)
		case []any:
			for _, item := range typed {
				items = append(items, fmt.Sprint(item))
			}
		default:
			items = []string{fmt.Sprint(typed)}
		}
		slices.Sort(items)
		values[key] = strings.Join(items, ",")
	}
	return values
}
