//go:build e2e

package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const clusterName = "logs"

// cluster is the SearchCluster "logs" in a namespace of its own, edited as a user would: by kubectl apply.
type cluster struct {
	t         testing.TB
	namespace string
	// manifest is what was last applied.
	manifest  *v1.SearchCluster
	hasClient bool
}

// nodeSet is a node set small enough for a test machine. No roles means the default ones.
func nodeSet(name string, count int32, roles ...string) v1.NodeSet {
	return v1.NodeSet{
		Name: name, Count: count, Roles: roles,
		Resources: corev1.ResourceRequirements{
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1536Mi")},
		},
		Heap:    new(resource.MustParse("384Mi")),
		Storage: v1.Storage{Size: new(resource.MustParse("1Gi")), StorageClassName: new("standard")},
	}
}

func raw(json string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(json)} }

// newNamespace enforces the restricted Pod Security level, and is deleted with the test.
func newNamespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "e2e-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	require.NoError(t, api.Create(t.Context(), namespace))
	t.Cleanup(func() {
		if t.Failed() {
			for _, arguments := range [][]string{
				{"-n", namespace.Name, "get", "searchclusters", "-o", "jsonpath={.items[*].status}"},
				{"-n", namespace.Name, "get", "pods,pvc,statefulsets,pdb", "-o", "wide"},
				{"-n", operatorNamespace, "logs", "deployment/shardwarden-controller", "--tail=15"},
			} {
				output, _ := runKubectl(context.WithoutCancel(t.Context()), "", arguments...)
				t.Log(output)
			}
		}
		// With pods left in it, a namespace is looked at again only after half their grace period.
		kubectl(t, "-n", namespace.Name, "delete", "searchclusters,statefulsets", "--all")
		kubectl(t, "-n", namespace.Name, "delete", "pods", "--all", "--grace-period=1", "--timeout=5m")
		kubectl(t, "delete", "namespace", namespace.Name, "--wait=false", "--ignore-not-found")
	})
	return namespace.Name
}

// newCluster prepares an unsecured OpenSearch 2.19.1 with these node sets, and applies nothing yet.
func newCluster(t testing.TB, sets ...v1.NodeSet) *cluster {
	t.Helper()
	namespace := newNamespace(t)
	return &cluster{t: t, namespace: namespace, manifest: &v1.SearchCluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: clusterName, Annotations: map[string]string{}},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "2.19.1", Security: v1.Security{Enabled: new(false)}, NodeSets: sets,
		},
	}}
}

// startCluster returns a green cluster.
func startCluster(t testing.TB, sets ...v1.NodeSet) *cluster {
	t.Helper()
	c := newCluster(t, sets...)
	c.start()
	return c
}

// in hands the cluster to a subtest, until that ends.
func (c *cluster) in(t testing.TB) *cluster {
	parent := c.t
	c.t = t
	t.Cleanup(func() { c.t = parent })
	return c
}

func (c *cluster) start() {
	c.t.Helper()
	c.apply(func(*v1.SearchClusterSpec) {})
	c.awaitGreen()
}

// tryApply returns all that kubectl prints.
func (c *cluster) tryApply(change func(*v1.SearchClusterSpec), flags ...string) (string, error) {
	c.t.Helper()
	edited := c.manifest.DeepCopy()
	change(&edited.Spec)
	manifest, err := yaml.Marshal(edited)
	require.NoError(c.t, err)
	output, err := runKubectl(c.t.Context(), string(manifest), append([]string{"apply", "-f", "-"}, flags...)...)
	if err == nil && len(flags) == 0 {
		c.manifest = edited
	}
	return output, err
}

func (c *cluster) apply(change func(*v1.SearchClusterSpec)) string {
	c.t.Helper()
	output, err := c.tryApply(change)
	require.NoError(c.t, err, output)
	return output
}

// refused applies an edit that must be refused with a message that has each of the phrases.
func (c *cluster) refused(change func(*v1.SearchClusterSpec), phrases ...string) {
	c.t.Helper()
	output, err := c.tryApply(change)
	require.Error(c.t, err, output)
	c.t.Log(output)
	for _, phrase := range phrases {
		assert.Contains(c.t, output, phrase)
	}
}

func (c *cluster) kubectl(arguments ...string) string {
	c.t.Helper()
	return kubectl(c.t, append([]string{"-n", c.namespace}, arguments...)...)
}

// feed applies manifests in the cluster's namespace.
func (c *cluster) feed(manifests string) {
	c.t.Helper()
	output, err := runKubectl(c.t.Context(), manifests, "-n", c.namespace, "apply", "-f", "-")
	require.NoError(c.t, err, output)
}

func (c *cluster) status(t require.TestingT) v1.SearchClusterStatus {
	var stored v1.SearchCluster
	require.NoError(t, api.Get(c.t.Context(), client.ObjectKeyFromObject(c.manifest), &stored))
	require.Equal(t, stored.Generation, stored.Status.ObservedGeneration)
	return stored.Status
}

// awaitReady is how a user waits, so that tests fail if Ready is ever true too early.
func (c *cluster) awaitReady() {
	c.t.Helper()
	c.kubectl("wait", "--for=condition=Ready", "searchcluster/"+clusterName, "--timeout="+patience.String())
	c.t.Log(time.Now().Format(time.TimeOnly), "Ready")
}

func (c *cluster) awaitGreen() {
	c.t.Helper()
	c.awaitReady()
	if c.manifest.Spec.Security.IsEnabled() {
		c.startClient()
	}
	eventually(c.t, "green", func(t *assert.CollectT) { assert.Equal(t, "green", c.health(t)) })
}

// awaitStalled waits until the cluster is Stalled for a reason, and returns the message. Most causes have to last
// two minutes for that.
func (c *cluster) awaitStalled(reason string) string {
	c.t.Helper()
	return c.awaitCondition(v1.ConditionStalled, metav1.ConditionTrue, reason)
}

// awaitNotReady does the same for the reason of Ready, which shows at once.
func (c *cluster) awaitNotReady(reason string) string {
	c.t.Helper()
	return c.awaitCondition(v1.ConditionReady, metav1.ConditionFalse, reason)
}

func (c *cluster) awaitCondition(kind string, status metav1.ConditionStatus, reason string) (message string) {
	c.t.Helper()
	eventually(c.t, kind+"="+string(status)+": "+reason, func(t *assert.CollectT) {
		condition := meta.FindStatusCondition(c.status(t).Conditions, kind)
		require.NotNil(t, condition)
		require.Equal(t, string(status)+" "+reason, string(condition.Status)+" "+condition.Reason, condition.Message)
		message = condition.Message
	})
	c.t.Log(message)
	return message
}

func (c *cluster) pods(t require.TestingT) map[string]*corev1.Pod {
	var list corev1.PodList
	err := api.List(c.t.Context(), &list, client.InNamespace(c.namespace), client.HasLabels{names.NodeSetLabel})
	require.NoError(t, err)
	pods := map[string]*corev1.Pod{}
	for i := range list.Items {
		pods[list.Items[i].Name] = &list.Items[i]
	}
	return pods
}

func (c *cluster) podUIDs() map[string]types.UID {
	uids := map[string]types.UID{}
	for name, pod := range c.pods(c.t) {
		uids[name] = pod.UID
	}
	return uids
}

// restarts counts the containers that were started again in place, which no watch for deletions sees.
func restarts(pods map[string]*corev1.Pod) (count int32) {
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			count += container.RestartCount
		}
	}
	return count
}
