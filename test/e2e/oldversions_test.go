//go:build e2e && long

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// 1.x knows only the role master, which 2.x calls cluster_manager. The image of 1.3.14 also passes no SIGTERM on.
func TestOpenSearch1UpgradesWithMastersCalledMaster(t *testing.T) {
	c := newCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 2, "data"))
	c.manifest.Spec.Version = "1.3.14"
	c.start()
	var reply struct {
		Nodes map[string]struct{ Roles []string }
	}
	c.call(t, http.MethodGet, "/_nodes/logs-masters-*/os", "", &reply)
	require.Len(t, reply.Nodes, 3)
	for _, node := range reply.Nodes {
		require.Equal(t, []string{"master"}, node.Roles)
	}

	c.upgradeUnderTraffic("2.19.1")

	c.assertUndisturbed()
	c.assertNoTrace()
}

// 6.2 is the oldest version that the operator knows.
func TestEarlyElasticsearch6Upgrades(t *testing.T) {
	c := newCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 5, "data"))
	c.manifest.Spec.Engine, c.manifest.Spec.Version = v1.Elasticsearch, "6.2.4"

	c.upgradeUnderTraffic("6.8.23")

	c.assertQuorum("2")
	c.assertNothingLost()
	c.assertNoTrace()
}
