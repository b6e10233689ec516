package apiserver

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestARefusalNamesEveryFieldAndTheWayOut(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	output, err := kubectlApply(t, cluster)
	require.NoError(t, err, output)

	cluster.Spec.Version, cluster.Spec.NodeSets[0].Roles = "2.18.0", []string{"cluster_manager"}
	output, err = kubectlApply(t, cluster)

	require.Error(t, err)
	assert.Contains(t, output, "* spec.version: cannot downgrade to 2.18.0")
	assert.Contains(t, output, "keep 2.19.1 or later")
	assert.Contains(t, output, "* spec.nodeSets[0].roles: the role master cannot be renamed")
}

func TestTheOrderingRecordIsKeptTrue(t *testing.T) {
	const record = `{"data":[["prepare"]],"masters":[["prepare"]]}`
	cluster := newCluster(newNamespace(t))
	require.NoError(t, api.Create(t.Context(), cluster))
	assert.JSONEq(t, record, cluster.Annotations[v1.PodOrderAnnotation])

	for _, tamper := range []func(*v1.SearchCluster){
		func(c *v1.SearchCluster) { c.Annotations[v1.PodOrderAnnotation] = "{}" },
		func(c *v1.SearchCluster) { c.Annotations = nil },
	} {
		require.NoError(t, update(t, cluster, tamper))
		assert.JSONEq(t, record, cluster.Annotations[v1.PodOrderAnnotation])
	}
	assert.EqualValues(t, 1, cluster.Generation, "the spec is never touched")

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].InitOrder = []string{"prepare", "istio-init"}
	}))
	assert.Contains(t, cluster.Annotations[v1.PodOrderAnnotation], `["prepare","istio-init"]`)
}

func TestOnlySpecEditsNeedTheWebhook(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	require.NoError(t, api.Create(t.Context(), cluster))
	reroute(t, `{"op": "replace", "path": "/webhooks/0/clientConfig/url", "value": "https://127.0.0.1:1/"}`,
		`failed calling webhook "order`)

	require.ErrorContains(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Paused = true }),
		"failed calling webhook")
	editOrder := func(c *v1.SearchCluster) { c.Annotations[v1.PodOrderAnnotation] = "{}" }
	require.ErrorContains(t, update(t, cluster, editOrder), "failed calling webhook")

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Labels, c.Finalizers = map[string]string{"team": "search"}, []string{"example.com/hold"}
		c.Annotations[v1.RestartAnnotation] = "now"
	}))
	cluster.Status.Phase = v1.PhaseRunning
	require.NoError(t, api.Status().Update(t.Context(), cluster))
	require.NoError(t, api.Delete(t.Context(), cluster))
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Finalizers = nil }))
}

// reroute patches both webhook configurations until the test ends. It returns once an invalid
// cluster gets a reply that has expected in it.
func reroute(t *testing.T, operation, expected string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	invalid := newCluster(newNamespace(t))
	invalid.Spec.NodeSets[0].Roles = []string{"data"}
	await := func(expected string) {
		eventually(t, func(collect *assert.CollectT) {
			assert.Contains(collect, fmt.Sprint(api.Create(ctx, invalid.DeepCopy(), client.DryRunAll)), expected)
		})
	}
	t.Cleanup(func() { await("no node can be elected master") })
	for _, original := range []client.Object{
		&admissionregistrationv1.ValidatingWebhookConfiguration{},
		&admissionregistrationv1.MutatingWebhookConfiguration{},
	} {
		require.NoError(t, api.Get(ctx, client.ObjectKey{Name: "shardwarden"}, original))
		patched := original.DeepCopyObject().(client.Object)
		require.NoError(t, api.Patch(ctx, patched, client.RawPatch(types.JSONPatchType, []byte("["+operation+"]"))))
		t.Cleanup(func() {
			original.SetResourceVersion(patched.GetResourceVersion())
			require.NoError(t, api.Update(ctx, original))
		})
	}
	await(expected)
}

// bypassAdmission stores every edit without validation until the test ends.
func bypassAdmission(t *testing.T) {
	t.Helper()
	reroute(t, `{"op": "replace", "path": "/webhooks/0/matchConditions/0/expression", "value": "false"}`, "<nil>")
}
