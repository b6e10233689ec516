package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/injector"
)

func containerNames(containers []corev1.Container) []string {
	var list []string
	for _, container := range containers {
		list = append(list, container.Name)
	}
	return list
}

func TestInjectionInADryRunNeverReachesTheStatefulSet(t *testing.T) {
	namespace := newNamespace(t, injector.NamespaceLabel, "true", "pod-security.kubernetes.io/enforce", "restricted")
	cluster := newCluster(namespace)
	cluster.Spec.NodeSets[1].Storage.Ephemeral = true
	inputs, err := podtemplate.InputsOf(cluster.Name, &cluster.Spec, &cluster.Spec.NodeSets[1], "")
	require.NoError(t, err)
	revision, err := inputs.Render()
	require.NoError(t, err)
	template, err := revision.Template()
	require.NoError(t, err)
	before := template.Clone()

	eventually(t, func(collect *assert.CollectT) {
		pod, err := template.DryRun(t.Context(), api, cluster.Namespace, "logs-data")
		require.NoError(collect, err)
		assert.Equal(collect, []string{injector.InitContainer, "prepare"}, containerNames(pod.Spec.InitContainers))
		assert.Equal(collect, []string{injector.Sidecar, "engine"}, containerNames(pod.Spec.Containers))
		assert.Equal(collect, injector.Volume, pod.Spec.Volumes[0].Name)
		assert.Contains(collect, pod.Labels, injector.PodLabel)
	})
	set := template.StatefulSet(&appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "logs-data"},
		Spec:       appsv1.StatefulSetSpec{Selector: &metav1.LabelSelector{MatchLabels: before.Labels}},
	})
	require.NoError(t, api.Create(t.Context(), set))

	assert.Equal(t, []string{"prepare"}, containerNames(set.Spec.Template.Spec.InitContainers))
	assert.Equal(t, []string{"engine"}, containerNames(set.Spec.Template.Spec.Containers))
	assert.Len(t, set.Spec.Template.Spec.Volumes, len(before.Spec.Volumes))
	assert.Equal(t, before.Labels, set.Spec.Template.Labels)
	assert.Equal(t, before, template.Clone(), "neither reply flowed back")
}
