// Package engine holds, as tables, all that differs between products and versions. It does no I/O.
package engine

import (
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// Feature is something that only some releases have.
type Feature int

// The features.
const (
	// Voting means that masters form a quorum by themselves, with bootstrapping and voting exclusions.
	Voting Feature = iota
	// ExclusionsByQuery means that voting exclusions are named in the query, not in the path.
	ExclusionsByQuery
	// clusterManagerNames means that settings and parameters say cluster_manager for master.
	clusterManagerNames
	// IndependentFilters means that setting one allocation filter leaves the others in force.
	IndependentFilters
	// CustomRoles means that a node starts with a role that the engine does not know.
	CustomRoles
	// NodeShutdown and ServiceAccounts also need a module that minimal builds lack.
	NodeShutdown
	ServiceAccounts
	// DesiredNodes means that the engine can be told which nodes there are going to be.
	DesiredNodes
	// SettingsTimeout means that reading settings takes a timeout for the master.
	SettingsTimeout
	// LocalState means that a node answers for the cluster's state from its own copy, which can lag.
	LocalState
	// desiredVersions means that each desired node has to name its version.
	desiredVersions
	roleList
	// readOnlyOldIndices means that an index from two majors back opens if it was made read-only.
	readOnlyOldIndices
	searchReplicas
	prefixedVariables
	// openDistroPlugins means that the plugins of Open Distro, or their heirs, can be installed.
	openDistroPlugins
	// mmapSwitch and mmapfsSwitch are the two names that the setting which turns mmap off has had.
	mmapSwitch
	mmapfsSwitch
	// dnsProperties means that the engine has system properties of its own for the JVM's DNS cache.
	dnsProperties
	// securityPlugin means that the vendor's image has security as the plugin x-pack, not as a module.
	securityPlugin
	// ComposableTemplates means that there are component templates, and index templates that are made of them.
	ComposableTemplates
	// ILM and ISM are the two products' lifecycle policies. Minimal builds lack them.
	ILM
	ISM
	// SecuredByDefault means that the vendor's image asks for a login unless it is told not to.
	SecuredByDefault
)

type product struct {
	name       v1.Engine
	repository string
	// program names the home directory, the launcher and the config file.
	program   string
	group     int64
	supported span
	features  map[Feature]span
	// javaOptions is the environment variable that the launcher adds to the JVM's options.
	javaOptions string
	// propertyPrefix starts the engine's own Java system properties.
	propertyPrefix string
	securityModule string
	securityOff    map[string]any
	upgrades       []majorUpgrade
	// twins is the series of two majors whose patches came out together, the newer one's up to the patch given.
	twins [][2]Version
	// indexMark is set in the creation IDs of the product's own indices. An ID without it comes from
	// the product that it was forked from, whose major forkedAt counts as its major 1.
	indexMark, forkedAt int
}

var products = map[v1.Engine]*product{
	v1.OpenSearch: {
		name:       v1.OpenSearch,
		repository: "opensearchproject/opensearch",
		program:    "opensearch",
		group:      1000,
		supported:  span{Version{1, 0, 0}, Version{4, 0, 0}},
		features: map[Feature]span{
			Voting:              {},
			SecuredByDefault:    {},
			ExclusionsByQuery:   {},
			IndependentFilters:  {},
			roleList:            {},
			SettingsTimeout:     {},
			mmapSwitch:          {},
			dnsProperties:       {},
			clusterManagerNames: since(2, 0),
			CustomRoles:         since(2, 1),
			searchReplicas:      since(3, 0),
			openDistroPlugins:   {},
			ComposableTemplates: {},
			ISM:                 {},
		},
		javaOptions:    "OPENSEARCH_JAVA_OPTS",
		propertyPrefix: "opensearch",
		securityModule: "plugins/opensearch-security",
		securityOff:    map[string]any{"plugins.security.disabled": "true"},
		indexMark:      0x08000000,
		forkedAt:       7,
		upgrades: []majorUpgrade{
			{to: Version{2, 0, 0}, from: since(1, 0)},
			{to: Version{3, 0, 0}, from: since(2, 19)},
		},
	},
	v1.Elasticsearch: {
		name:       v1.Elasticsearch,
		repository: "docker.elastic.co/elasticsearch/elasticsearch",
		program:    "elasticsearch",
		group:      0,
		supported:  span{Version{6, 2, 0}, Version{10, 0, 0}},
		features: map[Feature]span{
			Voting:              since(7, 0),
			SecuredByDefault:    since(8, 0),
			ExclusionsByQuery:   since(7, 8),
			roleList:            since(7, 9),
			readOnlyOldIndices:  since(9, 0),
			prefixedVariables:   {},
			openDistroPlugins:   {until: Version{8, 0, 0}},
			securityPlugin:      {until: Version{6, 3, 0}},
			SettingsTimeout:     since(6, 4),
			LocalState:          since(9, 1),
			mmapSwitch:          since(6, 7),
			mmapfsSwitch:        {Version{6, 5, 0}, Version{6, 7, 0}},
			dnsProperties:       since(6, 6),
			NodeShutdown:        {from: Version{7, 15, 2}},
			ServiceAccounts:     since(7, 13),
			DesiredNodes:        since(8, 3),
			desiredVersions:     {until: Version{8, 13, 0}},
			ComposableTemplates: since(7, 8),
			ILM:                 since(6, 6),
		},
		javaOptions:    "ES_JAVA_OPTS",
		propertyPrefix: "es",
		securityModule: "modules/x-pack-security",
		securityOff:    map[string]any{"xpack.security.enabled": "false"},
		upgrades: []majorUpgrade{
			{to: Version{7, 0, 0}, from: since(6, 8)},
			{to: Version{8, 0, 0}, from: since(7, 17)},
			{to: Version{9, 0, 0}, from: span{Version{8, 18, 0}, Version{8, 19, 0}}},
			{to: Version{9, 1, 0}, from: since(8, 19)},
		},
		twins: [][2]Version{{{6, 8, 0}, {7, 1, 1}}, {{8, 18, 0}, {9, 0, 8}}, {{8, 19, 0}, {9, 1, 10}}},
	},
}

// Release is one version of one product.
type Release struct {
	product *product
	version Version
}

// Lookup finds a supported release. A minor version newer than the tables is supported; a major is not.
func Lookup(name v1.Engine, version string) (Release, error) {
	found, ok := products[name]
	if !ok {
		return Release{}, fmt.Errorf("%.40q is not an engine; use %s or %s", name, v1.OpenSearch, v1.Elasticsearch)
	}
	parsed, err := parseVersion(version)
	if err != nil {
		return Release{}, err
	}
	if !found.supported.holds(parsed) {
		return Release{}, fmt.Errorf("this operator does not know %s %s; use a version from %s to %d.x",
			name, version, found.supported.from.series(), found.supported.until.major-1)
	}
	return Release{found, parsed}, nil
}

// Version is the release's version.
func (r Release) Version() Version { return r.version }

// At is the same product at another version.
func (r Release) At(version Version) Release { return Release{r.product, version} }

// String is the product and its version.
func (r Release) String() string { return string(r.product.name) + " " + r.version.String() }

// Has reports whether the release has a feature.
func (r Release) Has(feature Feature) bool {
	versions, ok := r.product.features[feature]
	return ok && versions.holds(r.version)
}

// Layout is how the vendor's image is laid out.
type Layout struct {
	// Image is the vendor's image.
	Image string
	// Home holds bin, config, data and logs.
	Home string
	// Launcher and ConfigFile are file names in bin and config.
	Launcher, ConfigFile string
	User, Group          int64
	// JavaOptions is the environment variable that holds extra JVM options.
	JavaOptions string
	// SecurityModule is the directory below Home that only an image with security has.
	SecurityModule string
}

// Layout describes the release's image.
func (r Release) Layout() Layout {
	p, securityModule := r.product, r.product.securityModule
	if r.Has(securityPlugin) {
		securityModule = "plugins/x-pack"
	}
	return Layout{
		Image:          p.repository + ":" + r.version.String(),
		Home:           "/usr/share/" + p.program,
		Launcher:       p.program,
		ConfigFile:     p.program + ".yml",
		User:           1000,
		Group:          p.group,
		JavaOptions:    p.javaOptions,
		SecurityModule: securityModule,
	}
}
