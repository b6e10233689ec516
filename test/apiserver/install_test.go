package apiserver

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

func problemMetric(t require.TestingT, reason string) float64 {
	families, err := metrics.Registry.Gather()
	require.NoError(t, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "shardwarden_install_problem" && metric.GetLabel()[0].GetValue() == reason {
				return metric.GetGauge().GetValue()
			}
		}
	}
	return -1
}

// Each install is broken before the controller starts. The end-to-end tests break one under a running controller.
func TestABrokenInstallExplainsItself(t *testing.T) {
	const crd, role = "crd/searchclusters.shardwarden.dev", "clusterrole/shardwarden-controller"
	for reason, test := range map[string]struct{ object, path, original, cause string }{
		"StatusSubresourceMissing": {
			crd, "/spec/versions/0/subresources",
			"config/crd/shardwarden.dev_searchclusters.yaml", "has lost its status subresource",
		},
		"CRDOutdated": {
			crd, "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/nodeSets/items/properties/zone",
			"config/crd/shardwarden.dev_searchclusters.yaml", "drops spec.nodeSets.zone",
		},
		// Without this one, the controller's caches never sync.
		"PermissionMissing": {
			role, "/rules/2", "config/controller/rbac.yaml",
			"lacks the permission to get, list, watch, create, patch, delete statefulsets.apps",
		},
	} {
		t.Run(reason, func(t *testing.T) {
			cluster := storedCluster(t, newNamespace(t), unchanged)
			fix := func() {
				output, err := runKubectl(context.WithoutCancel(t.Context()), "", "replace", "-f", repo.Path(test.original))
				require.NoError(t, err, output)
			}
			t.Cleanup(fix)
			output, err := runKubectl(t.Context(), "", "patch", test.object, "--type=json",
				"-p", `[{"op": "remove", "path": "`+test.path+`"}]`)
			require.NoError(t, err, output)

			assertVerdict(t, cluster, editSettings, admitted, test.cause, "apply the")
			startController(t, cluster.Namespace)
			eventually(t, func(collect *assert.CollectT) {
				events, _ := runKubectl(t.Context(), "", "-n", cluster.Namespace, "events")
				assert.Contains(collect, events, test.cause)
				assert.InDelta(collect, 1, problemMetric(collect, reason), 0)
			})

			fix()
			eventually(t, func(collect *assert.CollectT) {
				assert.Zero(collect, problemMetric(collect, reason))
				output, _ := tryEdit(t, cluster, editSettings)
				assert.NotContains(collect, output, test.cause)
			})
			require.NoError(t, update(t, cluster, dataCount(3)))
			awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
		})
	}
}
