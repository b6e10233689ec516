package apiserver

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/test/repo"
)

// It finds the samples itself, so that none can be left out.
func TestEverySampleIsAppliedAndTakenUp(t *testing.T) {
	var samples []string
	root := repo.Path("config/samples")
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			samples = append(samples, path)
		}
		return err
	}))
	require.NotEmpty(t, samples)
	routes := repo.Tool(t, "gateway-api", "gateway.networking.k8s.io_httproutes.yaml")
	repo.InstallCRDs(t, runKubectl, routes, "")

	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			namespace := newNamespace(t, "pod-security.kubernetes.io/enforce", "restricted")
			apply := func(arguments ...string) {
				output, err := runKubectl(t.Context(), "", append(arguments, "--server-side", "-n", namespace, "-f", sample)...)
				require.NoError(t, err, output)
			}
			apply("apply")
			stop := startController(t, namespace)

			eventually(t, func(collect *assert.CollectT) {
				var clusters v1.SearchClusterList
				require.NoError(collect, api.List(t.Context(), &clusters, client.InNamespace(namespace)))
				require.NotEmpty(collect, clusters.Items)
				for _, cluster := range clusters.Items {
					ready := meta.FindStatusCondition(cluster.Status.Conditions, v1.ConditionReady)
					require.NotNil(collect, ready)
					refusals := []string{plan.ReasonInvalidSpec, "Unsupported", "EditUnchecked", "WriteRefused"}
					assert.NotContains(collect, refusals, ready.Reason, ready.Message)
				}
			})
			stop() // a status written between the two requests of a diff would show in it
			apply("diff")
		})
	}
}
