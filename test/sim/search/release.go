// Package search is a model of Elasticsearch and OpenSearch nodes: elections, voting, shard
// allocation and what is on each disk. Its version tables are its own, so that it can disagree
// with pkg/engine.
package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Version orders releases: 2.19.1 is 2_019_001.
type Version int

// ParseVersion returns 0 for what is not a version.
func ParseVersion(text string) Version {
	var version Version
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return 0
		}
		version = version*1000 + Version(number)
	}
	return version
}

func (v Version) major() int { return int(v / 1_000_000) }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.major(), v/1000%1000, v%1000) }

// Release is what an image holds.
type Release struct {
	OpenSearch bool
	Version    Version
	// Minimal builds have none of the vendor's modules.
	Minimal bool
}

// versionID is the number by which the product stores a version.
func (r Release) versionID(v Version) int {
	id := v.major()*1_000_000 + int(v/1000%1000)*10_000 + int(v%1000)*100 + 99
	if r.OpenSearch {
		id ^= 0x08000000
	}
	return id
}

// span holds the versions from the first up to, but not including, the second.
type span [2]Version

const end Version = 999_000_000

var always, never = span{0, end}, span{}

// availability says which versions of each product know a name.
type availability struct{ elasticsearch, openSearch span }

func (r Release) knows(name availability) bool {
	versions := name.elasticsearch
	if r.OpenSearch {
		versions = name.openSearch
	}
	return versions[0] <= r.Version && r.Version < versions[1]
}

var (
	everywhere             = availability{always, always}
	clusterManagerNames    = availability{never, span{2_000_000, end}}
	legacySettings         = availability{span{0, 8_000_000}, span{0, 3_000_000}}
	settingsTimeout        = availability{span{6_004_000, end}, always}
	dataTiers              = availability{span{7_010_000, end}, never}
	exclusionsByQuery      = availability{span{7_008_000, end}, always}
	exclusionsByPath       = availability{span{0, 8_000_000}, never}
	voting                 = availability{span{7_000_000, end}, always}
	zen                    = availability{span{0, 8_000_000}, span{0, 3_000_000}}
	uuidInState            = availability{span{6_004_000, end}, always}
	shutdownAPI            = availability{span{7_015_000, end}, never}
	desiredNodesAPI        = availability{span{8_001_000, end}, never}
	desiredVersionOptional = availability{span{8_013_000, end}, never}
	desiredVersionKnown    = availability{span{0, 9_000_000}, never}
	failedMovesCount       = availability{span{8_006_000, end}, never}
	expandsByFilter        = availability{span{7_006_000, end}, always}
	concurrentSnapshots    = availability{span{7_009_000, end}, always}
	// minorBarrier keeps out a node older than every member, even within one major version.
	minorBarrier = availability{span{8_000_000, end}, never}
)

var knownRoles = map[string]availability{
	"master": everywhere, "data": everywhere, "ingest": everywhere, "remote_cluster_client": everywhere,
	"cluster_manager": clusterManagerNames,
	"voting_only":     {span{7_003_000, end}, never},
	"data_content":    dataTiers, "data_hot": dataTiers, "data_warm": dataTiers, "data_cold": dataTiers,
}

var knownSettings = map[string]availability{
	"cluster.name": everywhere, "node.name": everywhere, "network.host": everywhere, "network.publish_host": everywhere,
	"discovery.seed_hosts": voting, "node.store.allow_mmap": everywhere,
	"discovery.zen.ping.unicast.hosts": zen, minimumMasters: zen,
	"thread_pool.write.queue_size": everywhere, allocationEnable: everywhere, awarenessAttributes: everywhere,
	"cluster.initial_master_nodes":          voting,
	"cluster.initial_cluster_manager_nodes": clusterManagerNames,
	"node.roles":                            {span{7_009_000, end}, always},
	"node.master":                           legacySettings, "node.data": legacySettings, "node.ingest": legacySettings,
	"node.voting_only":            {span{7_003_000, 8_000_000}, never},
	"gateway.recover_after_nodes": legacySettings,
}

// knownGroups are the settings of security, by prefix.
var knownGroups = map[string]availability{"xpack.security.": {always, never}, "plugins.security.": {never, always}}

func (r Release) knowsSetting(key string) bool {
	for prefix, versions := range knownGroups {
		if strings.HasPrefix(key, prefix) {
			return r.knows(versions)
		}
	}
	return r.knows(knownSettings[key])
}

// lastMinors lists, by major version, the oldest release that can talk to the next major.
var lastMinors = map[bool]map[int]Version{
	true:  {1: 1_000_000, 2: 2_019_000},
	false: {6: 6_008_000, 7: 7_017_000, 8: 8_018_000},
}

func (r Release) talksTo(other Version) bool {
	older, newer := min(r.Version, other), max(r.Version, other)
	nextMajor := older.major()+1 == newer.major()
	return older.major() == newer.major() || nextMajor && older >= lastMinors[r.OpenSearch][older.major()]
}

// Settings is a node's configuration file, by dotted name. A scalar is a list of one.
type Settings map[string][]string

func (s Settings) roles(release Release) ([]string, error) {
	roles, listed := s["node.roles"]
	if !listed {
		for _, role := range []string{"master", "data", "ingest"} {
			if !slices.Equal(s["node."+role], []string{"false"}) {
				roles = append(roles, role)
			}
		}
		if slices.Equal(s["node.voting_only"], []string{"true"}) {
			roles = append(roles, "voting_only")
		}
	}
	for _, role := range roles {
		if !release.knows(knownRoles[role]) {
			return nil, fmt.Errorf("unknown role [%s]", role)
		}
	}
	if slices.Contains(roles, "master") && slices.Contains(roles, "cluster_manager") {
		return nil, fmt.Errorf("the two roles [master, cluster_manager] cannot be assigned together")
	}
	return roles, nil
}
