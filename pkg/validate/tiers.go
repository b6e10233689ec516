package validate

import "github.com/shardwarden/shardwarden/pkg/engine"

func lastOfTier(e *edit) {
	if e.releaseErr != nil || e.losesLastDataNode() {
		return
	}
	before := e.rolesBefore()
	for _, tier := range e.release.MissingTiers(e.rolesAfter()) {
		if before.Serves(tier) {
			at := e.narrowestField(func(roles engine.Roles) bool { return roles.Serves(tier) })
			e.refuse(at, "no node would be left in the tier %s, so its shards and new indices would have no place; "+
				"keep one, or give %s or data to another node set in the same edit",
				tier, tier).about(tier)
		}
	}
}

func tierRoleRemoval(e *edit) {
	if e.before == nil || !e.versionsComparable() {
		return
	}
	for _, set := range e.sets {
		if !set.keepsVolumes() || e.dropsDataRole(set) {
			continue
		}
		earlier := engine.RolesOf(e.before.Engine, set.before)
		for _, tier := range e.release.LostTiers(e.release.At(e.versionBefore()), earlier, set.roles) {
			if !e.neverRanAs(set, func(roles engine.Roles) bool { return roles.Serves(tier) }) {
				e.refuse(set.path.Child("roles"), "these nodes would restart, undrained, "+
					"with shards of the role %s that their other roles do not cover; keep the role, or %s",
					tier, viaNewSet).about(set.Name, tier)
			}
		}
	}
}
