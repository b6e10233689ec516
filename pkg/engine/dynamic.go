package engine

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed catalogue/dynamic.txt
var dynamicCatalogue string

var cataloguedKinds = sync.OnceValue(func() map[string]string { return readPairs(dynamicCatalogue) })

// DynamicSetting reports whether a running cluster can change a setting. That is known only of the built-in ones, and
// only where all versions agree.
func DynamicSetting(key string) (dynamic, known bool) {
	if covers("logger.", key) || covers("cluster.metadata.", key) {
		return true, true
	}
	if covers("node.attr.", key) || covers("path.", key) {
		return false, true
	}
	kind, known := cataloguedKinds()[key]
	return kind == "dynamic", known
}

// reliedOn is the dynamic settings that the operator changes for a while, or whose default it counts on.
var reliedOn = map[string]string{
	AllocationSetting:                          "it limits allocation by this while a node restarts",
	AwarenessSetting:                           "it adds the host to these attributes; give yours in spec.config",
	"cluster.blocks.read_only":                 "under this block it could not restart or remove a node",
	"cluster.blocks.read_only_allow_delete":    "under this block it could not restart or remove a node",
	"cluster.max_voting_config_exclusions":     "it counts on the default while masters leave",
	"cluster.auto_shrink_voting_configuration": "it counts on the default while masters leave",
}

// ReliedOnSetting reports whether a dynamic setting has to be left to the operator, and why.
func (r Release) ReliedOnSetting(key string) (why string, relied bool) {
	if why, owned := OwnedSetting(key); owned {
		return why, true
	}
	if strings.HasPrefix(key, ExcludePrefix) && !r.Has(IndependentFilters) {
		return "on this engine it would cancel the filter by which nodes are drained", true
	}
	why, relied = reliedOn[listIndex.ReplaceAllString(key, "")]
	return why, relied
}
