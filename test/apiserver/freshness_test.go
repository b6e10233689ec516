package apiserver

import (
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Nothing here waits or tries again, so a webhook that lagged by a moment would fail.
func TestAVerdictIsNeverStale(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	// The specs alone admit this edit. Only what the PVC has run can refuse it.
	upgrade := func() error {
		edited := cluster.DeepCopy()
		edited.Spec.Version = "2.19.2"
		return api.Patch(t.Context(), edited, client.MergeFrom(cluster), client.DryRunAll)
	}
	pvc := addPVC(t, cluster, "data", 0, "", ran("2.19.1"))
	record := func(version string) {
		ran(version).WriteTo(pvc)
		require.NoError(t, api.Update(t.Context(), pvc))
	}

	for range 20 {
		record("3.5.0")
		require.ErrorContains(t, upgrade(), "data-logs-data-0 has already run 3.5.0")
		record("2.19.1")
		require.NoError(t, upgrade())
	}
}
