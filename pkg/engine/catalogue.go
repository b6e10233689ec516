package engine

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var (
	//go:embed catalogue/opensearch.txt
	openSearchCatalogue string
	//go:embed catalogue/elasticsearch.txt
	elasticsearchCatalogue string
)

// catalogues maps each setting that a real engine has listed to the version that removed it, if any did.
var catalogues = map[v1.Engine]func() map[string]Version{
	v1.OpenSearch:    sync.OnceValue(func() map[string]Version { return readCatalogue(openSearchCatalogue) }),
	v1.Elasticsearch: sync.OnceValue(func() map[string]Version { return readCatalogue(elasticsearchCatalogue) }),
}

func readCatalogue(text string) map[string]Version {
	catalogue := map[string]Version{}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") {
			key, removedIn, _ := strings.Cut(strings.TrimSpace(line), " ")
			catalogue[key] = VersionOf(removedIn)
		}
	}
	return catalogue
}

// documentedRemovals adds, from the vendors' lists of breaking changes, what a catalogue cannot show:
// groups, which end in a dot, and the settings of plugins that the minimal builds lack.
var documentedRemovals = map[v1.Engine]map[Version][]string{
	v1.OpenSearch: {
		{3, 0, 0}: {
			"knn.plugin.enabled", "plugins.sql.delete.enabled", "plugins.sql.pagination.api", "opendistro.sql.",
			"opendistro.ppl.",
		},
	},
	v1.Elasticsearch: {
		{5, 0, 0}: {"bootstrap.mlockall"},
		{7, 0, 0}: {
			"thread_pool.bulk.", "thread_pool.index.", "xpack.ssl.", "xpack.security.audit.outputs",
			"xpack.security.audit.index.",
		},
		{8, 0, 0}: {
			"discovery.zen.", "search.remote.", "thread_pool.listener.",
			"cluster.routing.allocation.include._tier", "cluster.routing.allocation.exclude._tier",
			"cluster.routing.allocation.require._tier",
			"xpack.enrich.enabled", "xpack.flattened.enabled", "xpack.ilm.enabled", "xpack.monitoring.enabled",
			"xpack.rollup.enabled",
			"xpack.slm.enabled", "xpack.sql.enabled", "xpack.transform.enabled", "xpack.vectors.enabled",
			"xpack.security.authc.accept_default_password", "xpack.security.authz.store.roles.index.cache.",
		},
		{9, 0, 0}: {"tracing.apm.", "xpack.searchable.snapshot.allocate_on_rolling_restart"},
	},
}

// forkPoint is the last Elasticsearch whose removals OpenSearch inherits.
var forkPoint = Version{7, 10, 2}

var successors = map[string]string{
	"bootstrap.mlockall":            "bootstrap.memory_lock",
	"thread_pool.bulk.queue_size":   "thread_pool.write.queue_size",
	"thread_pool.bulk.size":         "thread_pool.write.size",
	"thread_pool.index.queue_size":  "thread_pool.write.queue_size",
	"thread_pool.index.size":        "thread_pool.write.size",
	"gateway.expected_nodes":        "gateway.expected_data_nodes",
	"gateway.recover_after_nodes":   "gateway.recover_after_data_nodes",
	"http.tcp_no_delay":             "http.tcp.no_delay",
	"network.tcp.connect_timeout":   "transport.connect_timeout",
	"pidfile":                       "node.pidfile",
	"processors":                    "node.processors",
	"transport.tcp.compress":        "transport.compress",
	"transport.tcp.connect_timeout": "transport.connect_timeout",
	"transport.tcp_no_delay":        "transport.tcp.no_delay",
}

// Removal says when a setting was removed, and what took its place if anything did.
type Removal struct {
	In        Version
	Successor string
}

// RemovedSetting reports whether the release no longer starts with a setting that an earlier one had.
func (r Release) RemovedSetting(key string) (Removal, bool) {
	in, listed := catalogues[r.product.name]()[key]
	if _, foreign := r.ForeignSetting(key); r.product.forkedAt > 0 && !listed && !foreign {
		if _, inherited := (Release{r.otherProduct(), forkPoint}).RemovedSetting(key); inherited {
			in = r.product.supported.from
		}
	}
	for version, removed := range documentedRemovals[r.product.name] {
		if slices.ContainsFunc(removed, func(name string) bool { return covers(name, key) }) {
			in = Oldest(in, version)
		}
	}
	return Removal{in, successors[key]}, in.Known() && !r.version.Before(in)
}

func covers(settingOrGroup, key string) bool {
	return key == settingOrGroup || strings.HasSuffix(settingOrGroup, ".") && strings.HasPrefix(key, settingOrGroup)
}

// KnownSettings lists, in order, the catalogued settings that the release has not removed. It lacks
// hidden settings and those of most plugins, and may hold some that only later releases have.
func (r Release) KnownSettings() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(catalogues[r.product.name]())), func(key string) bool {
		_, removed := r.RemovedSetting(key)
		return removed
	})
}

// FreelyNamed reports whether a setting is in a group whose members the user names.
func FreelyNamed(key string) bool {
	return slices.ContainsFunc([]string{"node.attr.", "logger.", "cluster.metadata."}, func(group string) bool {
		return covers(group, key)
	})
}

// IndexSetting reports whether a setting belongs to an index, and so is fatal on a node.
// A few, such as index.store.type, are node settings as well.
func (r Release) IndexSetting(key string) bool {
	_, onNodes := catalogues[r.product.name]()[key]
	return covers("index.", key) && !onNodes
}

var ownGroups = map[v1.Engine]string{v1.OpenSearch: "plugins.security.", v1.Elasticsearch: "xpack."}

// ForeignSetting reports whether a setting exists only in the other product, and names that product.
func (r Release) ForeignSetting(key string) (v1.Engine, bool) {
	other := r.otherProduct().name
	return other, covers(ownGroups[other], key) || covers("opendistro_security.", key) && !r.Has(openDistroPlugins)
}
