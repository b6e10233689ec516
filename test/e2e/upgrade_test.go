//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func setVersion(version string) func(*v1.SearchClusterSpec) {
	return func(spec *v1.SearchClusterSpec) { spec.Version = version }
}

func renameMasterRole(spec *v1.SearchClusterSpec) {
	spec.NodeSet("masters").Roles = []string{"cluster_manager"}
}

// awaitPluginsTraces waits for what OpenSearch 2's plugins do unasked, and what an upgrade to 3 has to get past.
func (c *cluster) awaitPluginsTraces() {
	c.t.Helper()
	eventually(c.t, "the plugins have stored a setting and made an index", func(t *assert.CollectT) {
		for path, trace := range map[string]string{
			"/_cluster/settings?flat_settings=true": "plugins.index_state_management.template_migration.control",
			"/.plugins-ml-config/_settings":         `"auto_expand_replicas":"0-all"`,
		} {
			reply, err := c.ask(t, http.MethodGet, path, "")
			require.NoError(t, err)
			assert.Contains(t, string(reply), trace)
		}
	})
}

func TestUpgradeUnderTraffic(t *testing.T) {
	c := startCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 2, "data"))
	c.createIndex("events", 2, 1)
	c.awaitPluginsTraces()
	c.awaitGreen()
	uuid, elected := c.uuid(t), c.electedMaster(t)
	c.startTraffic("events")
	pods := c.watchPods()

	c.apply(setVersion("3.5.0"))

	// Killing the controller in mid-restart is a test of its own, and holds the upgrade still for the next ones.
	eventually(t, "the first pod stops", func(t *assert.CollectT) { assert.NotEmpty(t, pods.stops()) })
	kubectl(t, "-n", operatorNamespace, "delete", "pods",
		"-l", "app.kubernetes.io/component=controller", "--grace-period=0", "--force")
	restoreController := stopOperator(t, "controller")
	eventually(t, "one data node runs 3.5.0", func(t *assert.CollectT) {
		assert.Equal(t, "3.5.0", c.versions(t)["logs-data-1"])
	})

	c.refused(setVersion("2.19.1"), "spec.version", "logs-data-1 has already run 3.5.0", "keep 3.5.0 or later")
	c.refused(renameMasterRole, "spec.nodeSets[0].roles", "under way", "wait until the cluster is Ready")
	assert.Equal(t, "2.19.1", c.kubectl("get", "statefulset", "logs-masters",
		"-o", `jsonpath={.spec.template.metadata.labels.shardwarden\.dev/version}`))

	// A primary on the new node has no place for its replica, so the cluster stays yellow.
	c.call(t, http.MethodPut, "/fresh", `{"settings": {"number_of_shards": 4, "number_of_replicas": 1}}`, nil)
	c.addTraffic("fresh")
	require.Equal(t, "yellow", c.health(t))
	restoreController()

	c.awaitReady()
	for node, version := range c.versions(t) {
		assert.Equal(t, "3.5.0", version, node)
	}
	assert.Len(t, c.versions(t), 5)
	c.assertNoTrace()
	c.awaitGreen()
	c.assertUndisturbed()
	assert.Equal(t, uuid, c.uuid(t))
	stops := pods.stops()
	require.Len(t, stops, 5)
	assert.Equal(t, []string{"logs-data-1", "logs-data-0"}, stops[:2])
	assert.Equal(t, elected, stops[4], "the elected master goes last")
	assert.Equal(t, 1, pods.mostDownAtOnce())
	status := c.status(t)
	assert.Equal(t, []string{"3.5.0", uuid, "5/5"}, []string{status.Version, status.ClusterUUID, status.AvailableNodes})

	t.Log("at rest the master role can be renamed, and nothing restarts")
	before := c.podUIDs()
	c.apply(renameMasterRole)
	c.awaitReady()
	assert.Equal(t, before, c.podUIDs())

	t.Log("pods do not need the operator, and neither do deletes or metadata edits")
	stopOperator(t, "controller", "webhook")
	c.kubectl("delete", "pods", "logs-data-0", c.electedMaster(t))
	eventually(t, "both pods are back in the cluster", func(t *assert.CollectT) {
		require.Contains(t, c.pods(t), "logs-data-0")
		assert.Len(t, c.versions(t), 5)
		assert.Equal(t, "green", c.health(t))
	})
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNothingLost()
	c.refused(func(spec *v1.SearchClusterSpec) { spec.Paused = true }, "failed calling webhook")
	c.kubectl("label", "searchcluster", clusterName, "team=search")
	c.kubectl("delete", "searchcluster", clusterName)
	assert.Contains(t, c.kubectl("get", "pvc", "-o", "name"), "data-logs-data-0")
}
