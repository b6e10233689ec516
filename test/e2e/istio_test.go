//go:build e2e && long

package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/test/repo"
)

// Istio's own injector and template, with CNI on. hack/neighbours/istio builds them, and stands in for Envoy.
func TestIstio(t *testing.T) {
	installIstio(t)
	t.Run("restart under traffic", func(t *testing.T) {
		t.Parallel()
		restartInIstio(t)
	})
	t.Run("image check", func(t *testing.T) {
		t.Parallel()
		checkImagesInIstio(t)
	})
}

func installIstio(t *testing.T) {
	t.Helper()
	manifests, err := os.ReadFile(repo.Path("bin/test/istio/manifests.yaml"))
	require.NoError(t, err, "hack/neighbours/istio/build writes it")
	home := newNamespace(t)
	t.Cleanup(func() {
		if t.Failed() {
			output, _ := runKubectl(context.WithoutCancel(t.Context()), "", "-n", home, "logs", "istiod", "--tail=15")
			t.Log(output)
		}
		kubectl(t, "delete", "mutatingwebhookconfiguration", "istio-sidecar-injector", "--ignore-not-found")
	})
	output, err := runKubectl(t.Context(), strings.ReplaceAll(string(manifests), "istio-system", home),
		"apply", "--server-side", "-f", "-")
	require.NoError(t, err, output)
}

// joinIstio returns once the namespace's pods are injected.
func (c *cluster) joinIstio() {
	c.t.Helper()
	// The proxy mounts this, which istiod would put into every namespace.
	c.kubectl("create", "configmap", "istio-ca-root-cert")
	kubectl(c.t, "label", "namespace", c.namespace, "istio-injection=enabled")
	eventually(c.t, "Istio injects", func(t *assert.CollectT) {
		output, err := runKubectl(c.t.Context(), "", "-n", c.namespace, "create", "--dry-run=server",
			"-o", "yaml", "-f", repo.Path("test/e2e/testdata/traffic.yaml"))
		require.NoError(t, err, output)
		assert.Contains(t, output, "istio-proxy")
	})
}

// istioPods asks for a native sidecar or an ordinary one, and has the annotations of docs/tasks/networking.md.
func istioPods(native bool) *runtime.RawExtension {
	return raw(fmt.Sprintf(`{"metadata": {"annotations": {
		"sidecar.istio.io/nativeSidecar": "%t",
		"traffic.sidecar.istio.io/excludeInboundPorts": "9300", "traffic.sidecar.istio.io/excludeOutboundPorts": "9300"
	}}}`, native))
}

// One cluster has both kinds of sidecar, so that one start and one restart serve for both.
func restartInIstio(t *testing.T) {
	native, ordinary := nodeSet("native", 2), nodeSet("ordinary", 1)
	native.PodTemplate, ordinary.PodTemplate = istioPods(true), istioPods(false)
	initContainers := map[string][]string{
		"native":   {"istio-validation", "istio-proxy", "prepare"},
		"ordinary": {"istio-validation", "prepare"},
	}
	containers := map[string][]string{"native": {"engine"}, "ordinary": {"engine", "istio-proxy"}}
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", native, ordinary)
	c.joinIstio()
	starting := c.watchPods()
	c.start()
	c.createIndex("events", 2, 1)
	c.awaitGreen()
	assert.Empty(t, starting.stops())
	c.startTraffic("events")
	pods := c.watchPods()

	for set, injected := range map[string]string{"native": "istio-proxy", "ordinary": "istio-validation"} {
		output, err := c.verdictOnOrder(func(spec *v1.SearchClusterSpec) {
			spec.NodeSet(set).InitOrder = []string{"prepare", injected}
		})
		require.Error(t, err, output)
		assert.Contains(t, output, "the init containers run in the order ["+strings.Join(initContainers[set], ", ")+"]")
	}
	restartInOrder := func(spec *v1.SearchClusterSpec) {
		for set, order := range initContainers {
			spec.NodeSet(set).InitOrder = order
			setAttribute(set, "once")(spec)
		}
	}
	output, err := c.verdictOnOrder(restartInOrder)
	require.NoError(t, err, output)
	assert.NotContains(t, output, "unverified")
	c.apply(restartInOrder)
	c.awaitGreen()

	assert.ElementsMatch(t, []string{"logs-native-0", "logs-native-1", "logs-ordinary-0"}, pods.stops())
	assert.Equal(t, 1, pods.mostDownAtOnce())
	c.assertUndisturbed()
	assert.Empty(t, c.kubectl("get", "events", "--field-selector=reason=FailedPreStopHook",
		"-o", "jsonpath={.items[*].message}"))
	assert.Zero(t, restarts(c.pods(t)))
	for name, pod := range c.pods(t) {
		set := pod.Labels[names.NodeSetLabel]
		assert.Equal(t, initContainers[set], containerNames(pod.Spec.InitContainers), name)
		require.Equal(t, containers[set], containerNames(pod.Spec.Containers), name)
		assert.Equal(t, 15020, pod.Spec.Containers[0].ReadinessProbe.HTTPGet.Port.IntValue(),
			"%s has become ready through Istio's agent", name)
		assert.Contains(t, pod.Annotations["traffic.sidecar.istio.io/excludeInboundPorts"], "9300", name)
	}
	c.assertNoIstioInStatefulSets()
}

