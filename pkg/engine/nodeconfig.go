package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Node attributes of our own.
const (
	// NameAttribute repeats the node's name, so that draining never touches a user's _name filter.
	NameAttribute = "shardwarden_node"
	// PodAttribute holds the pod's UID, which tells a node from its predecessor of the same name.
	PodAttribute = "shardwarden_pod"
	// HostAttribute holds the name of the pod's Kubernetes node.
	HostAttribute = "shardwarden_host"
	// zoneAttribute is on every node, since a node without it gets no shard while awareness is on.
	zoneAttribute = "shardwarden_zone"
)

// Settings that the controller reads or changes.
const (
	AllocationSetting = "cluster.routing.allocation.enable"
	AwarenessSetting  = "cluster.routing.allocation.awareness.attributes"
	ExcludePrefix     = "cluster.routing.allocation.exclude."
	DrainSetting      = ExcludePrefix + NameAttribute
	QuorumSetting     = "discovery.zen.minimum_master_nodes"
)

// OnlyPrimaries is our value for AllocationSetting. The engine ignores its case but stores it as
// given, so the spelling tells our limit from a user's even after the record has been lost.
const OnlyPrimaries = "Primaries"

// MinMapCount is the vm.max_map_count below which a node refuses to start with mmap.
const MinMapCount = 262144

// MmapSetting names the setting that turns mmap off. It is empty if the release has none.
func (r Release) MmapSetting() string {
	switch {
	case r.Has(mmapSwitch):
		return "node.store.allow_mmap"
	case r.Has(mmapfsSwitch):
		return "node.store.allow_mmapfs"
	}
	return ""
}

// Identity is what makes a node part of one cluster. A value may be a ${VARIABLE} for the engine to fill in.
type Identity struct {
	Cluster, Name, PodUID, Address, SeedHost, Host, Zone, Quorum string
	Roles                                                        Roles
}

// NodeSettings is the settings that the operator gives a node.
func (r Release) NodeSettings(node Identity) map[string]any {
	settings := r.roleSettings(node.Roles)
	settings["cluster.name"] = node.Cluster
	settings["node.name"] = node.Name
	settings["node.attr."+NameAttribute] = node.Name
	settings["node.attr."+PodAttribute] = node.PodUID
	settings["node.attr."+zoneAttribute] = cmp.Or(node.Zone, "none")
	if node.Host != "" {
		settings["node.attr."+HostAttribute] = node.Host
	}
	settings["network.host"] = "0.0.0.0"
	settings["network.publish_host"] = node.Address
	if r.Has(Voting) {
		settings["discovery.seed_hosts"] = node.SeedHost
	} else {
		settings["discovery.zen.ping.unicast.hosts"] = node.SeedHost
		settings[QuorumSetting] = node.Quorum
	}
	return settings
}

// AddZoneAwareness makes a master's settings spread the copies of each shard over the zones,
// beside any attributes of the user's.
func AddZoneAwareness(settings map[string]any) {
	const key = AwarenessSetting
	switch theirs := settings[key].(type) {
	case string:
		settings[key] = strings.TrimPrefix(theirs+","+zoneAttribute, ",")
	case []any:
		settings[key] = append(slices.Clip(theirs), zoneAttribute)
	default:
		settings[key] = zoneAttribute
	}
}

// BootstrapSetting names the setting that lists a new cluster's initial master nodes.
func (r Release) BootstrapSetting() string { return "cluster.initial_" + r.MasterWord() + "_nodes" }

// SecurityOffSettings turns security off. They are fatal on an image without the security module.
func (r Release) SecurityOffSettings() map[string]any { return maps.Clone(r.product.securityOff) }

// JVMOptions is the options that the operator gives a node's JVM.
func (r Release) JVMOptions(heapBytes int64) []string {
	heap := strconv.FormatInt(heapBytes>>20, 10) + "m"
	dnsCache := "-D" + r.product.propertyPrefix + ".networkaddress.cache."
	if !r.Has(dnsProperties) {
		dnsCache = "-Dsun.net.inetaddr."
	}
	// Masters get new addresses when they restart, and the engine would cache the old ones for a minute or for ever.
	return []string{"-Xms" + heap, "-Xmx" + heap, dnsCache + "ttl=3", dnsCache + "negative.ttl=1"}
}
