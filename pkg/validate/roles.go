package validate

import (
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

func knownRoles(e *edit) {
	e.eachUnknownRole(func(set *nodeSet, index int, role, advice string) {
		path := set.path.Child("roles").Index(index)
		if origin := e.release.RoleOrigin(role); origin != "" {
			e.refuse(path, "%s is a role of %s, not of %s; %s", role, origin, e.release, e.roleChoice()).about(set.Name, role)
		} else if !e.release.Has(engine.CustomRoles) {
			e.refuse(path, "%s has no role %.64q; %s", e.release, role, advice).about(set.Name, role)
		}
	})
}

func customRoles(e *edit) {
	e.eachUnknownRole(func(set *nodeSet, index int, role, advice string) {
		if e.release.RoleOrigin(role) == "" && e.release.Has(engine.CustomRoles) {
			e.refuse(set.path.Child("roles").Index(index),
				"%s has no role %.64q, and would start with it as a role that does nothing; %s",
				e.release, role, advice).about(set.Name, role)
		}
	})
}

func (e *edit) eachUnknownRole(visit func(set *nodeSet, index int, role, advice string)) {
	if e.releaseErr != nil {
		return
	}
	known := e.release.RoleNames()
	for _, set := range e.sets {
		for i, role := range set.Roles {
			if !slices.Contains(known, role) {
				visit(set, i, role, didYouMean(role, known, e.roleChoice()))
			}
		}
	}
}

func (e *edit) roleChoice() string {
	return "choose from " + strings.Join(e.release.RoleNames(), ", ") + ", or write [] for coordinating-only nodes"
}

func compatibleRoles(e *edit) {
	if e.releaseErr != nil {
		return
	}
	for _, set := range e.sets {
		for _, clash := range e.release.RoleClashes(set.RoleNames()) {
			e.refuse(set.path.Child("roles"), "on %s, %s", e.release, clash).about(set.Name, clash)
		}
	}
}

func renamedRoles(e *edit) {
	if e.before == nil || !e.versionsComparable() {
		return
	}
	for _, set := range e.sets {
		if set.before == nil || len(e.release.RoleClashes(set.RoleNames())) > 0 {
			continue
		}
		earlier := engine.RolesOf(e.before.Engine, set.before)
		old, renamed, found := e.release.RenamedRole(e.release.At(e.versionBefore()), earlier)
		if found && slices.Contains(set.roles, old) {
			e.refuse(set.path.Child("roles"),
				"what %s calls %s is called %s on %s, where %s means something else; write %s in this edit",
				e.before.Version, old, renamed, e.release, old, renamed).about(set.Name, old)
		}
	}
}
