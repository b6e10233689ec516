package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestEachReleaseGetsRolesInItsOwnWords(t *testing.T) {
	roles := RolesOf(search, &v1.NodeSet{Roles: []string{"ingest", "cluster_manager", "ingest"}})
	assert.Equal(t, map[string]any{"node.roles": []any{"ingest", "master"}},
		releaseOf(t, search, "1.3.0").roleSettings(roles))
	assert.Equal(t, map[string]any{"node.roles": []any{"ingest", "cluster_manager"}},
		releaseOf(t, search, "2.0.0").roleSettings(roles))
	assert.Equal(t, map[string]any{"node.master": "true", "node.data": "false", "node.ingest": "true"},
		releaseOf(t, elastic, "7.8.1").roleSettings(roles))
	assert.Equal(t, map[string]any{"node.roles": []any{}}, releaseOf(t, elastic, "7.9.0").roleSettings(Roles{}))
}

func TestWhatRolesMean(t *testing.T) {
	for _, test := range []struct {
		roles                               Roles
		electable, dedicated, data, indices bool
	}{
		{Roles{}, false, false, false, false},
		{Roles{"master", "remote_cluster_client"}, true, true, false, false},
		{Roles{"master", "voting_only"}, false, true, false, false},
		{Roles{"data_warm", "master"}, true, false, true, true},
		{Roles{"data_frozen"}, false, false, true, false},
		{Roles{"warm"}, false, false, true, false},
	} {
		assert.Equal(t, []bool{test.electable, test.dedicated, test.data, test.indices},
			[]bool{test.roles.Electable(), test.roles.DedicatedMaster(), test.roles.Data(), test.roles.HoldsIndices()},
			"%v", test.roles)
	}
	assert.Less(t, Roles{"data_cold"}.Tier(), Roles{"data_cold", "data_hot"}.Tier())
}

func TestEveryDataTierIsARoleOfSomeRelease(t *testing.T) {
	known := append(releaseOf(t, search, "3.5.0").RoleNames(), releaseOf(t, elastic, "9.1.4").RoleNames()...)
	for role := range dataTiers {
		assert.Contains(t, known, role)
	}
}
