package validate

import (
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const viaNewSet = "add a node set under a new name, and remove this one: its shards move over before its nodes leave"

// keepsVolumes is false for ephemeral nodes, which are drained before they restart and come back with an empty disk.
func (s *nodeSet) keepsVolumes() bool {
	return s.before != nil && s.before.Count > 0 && !s.before.Storage.Ephemeral
}

// neverRanAs reports whether the pods prove that a role, though in the spec in force, has reached no volume of a set.
func (e *edit) neverRanAs(set *nodeSet, has func(engine.Roles) bool) bool {
	witnessed := map[string]bool{}
	for i := range e.facts.Objects.Pods {
		if pod := &e.facts.Objects.Pods[i]; pod.Labels[names.NodeSetLabel] == set.Name {
			if has(podtemplate.RolesOf(pod)) {
				return false
			}
			witnessed[names.PVCOf(pod)] = true
		}
	}
	for i := range e.facts.Objects.Claims {
		if pvc := &e.facts.Objects.Claims[i]; pvc.Labels[names.NodeSetLabel] == set.Name && !witnessed[pvc.Name] {
			return false
		}
	}
	return len(e.facts.Objects.Pods) > 0
}

func (e *edit) dropsDataRole(set *nodeSet) bool {
	return losesData(engine.RolesOf(e.before.Engine, set.before), set.roles)
}

func losesData(before, after engine.Roles) bool {
	return before.Data() && !after.Data() || before.HoldsIndices() && !after.HoldsIndices()
}

// revertsDataRole reports whether the edit takes back a data role that never took effect.
func (e *edit) revertsDataRole(set *nodeSet) bool {
	return set.keepsVolumes() && e.dropsDataRole(set) && e.neverRanAs(set, engine.Roles.Data)
}

func dataRoleRemoval(e *edit) {
	for _, set := range e.sets {
		if set.keepsVolumes() && e.dropsDataRole(set) && !e.revertsDataRole(set) {
			e.refuse(set.path.Child("roles"), "these nodes have shards on disk, "+
				"and cannot start or serve them without their data role; keep the role, or %s", viaNewSet).about(set.Name)
		}
		volume := e.firstInherited(set, func(volume inheritedVolume) bool { return losesData(volume.roles, set.roles) })
		if volume != nil {
			e.refuse(set.path.Child("roles"),
				"PVC %s holds shards, and its node cannot start or serve them without its data role; "+
					"keep the role, or delete the set's PVCs and their data first",
				volume.pvc).about(set.Name).weighing(float64(set.Count))
		}
	}
}

// rolesBefore is the roles of all nodes of the spec in force, but for those that never held data and now never will.
func (e *edit) rolesBefore() engine.Roles {
	if e.before == nil {
		return nil
	}
	var roles engine.Roles
	for i := range e.before.NodeSets {
		old := &e.before.NodeSets[i]
		reverted := slices.ContainsFunc(e.sets, func(set *nodeSet) bool {
			return set.Name == old.Name && e.revertsDataRole(set)
		})
		if old.Count > 0 && !reverted {
			roles = append(roles, engine.RolesOf(e.before.Engine, old)...)
		}
	}
	return roles
}

// rolesAfter is the roles of all nodes of the new spec.
func (e *edit) rolesAfter() engine.Roles {
	var roles engine.Roles
	for _, set := range e.sets {
		if set.Count > 0 {
			roles = append(roles, set.roles...)
		}
	}
	return roles
}

func (e *edit) losesLastDataNode() bool {
	return losesData(e.rolesBefore(), e.rolesAfter())
}

func lastDataNode(e *edit) {
	if e.losesLastDataNode() {
		e.refuse(e.narrowestField(engine.Roles.HoldsIndices), "no data node would be left for the shards to move to; "+
			"keep one, or add another data node set in the same edit. "+
			"To stop the cluster, delete the SearchCluster: its volumes stay").about("")
	}
}

func roomForIndices(e *edit) {
	if e.releaseErr != nil || e.losesLastDataNode() {
		return
	}
	roles := e.rolesAfter()
	if !roles.HoldsIndices() {
		e.warn(nodeSetsPath, "no node can hold an index; give the data role to a node set")
	} else if missing := e.release.MissingTiers(roles); len(missing) > 0 {
		e.warn(nodeSetsPath, "no node has the role %s, so some new indices would have no place; "+
			"give that role, or data, to a node set", strings.Join(missing, " or "))
	}
}
