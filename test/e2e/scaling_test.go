//go:build e2e && long

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func setCount(set string, count int32) func(*v1.SearchClusterSpec) {
	return func(spec *v1.SearchClusterSpec) { spec.NodeSet(set).Count = count }
}

func (c *cluster) pvcs() []string {
	return strings.Fields(c.kubectl("get", "pvc", "-o", "jsonpath={.items[*].metadata.name}"))
}

// tryEviction asks as a node drain does, without evicting.
func (c *cluster) tryEviction(pod string) error {
	return clientset.CoreV1().RESTClient().Post().Namespace(c.namespace).Resource("pods").Name(pod).
		SubResource("eviction").MaxRetries(0).
		Body(&policyv1.Eviction{
			ObjectMeta:    metav1.ObjectMeta{Namespace: c.namespace, Name: pod},
			DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
		}).Do(c.t.Context()).Error()
}

func (c *cluster) setPersistent(settings string) {
	c.call(c.t, http.MethodPut, "/_cluster/settings", `{"persistent": `+settings+`}`, nil)
}

func TestScaleDownAndRename(t *testing.T) {
	c := startCluster(t, nodeSet("masters", 1, "master"), nodeSet("data", 3, "data"))
	c.createIndex("unreplicated", 6, 0)
	c.createIndex("replicated", 1, 1)
	c.awaitGreen()
	c.startTraffic("unreplicated", "replicated")
	pods := c.watchPods()

	t.Log("an eviction is held back while a replica is missing")
	eventually(t, "a green cluster allows an eviction", func(t *assert.CollectT) {
		assert.NoError(t, c.tryEviction("logs-data-0"))
	})
	c.setPersistent(`{"cluster.routing.allocation.enable": "primaries"}`)
	c.createIndex("wide", 1, 2)
	eventually(t, "a yellow one allows none, and says why", func(t *assert.CollectT) {
		assert.True(t, apierrors.IsTooManyRequests(c.tryEviction("logs-data-0")))
		assert.Contains(t, c.status(t).Notices, v1.Notice{
			Reason: "EvictionsHeld",
			Message: "PodDisruptionBudget logs-data allows no eviction: " +
				"a replica of shard [wide][0] cannot be placed: the allocation decider enable says no. " +
				"To let evictions through regardless, set spec.podDisruptionBudget.enabled to false",
		})
	})
	require.NoError(t, c.tryEviction("logs-masters-0"), "a lone master stays evictable")
	c.setPersistent(`{"cluster.routing.allocation.enable": null}`)

	t.Log("too few nodes for an index are refused")
	eventually(t, "the facts are published", func(t *assert.CollectT) {
		facts := c.status(t).Facts
		require.NotNil(t, facts)
		assert.EqualValues(t, 3, facts.MostCopies)
	})
	c.refused(setCount("data", 2), "spec.nodeSets[1].count", "index wide has 3 copies")
	c.call(t, http.MethodDelete, "/wide", "", nil)
	c.call(t, http.MethodPut, "/pinned",
		`{"settings": {"number_of_replicas": 0, "routing.allocation.require._name": "logs-data-2"}}`, nil)
	eventually(t, "the facts follow", func(t *assert.CollectT) {
		facts := c.status(t).Facts
		require.NotNil(t, facts)
		assert.EqualValues(t, 2, facts.MostCopies)
	})

	t.Log("a drain that cannot finish says why, and a revert cancels it")
	c.apply(setCount("data", 2))
	eventually(t, "the shard is named", func(t *assert.CollectT) {
		assert.Contains(t, c.status(t).WaitingFor,
			"shard [pinned][0] cannot leave logs-data-2: the allocation decider filter says no")
	})
	c.awaitNotReady("Drained")
	c.apply(setCount("data", 3))
	c.awaitReady()
	c.assertNoTrace()
	assert.Empty(t, pods.stops())

	t.Log("a scale-down keeps an index without replicas, and the user's own filter")
	c.call(t, http.MethodDelete, "/pinned", "", nil)
	c.setPersistent(`{"cluster.routing.allocation.exclude._name": "somebody-else"}`)
	c.apply(setCount("data", 2))
	c.awaitGreen()
	assert.Equal(t, []string{"logs-data-2"}, pods.stops())
	assert.Equal(t, []string{"data-logs-data-0", "data-logs-data-1", "data-logs-masters-0"}, c.pvcs())
	var settings struct{ Persistent map[string]string }
	c.call(t, http.MethodGet, "/_cluster/settings?flat_settings=true", "", &settings)
	assert.Equal(t, "somebody-else", settings.Persistent["cluster.routing.allocation.exclude._name"])
	c.setPersistent(`{"cluster.routing.allocation.exclude._name": null}`)

	t.Log("a node set is renamed while its restart is pending")
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Paused, spec.NodeSet("data").Config = true, raw(`{"node.attr.edited": "yes"}`)
	})
	eventually(t, "the restart waits", func(t *assert.CollectT) {
		assert.Contains(t, c.status(t).PendingNodes, v1.PendingNode{
			Name: "logs-data-1", Version: "2.19.1", Step: v1.StepRestart, BlockedBy: "Paused", Message: "spec.paused is true",
		})
	})
	rename := func(spec *v1.SearchClusterSpec) { spec.Paused, spec.NodeSet("data").Name = false, "hot" }
	preview, err := c.tryApply(rename, "--dry-run=server")
	require.NoError(t, err, preview)
	assert.Contains(t, preview, "preview: adds logs-hot-0, logs-hot-1\n"+
		"Warning: preview: drains and removes logs-data-1, logs-data-0\nWarning: preview: nothing restarts")
	c.apply(rename)
	c.awaitGreen()

	assert.Equal(t, []string{"logs-data-2", "logs-data-1", "logs-data-0"}, pods.stops(),
		"leaving pods go from the top, and are never restarted")
	assert.Equal(t, []string{"data-logs-hot-0", "data-logs-hot-1", "data-logs-masters-0"}, c.pvcs())
	assert.NotContains(t, c.kubectl("get", "statefulsets,configmaps", "-o", "name"), "logs-data")
	c.assertNothingLost()
	c.assertNoTrace()
}
