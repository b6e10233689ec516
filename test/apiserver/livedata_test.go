package apiserver

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
)

func dataCount(count int32) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count = count }
}

func dataSize(size string) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Storage.Size = new(resource.MustParse(size)) }
}

func TestOldIndicesStopAMajorUpgrade(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	publishFacts(t, cluster, nil)
	assertVerdict(t, cluster, toVersion("3.5.0"), admitted, "Warning: spec.version: the indices could not be checked")

	publishFacts(t, cluster, &v1.Facts{OldIndexCount: 3, OldIndices: []string{".opendistro_security", "logs-2021"}})
	assertVerdict(t, cluster, toVersion("3.5.0"),
		refused, "spec.version", ".opendistro_security, logs-2021 and 1 more", "reindex or delete")
	assertVerdict(t, cluster, toVersion("2.19.2"), admitted)

	t.Run("facts from a controller that is away do not count", func(t *testing.T) {
		lease := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shardwarden-system", Name: "shardwarden-controller"},
			Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(time.Now().Add(-time.Minute)))},
		}
		require.NoError(t, api.Create(t.Context(), lease))
		t.Cleanup(func() { require.NoError(t, api.Delete(context.WithoutCancel(t.Context()), lease)) })
		assertVerdict(t, cluster, toVersion("3.5.0"), admitted, "could not be checked")
	})
}

func TestTheControllerRepeatsACheckThatCouldNotAnswer(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	addPod(t, cluster, "data", 0, "", running)
	before := get[appsv1.StatefulSet](t, cluster, "logs-data").Spec.Template

	require.NoError(t, update(t, cluster, toVersion("3.5.0")))

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionReconciling, "EditUnchecked"),
		"so that its indices can be checked")
	assert.Equal(t, before, get[appsv1.StatefulSet](t, cluster, "logs-data").Spec.Template)
}

func TestTheRemainingDataNodesMustHoldTheData(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), dataCount(4))

	publishFacts(t, cluster, &v1.Facts{MostCopies: 3, MostCopiesIndex: "orders"})
	assertVerdict(t, cluster, dataCount(2),
		refused, "spec.nodeSets[1].count", "index orders has 3 copies", "number_of_replicas")
	assertVerdict(t, cluster, dataCount(3), admitted)
	assertVerdict(t, cluster, func(c *v1.SearchCluster) {
		c.Annotations, c.Spec.NodeSets[1].Count = map[string]string{v1.AllowAnnotation: "enough-data-nodes"}, 2
	}, admitted, "Warning: spec.nodeSets[1].count")

	publishFacts(t, cluster, &v1.Facts{DataSize: resource.MustParse("25Gi")})
	assertVerdict(t, cluster, dataCount(2), refused, "the data takes about 25Gi", "20Gi of disk")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Name = "small"; dataSize("5Gi")(c) },
		refused, "the data takes about 25Gi")
	assertVerdict(t, cluster, dataCount(3), admitted)

	publishFacts(t, cluster, &v1.Facts{
		DataSize: resource.MustParse("25Gi"), DiskSizes: map[string]resource.Quantity{"data": resource.MustParse("1Ti")},
	})
	assertVerdict(t, cluster, dataCount(2), admitted)
}

func TestGrowthGoesByTheClassOfTheBoundPVCs(t *testing.T) {
	for expands, phrase := range map[bool]string{
		true:  "configured",
		false: "spec.nodeSets[1].storage.size: the volumes cannot grow to 20Gi",
	} {
		cluster := storedCluster(t, newNamespace(t), unchanged)
		addPVC(t, cluster, "data", 0, addStorageClass(t, expands), record.PVC{})
		assertVerdict(t, cluster, dataSize("20Gi"), expands, phrase)
	}
}

func TestVolumesWhoseClassDoesNotExistCannotGrow(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	addPVC(t, cluster, "data", 0, "manual", record.PVC{})
	assertVerdict(t, cluster, dataSize("20Gi"),
		refused, `the volumes cannot grow to 20Gi, because their storage class ("manual")`)
}

func TestAFailedExpansionCanBeTakenBack(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), dataSize("50Gi"))
	addPVC(t, cluster, "data", 0, addStorageClass(t, true), record.PVC{})
	addPVC(t, cluster, "data", 1, addStorageClass(t, true), record.PVC{})

	assertVerdict(t, cluster, dataSize("10Gi"), admitted)
	assertVerdict(t, cluster, dataSize("9Gi"), refused, "spec.nodeSets[1].storage")
}

func TestAMissingStorageClassOnlyWarns(t *testing.T) {
	unknownClass := func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Storage.StorageClassName = new("not-yet") }
	assertVerdict(t, newCluster(newNamespace(t)), unknownClass,
		admitted, `Warning: spec.nodeSets[1].storage.storageClassName: storage class "not-yet" does not exist`)
}

func TestDerivedNamesMustBeFree(t *testing.T) {
	namespace := newNamespace(t)
	storedCluster(t, namespace, func(c *v1.SearchCluster) { c.Name = "logs-eu" })
	colliding := func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Name = "eu-data" }
	assertVerdict(t, newCluster(namespace), colliding,
		refused, "spec.nodeSets[1].name", "node set data of SearchCluster logs-eu")
	assertVerdict(t, newCluster(namespace), unchanged, admitted)

	deleted := newCluster(newNamespace(t))
	deleted.Name = "logs-eu"
	addPVC(t, deleted, "data", 0, "", record.PVC{})
	assertVerdict(t, newCluster(deleted.Namespace), colliding, refused, "PVC data-logs-eu-data-0 of SearchCluster logs-eu")

	require.NoError(t, api.Create(t.Context(), &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "logs-http"},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
	}))
	assertVerdict(t, newCluster(namespace), unchanged, refused, "metadata.name", "Service logs-http")
}

func TestZonesAndPVCMetadata(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Zone = "a" })
	assertVerdict(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Zone = "b" },
		refused, "spec.nodeSets[1].zone", "add a node set in that zone")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets = append(c.Spec.NodeSets, v1.NodeSet{Name: "more", Count: 1, Roles: []string{"data"}})
	}, admitted, "Warning: spec.nodeSets[2].zone")
	badLabel := func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Storage.Labels = map[string]string{"a": "b c"} }
	assertVerdict(t, cluster, badLabel, refused, "spec.nodeSets[1].storage.labels")
	assertVerdict(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].Storage.Annotations = map[string]string{"shardwarden.dev/drained": "true"}
	}, refused, "the operator's own")
}
