//go:build e2e && long

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func TestRecovery(t *testing.T) {
	c := startCluster(t, nodeSet("nodes", 3))
	c.createIndex("events", 2, 1)
	c.awaitGreen()
	uuid := c.uuid(t)
	c.startTraffic("events")
	pods := c.watchPods()

	t.Log("a bad setting breaks one pod, and its revert fixes it")
	badSetting := func(spec *v1.SearchClusterSpec) { spec.Config = raw(`{"nobody.knows.this": "hunter2"}`) }
	preview, err := c.tryApply(badSetting, "--dry-run=server")
	require.NoError(t, err, preview)
	assert.Regexp(t, `preview: restarts logs-nodes-\d, logs-nodes-\d, `+c.electedMaster(t)+`, in this order`, preview)
	c.apply(badSetting)
	message := c.awaitStalled("ContainerCrashing")
	assert.Contains(t, message, "unknown setting [nobody.knows.this]")
	assert.NotContains(t, message, "hunter2")
	crashing := pods.stops()[0]
	assert.Contains(t, preview, "restarts "+crashing)
	c.apply(func(spec *v1.SearchClusterSpec) { spec.Config = nil })
	c.awaitGreen()

	t.Log("a mistyped version never runs, so it can be taken back")
	c.apply(setVersion("2.19.99"))
	assert.Contains(t, c.awaitNotReady("ImagePullFailed"), "opensearch:2.19.99")
	c.apply(setVersion("2.19.1"))
	c.awaitGreen()
	assert.Equal(t, []string{crashing, crashing, crashing, crashing}, pods.stops(), "no other pod was touched")
	c.assertUndisturbed()

	t.Log("all pods are deleted at once")
	c.kubectl("delete", "pods", "-l", names.NodeSetLabel)
	eventually(t, "the cluster is back", func(t *assert.CollectT) {
		assert.Len(t, c.versions(t), 3)
		assert.Equal(t, "green", c.health(t))
	})
	c.awaitReady()
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNothingLost()

	t.Log("the cluster is deleted and applied again")
	c.kubectl("delete", "searchcluster", clusterName)
	c.refused(setVersion("2.18.0"), "spec.version", "has already run 2.19.1")
	c.start()
	assert.Equal(t, uuid, c.uuid(t))
	assert.Equal(t, uuid, c.status(t).ClusterUUID)
	c.assertNothingLost()
	c.assertNoTrace()
}
