package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
)

func awaitPVC(
	t *testing.T, cluster *v1.SearchCluster, name string, check func(*assert.CollectT, *corev1.PersistentVolumeClaim),
) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		check(collect, get[corev1.PersistentVolumeClaim](collect, cluster, name))
	})
}

func TestPVCMetadataFollowsTheSpec(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].Storage = v1.Storage{
			Labels: map[string]string{"backup": "daily"}, Annotations: map[string]string{"tier": "fast"},
		}
	})
	pvc := addPVC(t, cluster, "data", 0, "", record.PVC{})
	relabel := client.RawPatch("application/merge-patch+json", []byte(`{"metadata": {"labels": {"theirs": "kept"}}}`))
	require.NoError(t, api.Patch(t.Context(), pvc, relabel))
	awaitPVC(t, cluster, pvc.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.Equal(t, []string{"daily", "fast"}, []string{pvc.Labels["backup"], pvc.Annotations["tier"]})
	})

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].Storage.Labels, c.Spec.NodeSets[1].Storage.Annotations = map[string]string{"team": "search"}, nil
	}))

	awaitPVC(t, cluster, pvc.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.Subset(t, pvc.Labels, map[string]string{"team": "search", "theirs": "kept"})
		assert.NotContains(t, pvc.Labels, "backup")
		assert.NotContains(t, pvc.Annotations, "tier")
	})
}

func TestPVCsGoWithTheClusterOnlyIfAsked(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) { c.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim })
	pvc := addPVC(t, cluster, "data", 0, "", record.PVC{})
	awaitPVC(t, cluster, pvc.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.True(t, metav1.IsControlledBy(pvc, cluster))
	})

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.VolumeClaimPolicy.WhenDeleted = "" }))

	awaitPVC(t, cluster, pvc.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.Empty(t, pvc.OwnerReferences)
	})
}

func TestOnlyADrainedPVCIsDeletedAndOnlyByPolicy(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) { c.Spec.VolumeClaimPolicy.WhenScaled = v1.RetainClaim })
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	undrained := addPVC(t, cluster, "data", 2, "", ran("2.19.1"))
	drained := addPVC(t, cluster, "data", 3, "", record.PVC{Drained: true})
	// A PVC that is in use loses the mark, which also shows that the controller has seen the others.
	inUse := addPVC(t, cluster, "data", 0, "", record.PVC{Drained: true})
	awaitPVC(t, cluster, inUse.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.False(t, record.OfPVC(pvc).Drained)
	})
	assert.Nil(t, get[corev1.PersistentVolumeClaim](t, cluster, drained.Name).DeletionTimestamp)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.VolumeClaimPolicy.WhenScaled = "" }))

	awaitPVC(t, cluster, drained.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.NotNil(t, pvc.DeletionTimestamp)
	})
	assert.Nil(t, get[corev1.PersistentVolumeClaim](t, cluster, undrained.Name).DeletionTimestamp)
}

func TestStatusShowsTheDriversError(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count = 1 })
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	pvc := addPVC(t, cluster, "data", 0, addStorageClass(t, true), record.PVC{})
	require.NoError(t, update(t, cluster, dataSize("20Gi")))
	awaitPVC(t, cluster, pvc.Name, func(collect *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		require.Equal(collect, "20Gi", pvc.Spec.Resources.Requests.Storage().String(), "it grows although no node runs")
		pvc.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{
			Type: corev1.PersistentVolumeClaimControllerResizeError, Status: corev1.ConditionTrue,
			Message: "the disk is attached",
		}}
		assert.NoError(collect, api.Status().Update(t.Context(), pvc))
	})

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "VolumeGrowing"), "the disk is attached")

	require.NoError(t, update(t, cluster, dataSize("10Gi")))
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	requested := get[corev1.PersistentVolumeClaim](t, cluster, pvc.Name).Spec.Resources.Requests.Storage()
	assert.Equal(t, "20Gi", requested.String(), "a request is never lowered")
}

func TestPDBsFollowRolesAndNeverOverlap(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.NodeSets = append(c.Spec.NodeSets, v1.NodeSet{Name: "front", Count: 2, Roles: []string{}})
	})
	awaitPDBs := func(expected map[string][]string) {
		eventually(t, func(collect *assert.CollectT) {
			var budgets policyv1.PodDisruptionBudgetList
			require.NoError(collect, api.List(t.Context(), &budgets, client.InNamespace(cluster.Namespace)))
			covered := map[string][]string{}
			for _, budget := range budgets.Items {
				covered[budget.Name] = budget.Spec.Selector.MatchExpressions[0].Values
			}
			assert.Equal(collect, expected, covered)
		})
	}
	awaitPDBs(map[string][]string{"logs-data": {"data"}, "logs-masters": {"masters"}, "logs-others": {"front"}})
	data := get[policyv1.PodDisruptionBudget](t, cluster, "logs-data")
	assert.Equal(t, 2, data.Spec.MinAvailable.IntValue(), "health is not known")
	others := get[policyv1.PodDisruptionBudget](t, cluster, "logs-others")
	assert.EqualValues(t, cluster.Spec.NodeSet("front").Count-1, others.Spec.MinAvailable.IntValue())

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].Roles = []string{"data", "master"}
	}))

	awaitPDBs(map[string][]string{"logs-data": {"data", "masters"}, "logs-others": {"front"}})
}

func TestAPVCMadeBeforehandIsUsedAndNeverDeleted(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) { c.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim })
	other := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "other"}}
	theirs := addPVC(t, other, "data", 0, "", record.PVC{})
	theirs.ObjectMeta = metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "data-logs-data-0"}
	require.NoError(t, api.Create(t.Context(), theirs))
	require.NoError(t, api.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cluster.Namespace, Name: "logs-data-0",
			Labels: map[string]string{v1.ClusterLabel: "logs", "shardwarden.dev/node-set": "data"},
		},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "engine", Image: "engine"}},
			Volumes: []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: theirs.Name},
			}}},
		},
	}))
	awaitPVC(t, cluster, theirs.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.Equal(t, "logs", pvc.Labels[v1.ClusterLabel])
	})

	// Once this one has its owner, a pass has seen both.
	ours := addPVC(t, cluster, "data", 1, "", record.PVC{})
	awaitPVC(t, cluster, ours.Name, func(t *assert.CollectT, pvc *corev1.PersistentVolumeClaim) {
		assert.True(t, metav1.IsControlledBy(pvc, cluster))
	})
	assert.Empty(t, get[corev1.PersistentVolumeClaim](t, cluster, theirs.Name).OwnerReferences)
}
