package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

var roleRules = sparingRunningNodes([]rule{
	{"cache-size", flawsBy(engine.Release.CacheFlaws), overridable,
		"A search, warm or frozen role beside others without the size of its cache, " +
			"or a cache on a node that cannot have it or has no room for it."},
	{"autoscaled-cache", autoscaledCache, firm,
		"Autoscaling for frozen, warm or search nodes, whose cache fills the disk by design."},
	{"optional-roles", optionalRoles, advisory,
		"An edit or upgrade that leaves no node with `remote_cluster_client`, `transform` or `ml`, " +
			"or a setting for one of these that no node has."},
})

func autoscaledCache(e *edit) {
	for _, n := range e.engineNodes() {
		if n.Autoscaling != nil && e.release.CacheFillsDisk(n.NodeProfile) {
			e.refuse(n.path.Child("autoscaling"),
				"follows how full the disks are, and these nodes fill theirs with a cache by design, "+
					"so the set would grow to its bounds; remove it, and choose count and storage.size yourself").
				about(n.Name)
		}
	}
}

func optionalRoles(e *edit) {
	all := e.rolesAfter()
	for _, n := range e.engineNodes() {
		for _, flaw := range e.release.UnservedSettings(n.NodeProfile, all) {
			e.report(n, flaw)
		}
	}
	if e.before == nil || !e.versionsComparable() {
		return
	}
	lost := map[string]string{}
	for i := range e.before.NodeSets {
		set := &e.before.NodeSets[i]
		if set.Count == 0 {
			continue
		}
		before := engine.NodeProfile{Roles: engine.RolesOf(e.before.Engine, set), Settings: map[string]string{}}
		settings, _ := engine.MergeSettings(e.before.Config, set.Config) // the spec in force is readable
		for key, value := range settings {
			before.Settings[key] = textOf(value)
		}
		maps.Copy(lost, e.release.LostRoles(e.release.At(e.versionBefore()), before, all))
	}
	if len(lost) == 0 {
		return
	}
	var roles []string
	for _, role := range slices.Sorted(maps.Keys(lost)) {
		roles = append(roles, role+" (for "+lost[role]+")")
	}
	e.warn(nodeSetsPath, "on %s a node has only the roles that its set lists, so none would be left with %s; "+
		"to keep one, add it to the roles of a node set", e.release, strings.Join(roles, ", "))
}
