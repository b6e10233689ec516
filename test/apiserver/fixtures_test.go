package apiserver

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

func rawJSON(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

// storedCluster is newCluster, changed and created, with no controller.
func storedCluster(t *testing.T, namespace string, change func(*v1.SearchCluster)) *v1.SearchCluster {
	t.Helper()
	cluster := newCluster(namespace)
	change(cluster)
	output, err := kubectlApply(t, cluster)
	require.NoError(t, err, output)
	return cluster
}

// tryEdit dry-runs an edit with kubectl, and returns all that it prints.
func tryEdit(t *testing.T, cluster *v1.SearchCluster, change func(*v1.SearchCluster)) (string, error) {
	t.Helper()
	edited := cluster.DeepCopy()
	change(edited)
	return kubectlApply(t, edited, "--dry-run=server")
}

// assertVerdict retries, because the API server's admission plugins learn of new policies by a watch.
func assertVerdict(
	t *testing.T, cluster *v1.SearchCluster, change func(*v1.SearchCluster), admitted bool, phrases ...string,
) (output string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		var err error
		output, err = tryEdit(t, cluster, change)
		assert.Equal(collect, admitted, err == nil, output)
		for _, phrase := range phrases {
			assert.Contains(collect, output, phrase)
		}
	})
	return output
}

const (
	admitted = true
	refused  = false
)

func toVersion(version string) func(*v1.SearchCluster) {
	return func(c *v1.SearchCluster) { c.Spec.Version = version }
}

var (
	running    = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	cannotPull = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}
	crashed    = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1}}
)

// addPod stands in for the StatefulSet controller and the kubelet. An empty version is the spec's.
func addPod(
	t testing.TB, cluster *v1.SearchCluster, set string, ordinal int, version string, state corev1.ContainerState,
) {
	t.Helper()
	spec := cluster.Spec
	spec.Version = cmp.Or(version, spec.Version)
	inputs, err := podtemplate.InputsOf(cluster.Name, &spec, spec.NodeSet(set), "")
	require.NoError(t, err)
	revision, err := inputs.Render()
	require.NoError(t, err)
	template, err := revision.Template()
	require.NoError(t, err)
	pod, err := template.DryRun(t.Context(), api, cluster.Namespace, names.StatefulSet(cluster.Name, set))
	require.NoError(t, err)
	pod.ObjectMeta = metav1.ObjectMeta{
		Namespace: cluster.Namespace, Name: names.Pod(cluster.Name, set, ordinal),
		Labels: pod.Labels, Annotations: pod.Annotations,
	}
	require.NoError(t, api.Create(t.Context(), pod))
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{
		{Name: names.EngineContainer, State: state, Ready: state.Running != nil},
	}
	require.NoError(t, api.Status().Update(t.Context(), pod))
}

// addPVC makes a bound PVC of 10Gi.
func addPVC(
	t testing.TB, cluster *v1.SearchCluster, set string, ordinal int, class string, recorded record.PVC,
) *corev1.PersistentVolumeClaim {
	t.Helper()
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("10Gi")}
	pvc := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cluster.Namespace, Name: "data-" + names.Pod(cluster.Name, set, ordinal),
			Labels: map[string]string{v1.ClusterLabel: cluster.Name, names.NodeSetLabel: set},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			StorageClassName: &class, VolumeName: "volume",
			Resources: corev1.VolumeResourceRequirements{Requests: size},
		},
	}
	recorded.WriteTo(pvc)
	require.NoError(t, api.Create(t.Context(), pvc))
	// A patch, since a running controller may already have written to the PVC.
	created := pvc.DeepCopy()
	pvc.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: size}
	require.NoError(t, api.Status().Patch(t.Context(), pvc, client.MergeFrom(created)))
	return pvc
}

func addStorageClass(t *testing.T, expands bool) string {
	t.Helper()
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "class-"}, Provisioner: "example.com/none",
		AllowVolumeExpansion: &expands,
	}
	require.NoError(t, api.Create(t.Context(), class))
	return class.Name
}

func publishFacts(t *testing.T, cluster *v1.SearchCluster, facts *v1.Facts) {
	t.Helper()
	stored := get[v1.SearchCluster](t, cluster, cluster.Name)
	stored.Status.Version, stored.Status.Facts = stored.Spec.Version, facts
	require.NoError(t, api.Status().Update(t.Context(), stored))
}

// observeStatefulSet stands in for the StatefulSet controller.
func observeStatefulSet(t *testing.T, cluster *v1.SearchCluster, name string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		set := get[appsv1.StatefulSet](collect, cluster, name)
		set.Status.ObservedGeneration = set.Generation
		assert.NoError(collect, api.Status().Update(t.Context(), set))
	})
}
