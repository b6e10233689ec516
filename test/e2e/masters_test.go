//go:build e2e && long

package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func (c *cluster) voters(t require.TestingT) []string {
	var reply struct {
		Metadata struct {
			Coordination struct {
				Voters []string `json:"last_committed_config"`
			} `json:"cluster_coordination"`
		}
	}
	c.call(t, http.MethodGet, "/_cluster/state/metadata?filter_path=metadata.cluster_coordination", "", &reply)
	return reply.Metadata.Coordination.Voters
}

func TestMastersThreeToOneToThree(t *testing.T) {
	c := startCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 1, "data"))
	c.createIndex("events", 1, 0)
	uuid := c.uuid(t)
	c.startTraffic("events")
	pods := c.watchPods()

	for _, count := range []int32{1, 3} {
		c.apply(setCount("masters", count))
		c.awaitGreen()
		eventually(t, "each master has a vote", func(t *assert.CollectT) { assert.Len(t, c.voters(t), int(count)) })
		c.assertNoTrace()
	}

	assert.Equal(t, []string{"logs-masters-2", "logs-masters-1"}, pods.stops())
	assert.Equal(t, uuid, c.uuid(t))
	c.assertUndisturbed()
}

func TestMasterRoleMovesToANewSet(t *testing.T) {
	c := startCluster(t, nodeSet("nodes", 2))
	c.createIndex("events", 1, 1)
	c.awaitGreen()
	uuid := c.uuid(t)
	c.startTraffic("events")

	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.NodeSets[0].Roles = []string{"data", "ingest"}
		spec.NodeSets = append(spec.NodeSets, nodeSet("masters", 1, "master"))
	})
	c.awaitGreen()

	assert.Equal(t, "logs-masters-0", c.electedMaster(t))
	assert.Len(t, c.voters(t), 1)
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNoTrace()
	c.assertUndisturbed()
}

func TestSmallClustersUpgrade(t *testing.T) {
	t.Run("two masters restart under voting exclusions", func(t *testing.T) {
		c := startCluster(t, nodeSet("nodes", 2))
		c.createIndex("events", 1, 1)
		c.awaitGreen()
		c.startTraffic("events")

		c.apply(setVersion("3.5.0"))
		c.awaitGreen()

		assert.Equal(t, map[string]string{"logs-nodes-0": "3.5.0", "logs-nodes-1": "3.5.0"}, c.versions(t))
		c.assertNoTrace()
		c.assertUndisturbed()
	})

	t.Run("a lone node restarts only for a proven image", func(t *testing.T) {
		c := startCluster(t, nodeSet("nodes", 1))
		c.createIndex("events", 1, 1)
		c.startTraffic("events")
		pods := c.watchPods()

		c.apply(setVersion("3.5.99"))
		assert.Contains(t, c.awaitStalled("ImageProven"), "cannot pull image")
		assert.Empty(t, pods.stops())
		c.assertUndisturbed()

		c.apply(setVersion("3.5.0"))
		c.awaitReady()
		assert.Equal(t, map[string]string{"logs-nodes-0": "3.5.0"}, c.versions(t))
		assert.Equal(t, v1.HealthYellow, c.status(t).Health, "Ready does not need green")
		c.assertNothingLost()
	})
}

func TestEphemeralNodesAreDrainedBeforeARestart(t *testing.T) {
	data := nodeSet("data", 2, "data")
	data.Storage = v1.Storage{Ephemeral: true}
	c := startCluster(t, nodeSet("masters", 1, "master"), data)
	c.createIndex("unreplicated", 4, 0)
	c.startTraffic("unreplicated")
	pods := c.watchPods()

	c.apply(func(spec *v1.SearchClusterSpec) { spec.NodeSet("data").Config = raw(`{"node.attr.edited": "yes"}`) })
	c.awaitGreen()

	assert.Equal(t, []string{"logs-data-0", "logs-data-1"}, slices.Sorted(slices.Values(pods.stops())))
	c.assertNothingLost()
	c.assertNoTrace()
}
