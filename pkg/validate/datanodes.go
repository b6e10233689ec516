package validate

import (
	"strings"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const viaNewSet = "add a node set under a new name, and remove this one: its shards move over before its nodes leave"

func keepDataRole(e *edit) {
	for _, set := range e.sets {
		// An ephemeral node is drained before it restarts, and comes back with an empty disk.
		if set.before == nil || set.before.Count == 0 || set.before.Storage.Ephemeral {
			continue
		}
		if before := engine.RolesOf(e.before.Engine, set.before); before.Data() && !set.roles.Data() || before.HoldsIndices() && !set.roles.HoldsIndices() {
			e.refuse(set.path.Child("roles"), "these nodes have shards on disk, and cannot start or serve them without their data role; keep the role, or %s", viaNewSet).about(set.Name)
		}
	}
}

func (e *edit) losesLastDataNode() bool {
	loses := func(has func(engine.Roles) bool) bool { return nodes(e.before, has) > 0 && nodes(e.spec, has) == 0 }
	return loses(engine.Roles.Data) || loses(engine.Roles.HoldsIndices)
}

func lastDataNode(e *edit) {
	if e.losesLastDataNode() {
		e.refuse(nodeSetsPath, "no data node would be left for the shards to move to; keep one, or add another data node set in the same edit. "+
			"To stop the cluster, delete the SearchCluster: its volumes stay").about("")
	}
}

func roomForIndices(e *edit) {
	if e.releaseErr != nil || e.losesLastDataNode() {
		return
	}
	var roles engine.Roles
	for _, set := range e.sets {
		if set.Count > 0 {
			roles = append(roles, set.roles...)
		}
	}
	if !roles.HoldsIndices() {
		e.warn(nodeSetsPath, "no node can hold an index; give the data role to a node set")
	} else if missing := e.release.MissingTiers(roles); len(missing) > 0 {
		e.warn(nodeSetsPath, "no node has the role %s, so some new indices would have no place; give that role, or data, to a node set", strings.Join(missing, " or "))
	}
}
