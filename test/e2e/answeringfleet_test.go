//go:build e2e && long

package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/figure"
)

// answeringMember has pods that no scheduler takes, so that no kubelet contradicts the status that they are given.
const answeringMember = `---
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata: {name: fleet-%d}
spec:
  engine: OpenSearch
  version: 2.19.1
  security: {enabled: false}
  nodeSets:
    - {name: nodes, count: 3, podTemplate: {spec: {schedulerName: none}}}
`

// BenchmarkFleetThatAnswers has the simulator's model for its 300 nodes, on loopback addresses of the controller's pod.
func BenchmarkFleetThatAnswers(b *testing.B) {
	const clusters = 100
	namespace := crowdedNamespace(b, 0)
	controller, webhook := freshOperator(b)
	applyFleet(b, namespace, answeringMember, clusters)
	var pods corev1.PodList
	eventually(b, "all pods are there", func(t *assert.CollectT) {
		require.NoError(t, api.List(b.Context(), &pods, client.InNamespace(namespace)))
		require.Len(t, pods.Items, 3*clusters)
	})

	type modelled struct{ Name, UID, IP string }
	fleet := map[string][]modelled{}
	for i := range pods.Items {
		pod := &pods.Items[i]
		pod.Status.PodIP = fmt.Sprintf("127.1.%d.%d", i/250, 1+i%250)
		cluster := pod.Labels[v1.ClusterLabel]
		fleet[cluster] = append(fleet[cluster], modelled{pod.Name, string(pod.UID), pod.Status.PodIP})
	}
	encoded, err := json.Marshal(fleet)
	require.NoError(b, err)
	runBeside(b, controller, "engines", string(encoded))
	for i := range pods.Items {
		reportRunning(b, &pods.Items[i])
	}
	var previous map[string]string
	require.EventuallyWithT(b, func(t *assert.CollectT) {
		var list v1.SearchClusterList
		require.NoError(t, api.List(b.Context(), &list, client.InNamespace(namespace)))
		versions, earlier := map[string]string{}, previous
		for _, member := range list.Items {
			versions[member.Name] = member.ResourceVersion
			require.Equal(t, v1.PhaseRunning, member.Status.Phase, member.Status.WaitingFor)
		}
		previous = versions
		require.Equal(t, earlier, versions)
	}, patience, 30*time.Second)

	cpu, writes := quietMinute(b, controller, webhook)
	figure.AtMost(b, "Fleet whose engines answer: writes in a quiet minute, leases aside", writes, 0, "")
	figure.AtMost(b, "Fleet whose engines answer: CPU in a quiet minute", cpu, 2, "s")
}

// runBeside adds the helper to a server's pod. It ends with the pod, or by itself.
func runBeside(b *testing.B, beside server, arguments ...string) {
	var pod corev1.Pod
	require.NoError(b, api.Get(b.Context(), client.ObjectKey{Namespace: operatorNamespace, Name: beside.pod}, &pod))
	patch := client.StrategicMergeFrom(pod.DeepCopy())
	pod.Spec.EphemeralContainers = []corev1.EphemeralContainer{{
		EphemeralContainerCommon: corev1.EphemeralContainerCommon{
			Name: "helper", Image: "shardwarden.test/e2e-helper:dev", ImagePullPolicy: corev1.PullNever, Args: arguments,
			SecurityContext: &corev1.SecurityContext{
				RunAsUser: new(int64(65532)), AllowPrivilegeEscalation: new(false),
				Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		},
	}}
	require.NoError(b, api.SubResource("ephemeralcontainers").Patch(b.Context(), &pod, patch))
}

// reportRunning does the kubelet's part, for a pod whose status has only its address.
func reportRunning(b *testing.B, pod *corev1.Pod) {
	now, status := metav1.Now(), corev1.PodStatus{Phase: corev1.PodRunning, PodIP: pod.Status.PodIP}
	for _, condition := range []corev1.PodConditionType{corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		status.Conditions = append(status.Conditions,
			corev1.PodCondition{Type: condition, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true, Started: new(true),
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
	pod.Status = corev1.PodStatus{}
	patch := client.MergeFrom(pod.DeepCopy())
	pod.Status = status
	require.NoError(b, api.Status().Patch(b.Context(), pod, patch))
}