// verdictOnOrder asks until the webhook has had the injector's answer, which on a busy machine can come too late.
func (c *cluster) verdictOnOrder(change func(*v1.SearchClusterSpec)) (output string, err error) {
	c.t.Helper()
	eventually(c.t, "the webhook has seen the injected pods", func(t *assert.CollectT) {
		output, err = c.tryApply(change, "--dry-run=server")
		assert.NotContains(t, output, "could not be dry-run")
	})
	return output, err
}

func (c *cluster) assertNoIstioInStatefulSets() {
	t := c.t
	for _, set := range c.manifest.Spec.NodeSets {
		var stored appsv1.StatefulSet
		key := client.ObjectKey{Namespace: c.namespace, Name: names.StatefulSet(clusterName, set.Name)}
		require.NoError(t, api.Get(t.Context(), key, &stored))
		template := stored.Spec.Template
		assert.Equal(t, []string{"prepare"}, containerNames(template.Spec.InitContainers))
		require.Equal(t, []string{"engine"}, containerNames(template.Spec.Containers))
		assert.Equal(t, 9200, template.Spec.Containers[0].ReadinessProbe.HTTPGet.Port.IntValue())
		assert.NotContains(t, template.Spec.String(), "istio")
		assert.NotContains(t, template.Labels, "security.istio.io/tlsMode")
		assert.NotContains(t, template.Annotations, "sidecar.istio.io/status")
	}
}

func checkImagesInIstio(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 1))
	c.manifest.Spec.NodeSets[0].PodTemplate = istioPods(false)
	c.joinIstio()
	c.start()
	pods := c.watchPods()

	// Another name for the same image asks for a check, and costs no download.
	check := c.passImageCheck(func(spec *v1.SearchClusterSpec) {
		spec.Image = "docker.io/opensearchproject/opensearch:" + spec.Version
	})
	assert.Equal(t, []string{"engine", "istio-proxy"}, containerNames(check.Spec.Containers))
	assert.Equal(t, corev1.PodRunning, check.Status.Phase, "an ordinary sidecar keeps the pod from ending")
	assert.Len(t, pods.stops(), 1)

	check = c.passImageCheck(func(spec *v1.SearchClusterSpec) {
		spec.Image, spec.NodeSets[0].PodTemplate = "", istioPods(true)
	})
	assert.Equal(t, []string{"istio-validation", "istio-proxy"}, containerNames(check.Spec.InitContainers))
	assert.Len(t, pods.stops(), 2)
}

// passImageCheck sees an edit through, and returns the check's pod as it was when its engine had ended.
func (c *cluster) passImageCheck(change func(*v1.SearchClusterSpec)) *corev1.Pod {
	t, name := c.t, names.ImageCheckPod(clusterName)
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	// The pod is short-lived, so polling could miss it. Without a version, the watch would wait for its cache to
	// catch up, which can time out.
	changes, err := clientset.CoreV1().Pods(c.namespace).
		Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name, ResourceVersion: "0"})
	require.NoError(t, err)

	c.apply(change)

	last, err := watchtools.UntilWithoutRetry(ctx, changes, func(event watch.Event) (bool, error) {
		pod, isPod := event.Object.(*corev1.Pod)
		return isPod && podstate.Engine(pod).State.Terminated != nil, nil
	})
	require.NoError(t, err, "the engine in %s did not end", name)
	check := last.Object.(*corev1.Pod)
	require.Zero(t, podstate.Engine(check).State.Terminated.ExitCode)
	c.awaitGreen()
	eventually(t, "the check is gone", func(t *assert.CollectT) {
		output, _ := runKubectl(ctx, "", "-n", c.namespace, "get", "pod", name)
		assert.Contains(t, output, "NotFound")
	})
	return check
}
