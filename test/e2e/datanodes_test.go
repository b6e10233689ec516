//go:build e2e && long

package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

func TestARollKeepsTheData(t *testing.T) {
	t.Parallel()
	c := startCluster(t, nodeSet("masters", 1, "master"), nodeSet("data", 2, "data"))
	c.fillIndex("unreplicated", 4, 2)

	_ = t.Run("when the network is cut", func(t *testing.T) { cutTransportInMidRoll(c.in(t)) }) &&
		t.Run("when a PVC is deleted", func(t *testing.T) { restartWithDeletedPVC(c.in(t)) })
}

func cutTransportInMidRoll(c *cluster) {
	t := c.t
	pods := c.watchPods()
	// A replica that may not begin to recover holds the roll. Those of a new index are exempt from the limit.
	c.setPersistent(`{"cluster.routing.allocation.node_concurrent_recoveries": 0}`)
	c.createIndex("replicated", 1, 0)
	c.call(t, http.MethodPut, "/replicated/_settings", `{"number_of_replicas": 1}`, nil)
	c.apply(setAttribute("data", "once"))
	c.awaitGate("ShardsRecovered")
	require.Empty(t, pods.stops())
	eventually(t, "the pods are too old to pass for starting ones", func(t *assert.CollectT) {
		for _, pod := range c.pods(t) {
			running := podstate.Engine(pod).State.Running
			require.NotNil(t, running)
			assert.Greater(t, time.Since(running.StartedAt.Time), 130*time.Second)
		}
	})

	testCluster(t, "cut", "12", "9300", c.namespace+"/logs-data-0", c.namespace+"/logs-data-1")

	log := c.kubectl("logs", "logs-masters-0", "-c", "engine")
	require.Regexp(t, `node-left.*logs-data-0`, log, "the cut had no effect")
	require.Regexp(t, `node-left.*logs-data-1`, log, "the cut had no effect")
	eventually(t, "the nodes are back", func(t *assert.CollectT) { assert.Len(t, c.versions(t), 3) })
	c.awaitGate("ShardsRecovered")
	c.requireNoStop(pods)

	c.setPersistent(`{"cluster.routing.allocation.node_concurrent_recoveries": null}`)
	c.awaitGreen()
	assert.ElementsMatch(t, []string{"logs-data-0", "logs-data-1"}, pods.stops())
	assert.Equal(t, 1, pods.mostDownAtOnce())
	assert.Equal(t, 20, c.count("unreplicated"))
	c.call(t, http.MethodDelete, "/replicated", "", nil)
}

func restartWithDeletedPVC(c *cluster) {
	t := c.t
	pvcUID := func() string { return c.kubectl("get", "pvc", "data-logs-data-1", "-o", "jsonpath={.metadata.uid}") }
	deleted, pods := pvcUID(), c.watchPods()
	require.Positive(t, c.shardsOn("unreplicated", "logs-data-1"))

	c.kubectl("delete", "pvc", "data-logs-data-1", "--wait=false")

	assert.Contains(t, c.awaitNotReady("VolumeDeleted"), "data-logs-data-1")
	require.ErrorContains(t, c.tryEviction("logs-data-1"), "disruption budget")
	c.apply(setAttribute("data", "twice"))
	c.awaitGreen()
	assert.ElementsMatch(t, []string{"logs-data-0", "logs-data-1"}, pods.stops())
	assert.NotEqual(t, deleted, pvcUID())
	assert.Equal(t, 20, c.count("unreplicated"))
	c.assertNoTrace()
}

// The engine sees the host's disk, and the kubelet evicts a pod that passes its size.
func TestADrainWaitsUntilTheDataFits(t *testing.T) {
	t.Parallel()
	setSize := func(size string) func(*v1.SearchClusterSpec) {
		return func(spec *v1.SearchClusterSpec) {
			spec.NodeSet("data").Storage = v1.Storage{Ephemeral: true, Size: new(resource.MustParse(size))}
		}
	}
	c := newCluster(t, nodeSet("masters", 1, "master"), nodeSet("data", 2, "data"))
	setSize("32Mi")(&c.manifest.Spec)
	c.start()
	c.fillIndex("kept", 2, 8)
	c.fillIndex("spare", 2, 32)
	original, pods := c.podUIDs(), c.watchPods()

	eventually(t, "admission knows that the data does not fit", func(t *assert.CollectT) {
		output, err := c.tryApply(setAttribute("data", "once"), "--dry-run=server")
		require.Error(t, err, output)
		assert.Contains(t, output, "[ephemeral-room]")
	})
	c.refused(setSize("16Mi"), "spec.nodeSets[1]", "[ephemeral-room]")

	t.Log("overridden, the edit waits")
	c.annotate(v1.AllowAnnotation, "ephemeral-room")
	c.apply(setAttribute("data", "once"))
	assert.Contains(t, c.awaitGate("DataFits"), "logs-data-")
	c.requireNoStop(pods)
	assert.Equal(t, original, c.podUIDs())
	assert.Equal(t, []int{1, 1}, []int{c.shardsOn("spare", "logs-data-0"), c.shardsOn("spare", "logs-data-1")})
	assert.Equal(t, 320, c.count("spare"))

	t.Log("with less data it finishes")
	c.call(t, http.MethodDelete, "/spare", "", nil)
	c.awaitGreen()
	assert.ElementsMatch(t, []string{"logs-data-0", "logs-data-1"}, pods.stops())
	assert.Equal(t, 80, c.count("kept"))
	c.assertNoTrace()
}
