//go:build e2e && long

package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/injector"
	"github.com/shardwarden/shardwarden/test/repo"
)

// injectInto runs the injector, and waits until it changes the namespace's pods.
func injectInto(t testing.TB, namespace string) {
	t.Helper()
	home := newNamespace(t)
	manifest, err := os.ReadFile(repo.Path("test/e2e/testdata/injector.yaml"))
	require.NoError(t, err)
	output, err := runKubectl(t.Context(), strings.ReplaceAll(string(manifest), "NAMESPACE", home),
		"-n", home, "apply", "-f", "-")
	require.NoError(t, err, output)

	configuration := injector.Configuration(admissionregistrationv1.WebhookClientConfig{
		Service: &admissionregistrationv1.ServiceReference{Namespace: home, Name: "injector", Path: new("/inject")},
	})
	configuration.Annotations = map[string]string{"cert-manager.io/inject-ca-from": home + "/injector"}
	kubectl(t, "delete", "mutatingwebhookconfiguration", configuration.Name, "--ignore-not-found")
	require.NoError(t, api.Create(t.Context(), configuration))
	t.Cleanup(func() { kubectl(t, "delete", "mutatingwebhookconfiguration", configuration.Name) })

	kubectl(t, "label", "namespace", namespace, injector.NamespaceLabel+"=true")
	eventually(t, "the injector works", func(collect *assert.CollectT) {
		output, err := runKubectl(t.Context(), "", "-n", namespace, "create", "--dry-run=server",
			"-o", "yaml", "-f", repo.Path("test/e2e/testdata/traffic.yaml"))
		require.NoError(collect, err, output)
		assert.Contains(collect, output, injector.Sidecar)
	})
}

func containerNames(containers []corev1.Container) []string {
	var list []string
	for _, container := range containers {
		list = append(list, container.Name)
	}
	return list
}

func TestRestartUnderInjection(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 3))
	injectInto(t, c.namespace)
	// A LimitRange changes pods too.
	limits := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "defaults"}}
	limits.Spec.Limits = []corev1.LimitRangeItem{{
		Type:           corev1.LimitTypeContainer,
		DefaultRequest: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m")},
	}}
	require.NoError(t, api.Create(t.Context(), limits))
	pods := c.watchPods()
	c.start()
	assert.Empty(t, pods.stops())

	edit := func(spec *v1.SearchClusterSpec) {
		spec.Config = raw(`{"node.attr.note": "a: \"b\" #c $(d) 'é'"}`)
		spec.NodeSets[0].InitOrder = []string{"prepare", injector.InitContainer}
	}
	const orderFound = "the init containers run in the order [istio-validation, prepare]"
	c.refused(edit, "spec.nodeSets[0].initOrder", orderFound)
	// Past admission, as if the injector had changed since, the controller finds the same.
	c.manifest.Annotations[v1.AllowAnnotation] = "init-order"
	c.apply(edit)
	assert.Contains(t, c.awaitStalled("PodAdmitted"), orderFound)
	assert.Empty(t, pods.stops())

	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.NodeSets[0].InitOrder = []string{injector.InitContainer, "prepare"}
	})
	c.awaitGreen()

	assert.ElementsMatch(t, []string{"logs-nodes-0", "logs-nodes-1", "logs-nodes-2"},
		pods.stops(), "each pod restarts once")
	for _, pod := range c.pods(t) {
		assert.Equal(t, []string{injector.InitContainer, "prepare"}, containerNames(pod.Spec.InitContainers))
		assert.Equal(t, []string{injector.Sidecar, "engine"}, containerNames(pod.Spec.Containers))
		for _, status := range pod.Status.ContainerStatuses {
			assert.Zero(t, status.RestartCount)
		}
	}
	var set appsv1.StatefulSet
	require.NoError(t, api.Get(t.Context(), client.ObjectKey{Namespace: c.namespace, Name: "logs-nodes"}, &set))
	assert.Equal(t, []string{"prepare"}, containerNames(set.Spec.Template.Spec.InitContainers))
	assert.Equal(t, []string{"engine"}, containerNames(set.Spec.Template.Spec.Containers))
	assert.NotContains(t, set.Spec.Template.Labels, injector.PodLabel)

	var attributes []struct{ Attr, Value string }
	c.call(t, http.MethodGet, "/_cat/nodeattrs?format=json&h=attr,value", "", &attributes)
	assert.Contains(t, attributes, struct{ Attr, Value string }{"note", `a: "b" #c $(d) 'é'`},
		"the user's text reaches the engine as written")
}
