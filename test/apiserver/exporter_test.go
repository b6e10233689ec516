package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestTheExporterFollowsTheSpecAndItsCredentials(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.Security.Enabled = nil
		c.Spec.Monitoring = v1.Monitoring{Enabled: true, PodTemplate: &runtime.RawExtension{
			Raw: []byte(`{"spec": {"containers": [{"name": "exporter", "env": [{"name": "MINE", "value": "1"}]}]}}`),
		}}
	})
	var first *appsv1.Deployment
	eventually(t, func(collect *assert.CollectT) {
		first = get[appsv1.Deployment](collect, cluster, "logs-exporter")
		assert.Equal(collect, &v1.DeploymentStatus{Message: "the pods of Deployment logs-exporter are starting"},
			get[v1.SearchCluster](collect, cluster, "logs").Status.Monitoring)
	})
	assert.EqualValues(t, 1, first.Generation, "the API server's defaults are no drift")
	pod := first.Spec.Template
	assert.Contains(t, pod.Spec.Containers[0].Args, "--es.uri=https://logs-http."+cluster.Namespace+".svc:9200")
	assert.Len(t, pod.Spec.Containers[0].Env, 3)
	assert.NotContains(t, pod.Labels, v1.ClusterLabel, "or Services and budgets would select it")
	restricted := newNamespace(t, "pod-security.kubernetes.io/enforce", "restricted")
	require.NoError(t, api.Create(t.Context(),
		&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: restricted, Name: "a"}, Spec: pod.Spec}, client.DryRunAll))

	t.Log("a manual edit is put back, and a new password makes new pods")
	output, err := runKubectl(t.Context(), "", "-n", cluster.Namespace,
		"set", "image", "deployment/logs-exporter", "*=other")
	require.NoError(t, err, output)
	require.NoError(t, api.Delete(t.Context(), get[corev1.Secret](t, cluster, "logs-exporter")))
	eventually(t, func(collect *assert.CollectT) {
		now := get[appsv1.Deployment](collect, cluster, "logs-exporter").Spec.Template
		assert.Equal(collect, pod.Spec, now.Spec)
		assert.NotEqual(collect, pod.Annotations, now.Annotations)
	})

	t.Log("turned off, it leaves nothing")
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Monitoring.Enabled = false }))
	eventually(t, func(collect *assert.CollectT) {
		output, err := runKubectl(t.Context(), "", "-n", cluster.Namespace,
			"get", "deployments,services,secrets", "-o", "name")
		require.NoError(collect, err)
		assert.NotContains(collect, output, "exporter")
		assert.Nil(collect, get[v1.SearchCluster](collect, cluster, "logs").Status.Monitoring)
	})
}

func TestTheExporterRunsUntilTheNodesReallyStop(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) { c.Spec.Monitoring.Enabled = true })
	awaitReplicas := func(want int32, edited bool) {
		eventually(t, func(collect *assert.CollectT) {
			live := get[v1.SearchCluster](collect, cluster, "logs")
			require.Equal(collect, live.Generation, live.Status.ObservedGeneration)
			exporter := get[appsv1.Deployment](collect, cluster, "logs-exporter").Spec
			assert.Equal(collect, want, *exporter.Replicas)
			assert.Equal(collect, edited, exporter.Template.Spec.Containers[0].Image == "exporter:next")
		})
	}
	awaitReplicas(1, false)

	t.Log("no node is up, so hibernation waits; the image shows that the edit has been seen")
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.Hibernate, c.Spec.Monitoring.Image = true, "exporter:next"
	}))
	awaitReplicas(1, true)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, v1.SkipGateAnnotation, "WorkFinished")
	}))
	awaitReplicas(0, true)
}

func TestSomebodyElsesExporterIsLeftAlone(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	output, err := runKubectl(t.Context(), "", "-n", cluster.Namespace,
		"create", "deployment", "logs-exporter", "--image=a")
	require.NoError(t, err, output)
	cluster.Spec.Monitoring.Enabled = true
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)

	eventually(t, func(collect *assert.CollectT) {
		assert.Equal(collect, &v1.DeploymentStatus{Message: "the Deployment logs-exporter is not this cluster's; delete it"},
			get[v1.SearchCluster](collect, cluster, "logs").Status.Monitoring)
	})
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	assert.EqualValues(t, 1, get[appsv1.Deployment](t, cluster, "logs-exporter").Generation)
}
