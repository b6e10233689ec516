package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const roleSearch = "search"

// roleNames says which versions take each role in a spec.
var roleNames = map[v1.Engine]map[string]span{
	v1.OpenSearch: {
		roleMaster: {}, roleClusterManager: {}, "data": {}, "ingest": {}, "remote_cluster_client": {},
		"ml": since(1, 3), roleSearch: since(2, 4), "warm": since(3, 0),
	},
	v1.Elasticsearch: {
		roleMaster: {}, "data": {}, "ingest": {}, "ml": {},
		roleVotingOnly: since(7, 3), "remote_cluster_client": since(7, 7), "transform": since(7, 7),
		"data_content": since(7, 10), "data_hot": since(7, 10), "data_warm": since(7, 10), "data_cold": since(7, 10),
		"data_frozen": since(7, 12),
	},
}

// RoleNames lists the roles that the release knows.
func (r Release) RoleNames() []string {
	known := roleNames[r.product.name]
	return slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(role string) bool {
		return !known[role].holds(r.version)
	})
}

// RoleOrigin says which releases have a role that this one lacks. It is empty if none does.
func (r Release) RoleOrigin(role string) string {
	if versions, ok := roleNames[r.product.name][role]; ok {
		return fmt.Sprintf("%s %s and later", r.product.name, versions.from.series())
	}
	if _, ok := roleNames[r.otherProduct().name][role]; ok {
		return string(r.otherProduct().name)
	}
	return ""
}

func (r Release) otherProduct() *product {
	if r.product.name == v1.OpenSearch {
		return products[v1.Elasticsearch]
	}
	return products[v1.OpenSearch]
}

// RoleClashes gives the cause and the way out for each reason why no node starts with these roles together.
func (r Release) RoleClashes(roles []string) []string {
	known := r.RoleNames()
	has := func(role string) bool { return slices.Contains(roles, role) && slices.Contains(known, role) }
	var clashes []string
	if has(roleMaster) && has(roleClusterManager) {
		clashes = append(clashes,
			"master and cluster_manager are two names of one role, and a node cannot have both; keep either")
	}
	if has(roleVotingOnly) && !has(roleMaster) {
		clashes = append(clashes, "voting_only needs the master role beside it; add master, or remove voting_only")
	}
	hasOthers := slices.ContainsFunc(roles, func(role string) bool { return role != roleSearch })
	if r.Has(searchReplicas) && has(roleSearch) && hasOthers {
		clashes = append(clashes, "the search role must stand alone; "+
			"give it a node set of its own, or write warm if the nodes serve searchable snapshots")
	}
	return clashes
}

// RenamedRole finds a role whose job went to another name between from and r, while its own name stayed valid.
func (r Release) RenamedRole(from Release, roles Roles) (old, renamed string, found bool) {
	return roleSearch, "warm", r.Has(searchReplicas) && !from.Has(searchReplicas) && slices.Contains(roles, roleSearch)
}

// HoldsIndices reports whether the node can hold ordinary shards, and not just copies of remote ones.
func (r Roles) HoldsIndices() bool {
	return slices.ContainsFunc(r, func(role string) bool {
		return dataTiers[role] > 0 && role != "data_frozen" && role != roleSearch && role != "warm"
	})
}

// MissingTiers lists the tiers that new indices go to, and that none of these roles serves.
func (r Release) MissingTiers(roles Roles) []string {
	if slices.Contains(roles, "data") {
		return nil
	}
	known := r.RoleNames()
	return slices.DeleteFunc([]string{"data_content", "data_hot"}, func(tier string) bool {
		return slices.Contains(roles, tier) || !slices.Contains(known, tier)
	})
}

// LostTiers lists the tier roles that a node had on from, and whose shards its roles on r cannot serve.
func (r Release) LostTiers(from Release, before, after Roles) []string {
	old, renamed, wasRenamed := r.RenamedRole(from, before)
	known := r.RoleNames()
	return slices.DeleteFunc(slices.Clone(before), func(role string) bool {
		return dataTiers[role] == 0 || role == "data" || !slices.Contains(known, role) || after.Serves(role) ||
			wasRenamed && role == old && after.Serves(renamed)
	})
}

// Serves reports whether the node takes the shards of a tier. The data role stands for every data_ tier.
func (r Roles) Serves(tier string) bool {
	return slices.Contains(r, tier) || strings.HasPrefix(tier, "data_") && slices.Contains(r, "data")
}
