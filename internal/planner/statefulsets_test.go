package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func setWithCustomStorage() v1.NodeSet {
	return v1.NodeSet{Count: 3, Storage: v1.Storage{
		Size: new(resource.MustParse("50Gi")), StorageClassName: new("fast"),
		Labels: map[string]string{"backup": "daily"}, Annotations: map[string]string{"example.com/iops": "3000"},
	}}
}

func TestStorageReachesThePVCTemplate(t *testing.T) {
	set := setWithCustomStorage()
	templates := observationOf(t, set).StatefulSets[0].Spec.VolumeClaimTemplates

	require.Len(t, templates, 1)
	assert.Equal(t, "50Gi", templates[0].Spec.Resources.Requests.Storage().String())
	assert.Equal(t, "fast", *templates[0].Spec.StorageClassName)
	assert.Equal(t, set.Storage.Labels, templates[0].Labels)
	assert.Equal(t, set.Storage.Annotations, templates[0].Annotations)
	assert.Empty(t, observationOf(t,
		v1.NodeSet{Count: 3, Storage: v1.Storage{Ephemeral: true}}).StatefulSets[0].Spec.VolumeClaimTemplates)
}

// A change to one of these hashes would re-create every user's StatefulSets when they upgrade the operator.
func TestPVCHashesNeverChange(t *testing.T) {
	hash := func(set v1.NodeSet) string {
		return observationOf(t, set).StatefulSets[0].Annotations["shardwarden.dev/claim-hash"]
	}
	assert.Equal(t, "bdd59f6880", hash(v1.NodeSet{Count: 3}))
	assert.Equal(t, "496c1afbdc", hash(setWithCustomStorage()))
}

func TestAnUpgradeKeepsImmutableFieldsAsAnEarlierOperatorWroteThem(t *testing.T) {
	s := observationOf(t, setWithCustomStorage())
	live := &s.StatefulSets[0].Spec
	live.ServiceName, live.PodManagementPolicy = "earlier", appsv1.OrderedReadyPodManagement
	live.Selector.MatchLabels = map[string]string{v1.ClusterLabel: "logs"}
	live.VolumeClaimTemplates[0].Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
	live.VolumeClaimTemplates[0].Spec.VolumeMode = new(corev1.PersistentVolumeFilesystem)
	expected := live.DeepCopy()
	s.Cluster.Spec.Version = "2.19.1"

	sets := written[*appsv1.StatefulSet](planner.Make(s))

	require.Len(t, sets, 1)
	assert.Equal(t, "2.19.1", podtemplate.VersionOf(&sets[0].Spec.Template).String())
	expected.Template = sets[0].Spec.Template
	assert.Equal(t, *expected, sets[0].Spec)
}

func TestWhatAdmissionDoesToAPodIsNoDrift(t *testing.T) {
	s := fixture.ThreeNodes(t)
	for i := range s.Pods {
		pod := &s.Pods[i].Spec
		pod.Containers[0].Resources.Limits[corev1.ResourceCPU] = resource.MustParse("1")
		pod.Containers[0].Image = "mirror.example.com/" + pod.Containers[0].Image
		pod.Containers = append([]corev1.Container{{Name: "proxy", Image: "proxy"}}, pod.Containers...)
	}

	decided := planner.Make(s)

	assert.Nil(t, decided.Wait)
	assert.Empty(t, deletedPods(decided))
	assert.Empty(t, written[*appsv1.StatefulSet](decided))
}
