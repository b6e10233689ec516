//go:build e2e && long

package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// fillVolume takes space on the first node's data volume with a file, which is quicker than indexing it.
func (c *cluster) fillVolume(mebibytes int) {
	c.kubectl("exec", "logs-nodes-0", "-c", "engine", "--",
		"bash", "-c", fmt.Sprintf("head -c %d /dev/zero > /usr/share/opensearch/data/filler", mebibytes<<20))
}

func (c *cluster) awaitScale(state v1.AutoscalingState, count int32, size string) {
	c.t.Helper()
	want := fmt.Sprint(state, count, " ", size)
	eventually(c.t, want, func(t *assert.CollectT) {
		decisions := c.status(t).Autoscaling
		require.Len(t, decisions, 1)
		assert.Equal(t, want, fmt.Sprint(decisions[0].State, decisions[0].Count, " ", &decisions[0].Size),
			decisions[0].Message)
	})
	c.awaitReady()
}

func (c *cluster) capacities() string {
	return c.kubectl("get", "pvc", "-o", "jsonpath={.items[*].status.capacity.storage}")
}

func TestFullVolumeGrowsAndThenAddsANode(t *testing.T) {
	set := nodeSet("nodes", 1)
	set.Storage.Size = new(resource.MustParse("128Mi"))
	set.Autoscaling = &v1.Autoscaling{MaxCount: 2, MaxSize: new(resource.MustParse("192Mi"))}
	c := startCluster(t, set)
	c.createIndex("logs", 4, 0)
	c.indexDocuments("logs", 200)
	c.awaitScale(v1.AutoscalingSteady, 1, "128Mi")
	first := c.podUIDs()["logs-nodes-0"]

	c.fillVolume(102)
	c.awaitScale(v1.AutoscalingSteady, 1, "192Mi")
	assert.Equal(t, "192Mi", c.capacities())

	c.fillVolume(154)
	c.awaitScale(v1.AutoscalingSteady, 2, "192Mi")
	assert.Equal(t, "192Mi 192Mi", c.capacities())
	assert.Len(t, c.versions(t), 2)
	assert.Equal(t, "1 1 128Mi", c.kubectl("get", "searchcluster", clusterName,
		"-o", "jsonpath={.metadata.generation} {.spec.nodeSets[0].count} {.spec.nodeSets[0].storage.size}"))

	t.Log("a lost status shrinks nothing")
	c.fillVolume(0)
	c.awaitScale(v1.AutoscalingCalm, 2, "192Mi")
	c.kubectl("patch", "searchcluster", clusterName, "--subresource=status", "--type=merge",
		"-p", `{"status": {"autoscaling": null}}`)
	c.awaitScale(v1.AutoscalingCalm, 2, "192Mi")

	t.Log("admission validates the nodes that run")
	preview, err := c.tryApply(func(spec *v1.SearchClusterSpec) { spec.NodeSets[0].Autoscaling = nil }, "--dry-run=server")
	require.NoError(t, err, preview)
	assert.Contains(t, preview, "preview: drains and removes logs-nodes-1")
	assert.Contains(t, preview, "the volumes have grown to 192Mi")

	t.Log("after the stabilization window the node goes, and the volume stays")
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.NodeSets[0].Autoscaling.ScaleDownAfter = &metav1.Duration{Duration: 10 * time.Second}
	})
	c.awaitScale(v1.AutoscalingSteady, 1, "192Mi")
	eventually(t, "the PVC is gone", func(t *assert.CollectT) { assert.Equal(t, "192Mi", c.capacities()) })
	assert.Equal(t, first, c.podUIDs()["logs-nodes-0"], "nothing was restarted")
	c.call(t, http.MethodPost, "/logs/_refresh", "", nil)
	assert.Len(t, c.documents("logs"), 200)
	c.assertNoTrace()
}
