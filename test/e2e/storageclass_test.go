//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestAMistypedStorageClassCanBeFixed(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 1))
	output := c.apply(func(spec *v1.SearchClusterSpec) { spec.NodeSets[0].Storage.StorageClassName = new("standrad") })
	assert.Contains(t, output, `storage class "standrad" does not exist`)
	eventually(t, "the status names the class", func(t *assert.CollectT) {
		assert.Contains(t, c.status(t).WaitingFor, `"standrad" not found`)
	})

	c.apply(func(spec *v1.SearchClusterSpec) { spec.NodeSets[0].Storage.StorageClassName = new("fixed-size") })
	c.awaitGreen()

	assert.Equal(t, "fixed-size", c.kubectl("get", "pvc", "data-logs-nodes-0", "-o", "jsonpath={.spec.storageClassName}"))
	c.refused(func(spec *v1.SearchClusterSpec) { spec.NodeSets[0].Storage.Size = new(resource.MustParse("2Gi")) },
		"spec.nodeSets[0].storage.size", "fixed-size")
}
