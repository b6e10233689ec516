package apiserver

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestSystemIndicesAreProtectedOnlyWhereTheDataBeganSo(t *testing.T) {
	for name, protected := range map[string]bool{"a new cluster": true, "over old volumes": false} {
		t.Run(name, func(t *testing.T) {
			cluster := newCluster(newNamespace(t))
			secured(cluster)
			if !protected {
				recorded := record.PVC{ClusterUUID: "uuid", Engine: v1.OpenSearch, HighestVersion: engine.VersionOf("2.19.1")}
				addPVC(t, cluster, "data", 0, "standard", recorded)
			}
			require.NoError(t, api.Create(t.Context(), cluster))
			startController(t, cluster.Namespace)
			awaitSettings := func(having string) {
				var settings string
				eventually(t, func(collect *assert.CollectT) {
					revision := get[appsv1.StatefulSet](collect, cluster, "logs-data").Annotations["shardwarden.dev/input-hash"]
					settings = get[corev1.ConfigMap](collect, cluster, "logs-data-"+revision).Data["settings.yml"]
					assert.Contains(collect, settings, having)
				})
				assert.Equal(t, protected, strings.Contains(settings, `plugins.security.system_indices.enabled: "true"`))
			}
			awaitSettings("cluster.name")

			require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
				c.Spec.Config = rawJSON(`{"node.attr.rack": "a"}`)
			}))
			awaitSettings("node.attr.rack")
		})
	}
}
