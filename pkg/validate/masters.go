package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

func electableMaster(e *edit) {
	for i := range e.spec.NodeSets {
		if set := &e.spec.NodeSets[i]; set.Count > 0 && engine.RolesOf(e.spec.Engine, set).Electable() {
			return
		}
	}
	e.refuse(e.narrowestField(engine.Roles.Electable), "no node can be elected master, so the cluster could not "+
		"form; give the master role to a node set with at least one node (three survive a failure)").about("cluster")
}

// stableMasters keeps an upgrade apart from any change of who the masters are. Each is safe alone;
// together, a new master can lock out the older nodes that the quorum still needs.
func stableMasters(e *edit) {
	if e.before == nil || !e.versionsComparable() {
		return
	}
	var when string
	switch {
	case e.before.Version != e.spec.Version:
		when = "in the same edit as spec.version; make the two changes one after the other, each once the cluster is Ready"
	case e.upgradeUnderWay():
		when = "while the upgrade to " + e.before.Version + " is under way; " +
			"wait until the cluster is Ready, then make this change"
	default:
		return
	}
	before, after := masterSets(e.before), masterSets(e.spec)
	// Masters that an earlier edit dropped, but that have not gone yet, can always be kept after all.
	leaving := e.leavingMasterSets()
	switch kept := slices.DeleteFunc(slices.Clone(after), leaving.Has); {
	case !slices.Equal(before, kept):
		joinsOrLeaves := func(before, after int32) bool { return (before == 0) != (after == 0) }
		e.refuse(e.narrowestChange(engine.Roles.Master, joinsOrLeaves),
			"the master node sets cannot change (from [%s] to [%s]) %s",
			strings.Join(before, ", "), strings.Join(after, ", "), when).
			about(e.spec.Version, after...)
	// A version that has already run is no new upgrade, and may be the only way back.
	case engine.Newest(e.versionBefore(), e.history().highest.version).Before(e.release.Version()) && leaving.Len() > 0:
		e.refuse(versionPath, "an upgrade cannot begin while the masters of node set %s are being replaced; "+
			"wait until the cluster is Ready, then raise the version",
			strings.Join(sets.List(leaving), " and "))
	}
	for i := range e.spec.NodeSets {
		set := &e.spec.NodeSets[i]
		if earlier := e.before.NodeSet(set.Name); earlier != nil {
			before, after := engine.MasterRoleName(e.spec.Engine, earlier), engine.MasterRoleName(e.spec.Engine, set)
			if before != "" && after != "" && before != after {
				e.refuse(nodeSetsPath.Index(i).Child("roles"),
					"the role %s cannot be renamed to %s %s "+
						"(the upgrade does not need it: each version is given the name that it wants)",
					before, after, when).about(e.spec.Version, set.Name, after)
			}
		}
	}
}

// leavingMasterSets is the node sets that still have masters although the spec in force has none there.
func (e *edit) leavingMasterSets() sets.Set[string] {
	leaving := sets.New[string]()
	for i := range e.facts.Objects.Pods {
		pod := &e.facts.Objects.Pods[i]
		if podtemplate.RolesOf(pod).Master() && pod.Labels[names.NodeSetLabel] != "" && pod.DeletionTimestamp == nil {
			leaving.Insert(pod.Labels[names.NodeSetLabel])
		}
	}
	return leaving.Delete(masterSets(e.before)...)
}

func twoMasters(e *edit) {
	if nodes(e.spec, engine.Roles.Master) == 2 {
		e.warn(e.narrowestField(engine.Roles.Master),
			"two masters survive no failure, because losing either can lose the quorum; use three")
	}
}

func shrinkingToOneMaster(e *edit) {
	if before := nodes(e.before, engine.Roles.Master); before > 1 && nodes(e.spec, engine.Roles.Master) == 1 {
		e.warn(e.narrowestField(engine.Roles.Master), "going from %d masters to one makes every restart of that node "+
			"an outage, and the loss of its volume the loss of the cluster; keep three", before)
	}
}

func ephemeralMasters(e *edit) {
	for _, set := range e.sets {
		if set.Count > 0 && set.roles.Master() && set.Storage.Ephemeral {
			e.warn(set.path.Child("storage"), "these masters have no volumes, so the cluster and all its data are lost "+
				"if a majority of the masters' pods go at once; give masters persistent storage")
		}
	}
}

func masterSets(spec *v1.SearchClusterSpec) []string {
	var masters []string
	for i := range spec.NodeSets {
		if set := &spec.NodeSets[i]; set.Count > 0 && engine.RolesOf(spec.Engine, set).Master() {
			masters = append(masters, set.Name)
		}
	}
	slices.Sort(masters)
	return masters
}
