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

	editSettings(cluster)
	cluster.APIVersion, cluster.Kind = v1.GroupVersion.String(), v1.Kind
	edited, err := yaml.Marshal(cluster)
	require.NoError(t, err)
	output, _ = runKubectl(t.Context(), string(edited), "diff", "-f", "-") // it exits with 1 when there is a difference
	assert.Contains(t, output, "preview: restarts logs-data-1, logs-data-0, in this order")
}
