package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/sim/search"
)

func openSearch(version string) search.Release {
	return search.Release{OpenSearch: true, Version: search.ParseVersion(version)}
}

func elasticsearch(version string) search.Release {
	return search.Release{Version: search.ParseVersion(version)}
}

func TestNamesOfTheWrongVersionAreFatal(t *testing.T) {
	for _, c := range []struct {
		settings       search.Settings
		knows, refuses search.Release
	}{
		{search.Settings{"node.roles": {"cluster_manager"}}, openSearch("2.0.0"), openSearch("1.3.1")},
		{search.Settings{"node.roles": {"cluster_manager"}}, openSearch("3.5.0"), elasticsearch("8.19.2")},
		{search.Settings{"cluster.initial_cluster_manager_nodes": {"a"}}, openSearch("2.0.0"), openSearch("1.3.1")},
		{search.Settings{"node.roles": {"master"}}, elasticsearch("7.9.0"), elasticsearch("7.8.1")},
		{search.Settings{"node.roles": {"data_hot"}}, elasticsearch("7.10.0"), elasticsearch("7.9.3")},
		{search.Settings{"node.master": {"true"}}, elasticsearch("7.17.9"), elasticsearch("8.0.0")},
		{search.Settings{"gateway.recover_after_nodes": {"1"}}, openSearch("2.19.1"), openSearch("3.0.0")},
		{search.Settings{"plugins.security.disabled": {"true"}}, openSearch("2.19.1"), elasticsearch("8.19.2")},
	} {
		_, err := new(search.Network).Start(c.knows, c.settings, &search.Disk{})
		require.NoError(t, err, c.settings)
		_, err = new(search.Network).Start(c.refuses, c.settings, &search.Disk{})
		assert.ErrorContains(t, err, "unknown", c.settings)
	}
}

func TestNodeRefusesNewerData(t *testing.T) {
	disk := &search.Disk{}
	_, err := new(search.Network).Start(openSearch("2.19.1"), nil, disk)
	require.NoError(t, err)
	_, err = new(search.Network).Start(openSearch("2.19.0"), nil, disk)
	assert.ErrorIs(t, err, search.ErrDowngrade)
}
