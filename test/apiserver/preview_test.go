package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
)

func TestPreview(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	assertVerdict(t, cluster, unchanged,
		admitted, "preview: adds logs-data-0, logs-data-1, logs-masters-0, logs-masters-1, logs-masters-2")

	output, err := kubectlApply(t, cluster)
	require.NoError(t, err, output)
	assert.NotContains(t, output, "preview", "only a dry run has one")
	stop := startController(t, cluster.Namespace)
	awaitCondition(t, cluster.DeepCopy(), v1.ConditionReconciling, "PodCreating")
	stop()
	class := addStorageClass(t, true)
	for _, set := range cluster.Spec.NodeSets {
		for ordinal := range int(set.Count) {
			addPod(t, cluster, set.Name, ordinal, "", running)
			addPVC(t, cluster, set.Name, ordinal, class, record.PVC{})
		}
	}
	publishFacts(t, cluster, &v1.Facts{ElectedMaster: "logs-masters-1"})

	assertVerdict(t, cluster, toVersion("3.5.0"), admitted,
		"preview: restarts logs-data-1, logs-data-0, logs-masters-2, logs-masters-0, logs-masters-1, "+
			"in this order, upgrading to 3.5.0")
	assertVerdict(t, cluster, dataCount(1),
		admitted, "preview: drains and removes logs-data-1\n", "preview: nothing restarts")
	assertVerdict(t, cluster, dataSize("20Gi"),
		admitted, "preview: grows the volumes of logs-data-0, logs-data-1 to 20Gi", "preview: nothing restarts")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Roles = []string{"cluster_manager"} },
		admitted, "preview: nothing restarts")
	assertVerdict(t, cluster, initOrder("prepare"), admitted, "preview: nothing restarts")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { editSettings(c); c.Spec.Paused = true },
		admitted, "wait until spec.paused is false")

	paced := func(rollout v1.Rollout) func(*v1.SearchCluster) {
		return func(c *v1.SearchCluster) { editSettings(c); c.Spec.Rollout = rollout }
	}
	assertVerdict(t, cluster, paced(v1.Rollout{PauseAfter: new(int32(1))}),
		admitted, "preview: holds logs-data-0 back until spec.rollout.pauseAfter is raised or removed")
	assertVerdict(t, cluster, paced(v1.Rollout{Windows: []v1.MaintenanceWindow{{Schedule: "0 3 29 2 *", Duration: "5m"}}}),
		admitted, "preview: restarts wait for the maintenance window at 20", "-02-29T03:00:00Z")
	assertVerdict(t, cluster, paced(v1.Rollout{ByZone: true, MoveSoleCopies: true}),
		admitted, "preview: each zone's data nodes restart together", "preview: before each restart, moves the shards")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.Hibernate = true },
		admitted, "preview: stops every node, the masters last")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.Recovery.After = "20m" },
		admitted, "preview: from now on, a node is replaced 20m0s after", "preview: nothing restarts")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.PodDisruptionBudget.Enabled = new(false) },
		admitted, "preview: deletes the PodDisruptionBudgets")

	editSettings(cluster)
	cluster.APIVersion, cluster.Kind = v1.GroupVersion.String(), v1.Kind
	edited, err := yaml.Marshal(cluster)
	require.NoError(t, err)
	output, _ = runKubectl(t.Context(), string(edited), "diff", "-f", "-") // it exits with 1 when there is a difference
	assert.Contains(t, output, "preview: restarts logs-data-1, logs-data-0, in this order")
}
