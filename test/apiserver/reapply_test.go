package apiserver

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// It has what a write by the operator would respell: units, a nested setting, a zero and an empty list.
const kept = `
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata: {name: logs, annotations: {example.com/owner: search}}
spec:
  engine: OpenSearch
  version: 2.19.1
  security: {enabled: false}
  config: {node: {attr: {rack: a}}}
  nodeSets:
    - {name: nodes, count: 3, heap: 1024Mi, resources: {limits: {memory: 2048Mi, cpu: "0.5"}}}
    - {name: front, count: 0, roles: []}
`

func TestApplyingAgainFindsNoConflictAndNoDiff(t *testing.T) {
	modes := map[string][]string{"client side": nil, "server side": {"--server-side", "--field-manager=gitops"}}
	for name, flags := range modes {
		t.Run(name, func(t *testing.T) {
			cluster := newCluster(newNamespace(t))
			run := func(verb, manifest string) {
				output, err := runKubectl(t.Context(), manifest,
					append([]string{verb, "-n", cluster.Namespace, "-f", "-"}, flags...)...)
				require.NoError(t, err, output)
			}
			// Each changes the ordering record, or the map that holds it.
			reordered := strings.Replace(kept, "count: 3,", "count: 3, initOrder: [prepare, istio-init],", 1)
			bare := strings.Replace(reordered, ", annotations: {example.com/owner: search}", "", 1)
			for _, manifest := range []string{kept, reordered, bare} {
				run("apply", manifest)
				// It is stopped again so that no late write of the status is taken for a diff.
				stop := startController(t, cluster.Namespace)
				awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
				stop()
				before := get[v1.SearchCluster](t, cluster, cluster.Name)

				run("diff", manifest)
				run("apply", manifest)

				assert.Equal(t, before, get[v1.SearchCluster](t, cluster, cluster.Name))
				assert.NotEmpty(t, before.Annotations[v1.PodOrderAnnotation])
				for _, entry := range before.ManagedFields {
					assert.NotContains(t, entry.FieldsV1.String(), v1.PodOrderAnnotation, "nobody owns the record")
					assert.Equal(t, entry.Manager == "shardwarden-controller", entry.Subresource == "status", entry.Manager)
				}
			}
		})
	}
}
