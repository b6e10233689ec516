package convert

import "slices"

// rolesIn spells out the engine's own default, which is more than a node set's. container is the engine's.
func (c *conversion) rolesIn(config settings, container *node) []any {
	listed := config.pull("node.roles")
	if text, known := resolve(container, listed); known {
		listed.carry()
		return listOf(splitWords(text))
	}
	c.dropUnknown(listed, "the node set gets the engine's default roles; correct its roles")
	byDefault := []string{"master", "data", "ingest", "remote_cluster_client"}
	if c.spec["engine"] == eckKind {
		byDefault = []string{"master", "data", "ingest", "ml", "remote_cluster_client", "transform", "voting_only"}
	}
	var roles []string
	for _, role := range byDefault {
		key := "node." + role
		if !c.release.RoleFlag(key) {
			continue // on this version the flag stays a setting
		}
		has := role != "voting_only" && (role != "transform" || slices.Contains(roles, "data"))
		flag := config.pull(key)
		if on, known := resolveSwitch(container, flag); known {
			has = on
			flag.carry()
		} else {
			c.dropUnknown(flag, "the engine's default decides on this role; correct the node set's roles")
		}
		if has {
			roles = append(roles, role)
		}
	}
	return listOf(roles)
}
