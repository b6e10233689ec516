//go:build e2e && long

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// upgradeUnderTraffic leaves the traffic running.
func (c *cluster) upgradeUnderTraffic(version string) {
	c.t.Helper()
	c.start()
	c.createIndex("events", 2, 1)
	c.awaitGreen()
	uuid := c.uuid(c.t)
	c.startTraffic("events")
	pods := c.watchPods()

	c.apply(setVersion(version))
	c.awaitGreen()

	for node, running := range c.versions(c.t) {
		assert.Equal(c.t, version, running, node)
	}
	assert.Len(c.t, pods.stops(), len(c.pods(c.t)))
	assert.Equal(c.t, 1, pods.mostDownAtOnce())
	assert.Equal(c.t, uuid, c.uuid(c.t))
}

// The local image of 3.5.0 has no security plugin.
func TestSecureUpgradeUnderTraffic(t *testing.T) {
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", onEveryHost(nodeSet("nodes", 3)))
	c.upgradeUnderTraffic("3.4.0")
	assert.Len(t, c.hosts(t), 3)

	t.Log("the security index, which has a copy on every node, does not hold up a drain")
	c.apply(func(spec *v1.SearchClusterSpec) { spec.NodeSets[0].Count = 2 })
	c.awaitGreen()

	assert.Len(t, c.versions(t), 2)
	c.assertUndisturbed()
	c.assertNoTrace()
	c.assertNoLeak()
}

func TestElasticsearchUpgradeUnderTraffic(t *testing.T) {
	c := newSecuredCluster(t, v1.Elasticsearch, "8.19.4", nodeSet("nodes", 3))
	c.upgradeUnderTraffic("9.1.4")
	uuid := c.uuid(t)

	t.Log("three masters and data nodes become two, and a dedicated master joins")
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.NodeSets[0].Count = 2
		spec.NodeSets = append(spec.NodeSets, nodeSet("master", 1, "master"))
	})
	c.awaitGreen()

	upgraded := map[string]string{"logs-nodes-0": "9.1.4", "logs-nodes-1": "9.1.4", "logs-master-0": "9.1.4"}
	assert.Equal(t, upgraded, c.versions(t))
	assert.Equal(t, uuid, c.uuid(t))
	c.assertUndisturbed()
	c.assertNoTrace()
	c.assertNoLeak()
}
