//go:build e2e && long

package e2e

import (
	"testing"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// A node of 2.x reports the role master of a node of 1.x under another name, and the other way round.
func TestOpenSearch1UpgradesWithMastersCalledMaster(t *testing.T) {
	c := newCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 2, "data"))
	c.manifest.Spec.Version = "1.3.14"

	c.upgradeUnderTraffic("2.19.1")

	c.assertUndisturbed()
	c.assertNoTrace()
}

// Before 6.3 a node does not report its own roles in the cluster state.
func TestEarlyElasticsearch6Upgrades(t *testing.T) {
	c := newCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 5, "data"))
	c.manifest.Spec.Engine, c.manifest.Spec.Version = v1.Elasticsearch, "6.2.4"

	c.upgradeUnderTraffic("6.8.23")

	c.assertQuorum("2")
	c.assertNothingLost()
	c.assertNoTrace()
}
