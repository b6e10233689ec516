package apiserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/flux"
)

// forcingTools delete an object that they cannot update. Each returns what it has to say.
var forcingTools = map[string]func(*testing.T, *v1.SearchCluster) (string, error){
	"kubectl": func(t *testing.T, cluster *v1.SearchCluster) (string, error) {
		return kubectlApply(t, cluster, "--force")
	},
	"Flux": func(t *testing.T, cluster *v1.SearchCluster) (string, error) {
		err := flux.ForceApply(t.Context(), api, cluster)
		return fmt.Sprint(err), err
	},
}

func assertUntouched(t *testing.T, before *v1.SearchCluster) {
	t.Helper()
	after := get[v1.SearchCluster](t, before, before.Name)
	assert.Equal(t, before.UID, after.UID, "it was deleted and made again")
	assert.Equal(t, before.Spec, after.Spec)
}

func TestForceDoesNotTurnARefusalIntoADelete(t *testing.T) {
	for name, test := range map[string]struct {
		edit func(*v1.SearchCluster)
		says string
	}{
		"a downgrade": {toVersion("2.18.0"), "\n* spec.version: cannot downgrade"},
		"quoted words": {func(c *v1.SearchCluster) {
			c.Spec.NodeSets[1].Storage.StorageClassName = new("it is immutable field")
		}, "it is-immutable-field"},
		"no room for the ordering record": {func(c *v1.SearchCluster) {
			for i := range 70 {
				set := v1.NodeSet{Name: fmt.Sprint("set", i), Roles: []string{}}
				for j := range 64 {
					set.InitOrder = append(set.InitOrder, fmt.Sprint(strings.Repeat("a", 60), j))
				}
				c.Spec.NodeSets = append(c.Spec.NodeSets, set)
			}
		}, "\n* metadata.annotations: "},
	} {
		for tool, apply := range forcingTools {
			t.Run(name+" by "+tool, func(t *testing.T) {
				cluster := newCluster(newNamespace(t))
				output, err := apply(t, cluster)
				require.NoError(t, err, output)
				before := get[v1.SearchCluster](t, cluster, cluster.Name)

				test.edit(cluster)
				output, err = apply(t, cluster)

				require.Error(t, err)
				assertUntouched(t, before)
				assert.Contains(t, output[max(0, len(output)-4096):], test.says)
			})
		}
	}
}

func protect(c *v1.SearchCluster) { c.Spec.DeletionProtection = true }

// awaitProtection waits for the API server, which learns of policies and their parameters by a watch.
func awaitProtection(t *testing.T, object client.Object) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		err := api.Delete(t.Context(), object, client.DryRunAll)
		assert.True(collect, apierrors.IsForbidden(err), err)
		assert.ErrorContains(collect, err, "spec.deletionProtection")
	})
}

func TestDeletionProtection(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), protect)
	before := get[v1.SearchCluster](t, cluster, cluster.Name)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Namespace}}
	awaitProtection(t, cluster)
	awaitProtection(t, namespace)

	for tool, apply := range forcingTools {
		t.Run("a schema error forced by "+tool, func(t *testing.T) {
			edited := cluster.DeepCopy()
			edited.Spec.Version, edited.Spec.DeletionProtection = "latest", false
			output, err := apply(t, edited)
			require.Error(t, err)
			assert.Contains(t, output, "spec.deletionProtection")
		})
	}
	t.Run("with the webhook down", func(t *testing.T) {
		reroute(t, `{"op": "replace", "path": "/webhooks/0/clientConfig/url", "value": "https://127.0.0.1:1/"}`,
			"failed calling webhook")
		commands := []string{"delete search logs --force --grace-period=0", "delete search --all", "replace --force -f -"}
		for _, command := range commands {
			output, err := runKubectl(t.Context(), kept, append(strings.Fields(command), "-n", cluster.Namespace)...)
			require.Error(t, err, command)
			assert.Contains(t, output, "spec.deletionProtection: is true", command)
		}
		require.ErrorContains(t, api.DeleteAllOf(t.Context(), &v1.SearchCluster{}, client.InNamespace(cluster.Namespace)),
			"spec.deletionProtection")
		require.ErrorContains(t, api.Delete(t.Context(), namespace), "SearchCluster logs has spec.deletionProtection")
		other := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(t)}}
		require.NoError(t, api.Delete(t.Context(), other), "another namespace")
	})
	assertUntouched(t, before)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.DeletionProtection = false }))
	eventually(t, func(collect *assert.CollectT) {
		assert.NoError(collect, api.Delete(t.Context(), namespace, client.DryRunAll))
	})
	require.NoError(t, api.Delete(t.Context(), cluster))
}

func TestProtectionDoesNotHangATerminatingNamespace(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	require.NoError(t, api.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Namespace}}))
	require.NoError(t, update(t, cluster, protect))

	eventually(t, func(collect *assert.CollectT) { assert.NoError(collect, api.Delete(t.Context(), cluster)) })
}

func TestPauseShowsARefusalByAdmission(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	policy := fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [shardwarden.dev], apiVersions: [v1], resources: [searchclusters], operations: [UPDATE]}
  validations: [{expression: "request.namespace != '%[1]s'", message: frozen for the holidays, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`, cluster.Namespace)
	output, err := runKubectl(t.Context(), policy, "apply", "-f", "-")
	require.NoError(t, err, output)
	assertVerdict(t, cluster, protect, refused, "frozen for the holidays")

	assertPlugin(t, 1, cluster.Namespace, "", "pause logs", "Error: ", "frozen for the holidays")
	assertPlugin(t, 1, cluster.Namespace, "", "restart logs", "Error: ", "frozen for the holidays")
	assertPlugin(t, 2, cluster.Namespace, kept, "plan -f - --as=nobody", "forbidden")
}
