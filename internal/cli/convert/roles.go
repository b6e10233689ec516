package convert

import (
	"fmt"
	"slices"
)

// rolesIn spells out the engine's own default, which is more than a node set's.
func (c *conversion) rolesIn(config settings) []any {
	if listed := config.pull("node.roles"); listed != nil {
		listed.carry()
		return listOf(wordsOf(listed))
	}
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
		if flag := config.pull(key); flag != nil {
			has = fmt.Sprint(flag.carry()) == "true"
		}
		if has {
			roles = append(roles, role)
		}
	}
	return listOf(roles)
}
