package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/server/process"
)

func TestThePreviewListsWhatCannotBeUndone(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), func(c *v1.SearchCluster) {
		c.Spec.Security = v1.Security{Users: []v1.SecretSource{{SecretName: "app"}}}
		c.Spec.DeletionProtection = true
	})
	class := addStorageClass(t, true)
	for ordinal := range 2 {
		addPod(t, cluster, "data", ordinal, "", running)
		addPVC(t, cluster, "data", ordinal, class, record.PVC{})
	}
	const lasting = "preview: cannot be undone: "
	dropUsers := func(c *v1.SearchCluster) { c.Spec.Security.Users = nil }

	assertVerdict(t, cluster, dropUsers, admitted, lasting+"deletes the users that come only from Secret app")
	assertVerdict(t, cluster, dataSize("20Gi"), admitted, lasting+"the growth of the volumes of node set data to 20Gi")
	assertVerdict(t, cluster, toVersion("3.5.0"), admitted, lasting+"the upgrade to 3.5.0")
	assertVerdict(t, cluster, dataCount(1), admitted, lasting+"deletes the PVCs of logs-data-1,")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.DeletionProtection, c.Spec.VolumeClaimPolicy.WhenDeleted = false, v1.DeleteClaim
	}, admitted, "lifts the deletion protection", "deleting the SearchCluster deletes its PVCs")
	assert.NotContains(t, assertVerdict(t, cluster, editSettings, admitted), lasting)

	dropUsers(cluster)
	output, err := kubectlApply(t, cluster)
	require.NoError(t, err, output)
	assert.Contains(t, output, "Warning: spec.security.users: this edit deletes the users")
}

func TestASetThatIsStillDrainingComesBackAsItWas(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), func(c *v1.SearchCluster) {
		c.Spec.NodeSets = append(c.Spec.NodeSets, v1.NodeSet{Name: "old", Count: 1, Roles: []string{"data"}},
			v1.NodeSet{Name: "scratch", Count: 1, Roles: []string{"data"}, Storage: v1.Storage{Ephemeral: true}})
	})
	addPod(t, cluster, "old", 0, "", running)
	addPod(t, cluster, "scratch", 0, "", running)
	addPVC(t, cluster, "old", 0, addStorageClass(t, true), record.PVC{ClusterUUID: "uuid"})
	without := cluster.DeepCopy()
	without.Spec.NodeSets = without.Spec.NodeSets[:2]
	output, err := kubectlApply(t, without)
	require.NoError(t, err, output)

	assertVerdict(t, cluster, unchanged, admitted)
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[2].Roles = []string{"ingest"} }, refused,
		"* spec.nodeSets[2].roles: PVC data-logs-old-0 holds shards")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[2].Storage.Ephemeral = true },
		refused, "[same-storage-kind]")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[3].Storage.Ephemeral = false },
		refused, "[same-storage-kind]")
}

func TestWhatWasMadeBeforehandGivesAWarning(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	cluster.Spec.Security = v1.Security{}
	addSecret := func(name string) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: name}}
		require.NoError(t, api.Create(t.Context(), secret))
	}
	assert.NotContains(t, assertVerdict(t, cluster, unchanged, admitted), "made-beforehand")
	for _, ordinal := range []int{1, 2} {
		pvc := addPVC(t, cluster, "data", ordinal, "any", record.PVC{})
		pvc.Labels = nil
		require.NoError(t, api.Update(t.Context(), pvc))
	}
	addSecret("logs-admin")
	addSecret("logs-ca")

	assertVerdict(t, cluster, unchanged, admitted,
		"spec.nodeSets[1].storage: PVC data-logs-data-1 exists, and this cluster did not make it",
		"Secret logs-admin exists, and its key password", "Secret logs-ca exists, and the cluster waits")
	addSecret("logs-authority")
	assert.NotContains(t, assertVerdict(t, cluster, unchanged, admitted), "Secret", "they are the retained ones")

	output, err := kubectlApply(t, cluster)
	require.NoError(t, err, output)
	assert.NotContains(t, assertVerdict(t, cluster, editSettings, admitted), "made-beforehand")
	assertVerdict(t, cluster, dataCount(3), admitted, "PVC data-logs-data-2 exists")
}

func TestTheWebhookCanNeitherReadNorMakeASecret(t *testing.T) {
	webhook, err := client.New(as("shardwarden-webhook"), client.Options{Scheme: process.Scheme()})
	require.NoError(t, err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: newNamespace(t), Name: "token"}}

	eventually(t, func(collect *assert.CollectT) {
		assert.ErrorContains(collect, webhook.Create(t.Context(), secret.DeepCopy()), "only in dry runs")
	})
	assert.True(t, apierrors.IsForbidden(webhook.Get(t.Context(), client.ObjectKeyFromObject(secret), secret)))
}

func TestARecreatedClusterIsValidatedByWhatTheControllerRecorded(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	stop := startController(t, cluster.Namespace)
	awaitCondition(t, cluster.DeepCopy(), v1.ConditionReconciling, "PodCreating")
	pvc := addPVC(t, cluster, "data", 0, addStorageClass(t, true), record.PVC{ClusterUUID: "uuid"})
	addPod(t, cluster, "data", 0, "", running)
	awaitPVC(t, cluster, pvc.Name, func(collect *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		_, known := record.RolesOf(pvc)
		assert.True(collect, known)
	})
	stop()
	require.NoError(t, api.Delete(t.Context(), cluster))
	require.NoError(t, api.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(cluster.Namespace)))

	assertVerdict(t, cluster, unchanged, admitted)
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Roles = []string{"ingest"} },
		refused, "[keep-data-role]")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Name = "hot" }, refused, "[retained-volumes]")
	assertVerdict(t, cluster, dataSize("5Gi"), refused, "[no-volume-shrink]")
}
