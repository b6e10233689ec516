package apiserver

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// clusterWithDataNodes has pods and PVCs for two data nodes, and no controller.
func clusterWithDataNodes(t *testing.T, change func(*v1.SearchCluster)) *v1.SearchCluster {
	cluster, class := storedCluster(t, newNamespace(t), change), addStorageClass(t, true)
	for ordinal := range 2 {
		addPod(t, cluster, "data", ordinal, "", running)
		addPVC(t, cluster, "data", ordinal, class, record.PVC{})
	}
	return cluster
}

func TestPluginRestartsOneNodeOnlyAfterAYes(t *testing.T) {
	cluster := clusterWithDataNodes(t, unchanged)
	namespace := cluster.Namespace
	requested := func() string { return get[corev1.Pod](t, cluster, "logs-data-1").Annotations[v1.RestartAnnotation] }

	assertPlugin(t, 1, namespace, "", "restart logs --node logs-data-1", "[y/N]", "--yes")
	assertPlugin(t, 1, namespace, "no\n", "restart logs --node logs-data-1", "Nothing was changed")
	assertPlugin(t, 0, namespace, "", "restart logs --node logs-data-1 --dry-run", "will restart logs-data-1 (dry run)")
	assertPlugin(t, 2, namespace, "", "restart logs --node logs-data-7 --yes", "is not among the nodes")
	assertPlugin(t, 2, namespace, "", "restart logs --node= --yes", "is not among the nodes")
	assert.Empty(t, requested())

	assertPlugin(t, 0, namespace, "y\n", "restart logs --node pod/logs-data-1", "will restart logs-data-1")
	assert.NotEmpty(t, requested())
	assert.NotContains(t, get[v1.SearchCluster](t, cluster, "logs").Annotations, v1.RestartAnnotation)
}

func TestPluginReplacesANodeAndSaysWhatWouldBeLost(t *testing.T) {
	cluster := clusterWithDataNodes(t, unchanged)
	namespace := cluster.Namespace
	requested := func(pod string) string {
		return get[corev1.PersistentVolumeClaim](t, cluster, "data-"+pod).Annotations[v1.ReplaceAnnotation]
	}
	cluster = get[v1.SearchCluster](t, cluster, "logs")
	cluster.Status.PendingNodes = []v1.PendingNode{{Name: "logs-data-1", Step: v1.StepJoin}}
	cluster.Status.Facts = &v1.Facts{UnavailableIndices: []string{"orders", "payments"}}
	require.NoError(t, api.Status().Update(t.Context(), cluster))

	assertPlugin(t, 1, namespace, "", "replace logs logs-data-1 --yes",
		"only copy of data in: orders, payments", "--lose-data")
	assertPlugin(t, 1, namespace, "", "replace logs logs-data-1 --lose-data",
		"orders, payments, and that is lost for good")
	assertPlugin(t, 2, namespace, "", "replace logs", "name a cluster and one of its pods")
	assert.Empty(t, requested("logs-data-1"))

	assertPlugin(t, 0, namespace, "", "replace logs logs-data-1 --lose-data --yes", "will replace logs-data-1")
	assert.Equal(t, "lose-data", requested("logs-data-1"))
	assertPlugin(t, 0, namespace, "yes\n", "replace logs logs-data-0 --lose-data", "Drain node logs-data-0")
	assert.Equal(t, "true", requested("logs-data-0"), "the user was not told of any loss")
}

func TestPluginReportHoldsNoSecret(t *testing.T) {
	cluster := clusterWithDataNodes(t, func(cluster *v1.SearchCluster) {
		cluster.Spec.SecureSettings = []v1.SecureSettings{{SecretName: "keys"}}
		cluster.Spec.NodeSet("data").PodTemplate = &runtime.RawExtension{
			Raw: []byte(`{"spec": {"containers": [{"name": "engine", "env": [{"name": "A", "value": "hunter2-inline"}]}]}}`),
		}
	})
	require.NoError(t, api.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "keys"},
		StringData: map[string]string{"s3.client.default.secret_key": "hunter2-stored"},
	}))
	require.NoError(t, api.Create(t.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "leak"},
		InvolvedObject: corev1.ObjectReference{Namespace: cluster.Namespace, Kind: "Pod", Name: "logs-data-0"},
		Message:        "a hook printed hunter2-stored",
	}))
	require.NoError(t, api.Create(t.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "of-another-cluster"},
		InvolvedObject: corev1.ObjectReference{Namespace: cluster.Namespace, Kind: "Pod", Name: "logs-prod-data-0"},
		Message:        "a hook printed hunter2-theirs",
	}))
	file := filepath.Join(t.TempDir(), "report.tar.gz")

	assertPlugin(t, 0, cluster.Namespace, "", "report logs --file "+file,
		"Wrote "+file, "left out the engine's diagnostics")
	assertPlugin(t, 2, cluster.Namespace, "", "report logs --file "+file, "choose another --file")

	files := fixture.ReadReport(t, file)
	assert.Contains(t, files["searchcluster.yaml"], "version: 2.19.1")
	assert.Contains(t, files["kubernetes/pods.yaml"], "logs-data-1")
	assert.Contains(t, files["kubernetes/events.txt"], "a hook printed REDACTED")
	assert.Contains(t, files["kubernetes/secret-names.txt"], "keys has s3.client.default.secret_key")
	for name, content := range files {
		assert.NotContains(t, content, "hunter2", name)
	}
}
