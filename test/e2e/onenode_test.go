//go:build e2e && long

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// One node serves for all that needs no cluster: it starts fastest.
func TestOneNode(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 1))
	c.manifest.Spec.NodeSets[0].Storage.Size = new(resource.MustParse("64Mi"))
	// Kubernetes waits half of this before it goes on with deleting a namespace.
	c.manifest.Spec.NodeSets[0].PodTemplate = raw(`{"spec": {"terminationGracePeriodSeconds": 20}}`)
	c.start()
	c.createIndex("events", 1, 0)
	c.startTraffic("events")
	eventually(t, "some writes are acknowledged", func(t *assert.CollectT) {
		c.call(t, http.MethodGet, "/events/_doc/10", "", nil)
	})
	c.assertUndisturbed()

	t.Run("volume grows from a full disk", func(t *testing.T) { growFromFullDisk(c.in(t)) })
	t.Run("stripped CRD", func(t *testing.T) { stripCRD(c.in(t)) })
	t.Run("namespace is deleted", func(t *testing.T) {
		kubectl(t, "delete", "namespace", c.namespace, "--wait=false")
		kubectl(t, "-n", c.namespace, "wait", "--for=delete", "searchcluster/"+clusterName,
			"pod/logs-nodes-0", "--timeout=5m")
	})
}

func growFromFullDisk(c *cluster) {
	t := c.t
	output, err := runKubectl(t.Context(), "", "-n", c.namespace, "exec", "logs-nodes-0", "--",
		"bash", "-c", "head -c 100M /dev/zero >data/filler")
	require.Error(t, err)
	require.Contains(t, output, "No space left on device")
	c.kubectl("delete", "pod", "logs-nodes-0")
	eventually(t, "the node cannot start", func(t *assert.CollectT) {
		assert.Contains(t, c.status(t).WaitingFor, "No space left on device")
	})
	require.NoError(t, c.tryEviction("logs-nodes-0"))
	before := c.podUIDs()

	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.NodeSets[0].Storage.Size = new(resource.MustParse("1Gi"))
		spec.NodeSets[0].Storage.Labels = map[string]string{"backup": "daily"}
	})
	c.awaitGreen()

	assert.Equal(t, before, c.podUIDs(), "the StatefulSet was made again around its pod")
	assert.Equal(t, "1Gi daily", c.kubectl("get", "pvc", "data-logs-nodes-0",
		"-o", "jsonpath={.status.capacity.storage} {.metadata.labels.backup}"))
	assert.Equal(t, "1Gi", c.kubectl("get", "statefulset", "logs-nodes",
		"-o", "jsonpath={.spec.volumeClaimTemplates[0].spec.resources.requests.storage}"))
	require.NoError(t, c.tryEviction("logs-nodes-0"), "a one-node cluster is evictable")
	c.assertNothingLost()
}
