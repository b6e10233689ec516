package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestFactsChangeOnlyWithAStepOfData(t *testing.T) {
	product, err := engine.Lookup(v1.OpenSearch, "3.5.0")
	require.NoError(t, err)
	snapshot := &Snapshot{
		Cluster: &v1.SearchCluster{},
		Objects: Objects{Pods: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{names.NodeSetLabel: "data"}}}}},
		Engine:  &engine.State{MasterID: "A", Nodes: []engine.Node{{ID: "A", Name: "a", Version: engine.VersionOf("2.19.1")}}},
	}
	indices := []engine.Index{{Name: "from-1.3", CreatedID: 135247927, Copies: 2}, {Name: "from-2.19", CreatedID: 136407927, Copies: 3}}

	var published []string
	for _, mebibytes := range []int64{1000, 1090, 990, 1010, 1110, 1095, 1105, 400} {
		facts := FactsOf(snapshot, product, &engine.Inventory{Indices: indices, Disks: map[string]engine.Disk{"a": {Shards: mebibytes << 20, Total: 2000 << 20}}})
		snapshot.Cluster.Status.Facts, published = facts, append(published, facts.DataSize.String())
	}

	assert.Equal(t, []string{"1000Mi", "1000Mi", "1000Mi", "1000Mi", "1100Mi", "1100Mi", "1100Mi", "400Mi"}, published)
	facts := snapshot.Cluster.Status.Facts
	assert.Equal(t, []string{"from-1.3"}, facts.OldIndices, "age goes by the lowest running version, not by the spec")
	assert.Equal(t, []any{"a", int32(3), "from-2.19"}, []any{facts.ElectedMaster, facts.MostCopies, facts.MostCopiesIndex})
}
