package apiserver

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// The pod is one that cannot start. No gate protects such a pod, so it goes as soon as it counts as outdated.
func TestANewerTemplateRevisionRestartsNothingUntilTheNextRealEdit(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), func(c *v1.SearchCluster) {
		c.Spec.NodeSets = []v1.NodeSet{{Name: "nodes", Count: 1}}
	})
	inputs, err := podtemplate.InputsOf(cluster.Name, &cluster.Spec, &cluster.Spec.NodeSets[0], "")
	require.NoError(t, err)
	revision, err := inputs.Render()
	require.NoError(t, err)
	older := revision.ConfigMap()
	older.Namespace, older.Annotations["shardwarden.dev/template-revision"] = cluster.Namespace, "0"
	older.Data["template.json"] = strings.Replace(older.Data["template.json"],
		`"terminationGracePeriodSeconds":180`, `"terminationGracePeriodSeconds":99`, 1)
	require.NoError(t, api.Create(t.Context(), older))
	stop := startController(t, cluster.Namespace)
	observeStatefulSet(t, cluster, "logs-nodes")
	addPod(t, cluster, "nodes", 0, "", cannotPull)
	stop()
	set, pod := get[appsv1.StatefulSet](t, cluster, "logs-nodes"), get[corev1.Pod](t, cluster, "logs-nodes-0")
	require.EqualValues(t, 99, *set.Spec.Template.Spec.TerminationGracePeriodSeconds)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.ChangeBudget.MaxSurge = new(int32(1)) }))
	startController(t, cluster.Namespace)
	eventually(t, func(collect *assert.CollectT) {
		status := get[v1.SearchCluster](collect, cluster, cluster.Name).Status
		require.Equal(collect, cluster.Generation, status.ObservedGeneration)
		assert.Equal(collect, []v1.NodeSetStatus{{Name: "nodes", Desired: 1, Updated: 1}}, status.NodeSets)
	})
	assert.Equal(t, set.Generation, get[appsv1.StatefulSet](t, cluster, set.Name).Generation)
	assert.Equal(t, pod.UID, get[corev1.Pod](t, cluster, pod.Name).UID)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Config = rawJSON(`{"node.attr.a": "b"}`) }))
	eventually(t, func(collect *assert.CollectT) {
		template := get[appsv1.StatefulSet](collect, cluster, set.Name).Spec.Template
		assert.EqualValues(collect, 180, *template.Spec.TerminationGracePeriodSeconds)
	})
	observeStatefulSet(t, cluster, set.Name)
	eventually(t, func(collect *assert.CollectT) {
		assert.ErrorContains(collect, api.Get(t.Context(), client.ObjectKeyFromObject(pod), pod), "not found")
	})
}
