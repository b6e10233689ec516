package planner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/status"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestFactsChangeOnlyWithAStepOfData(t *testing.T) {
	product, err := engine.Lookup(v1.OpenSearch, "3.5.0")
	require.NoError(t, err)
	observed := &input.Observation{
		Cluster: &v1.SearchCluster{},
		Objects: input.Objects{Pods: []corev1.Pod{
			{ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{names.NodeSetLabel: "data"}}},
		}},
		Engine: &engine.State{
			MasterID: "A", Nodes: []engine.Node{{ID: "A", Name: "a", Version: engine.VersionOf("2.19.1")}},
		},
	}
	indices := []engine.Index{
		{Name: "from-1.3", CreatedID: 135247927, Copies: 2}, {Name: "from-2.19", CreatedID: 136407927, Copies: 3},
	}

	var published []string
	for _, mebibytes := range []int64{1000, 1090, 990, 1010, 1110, 1095, 1105, 400} {
		facts := status.FactsOf(observed, product, &engine.Inventory{
			Indices: indices, Disks: map[string]engine.Disk{"a": {Shards: mebibytes << 20, Total: 2000 << 20}},
		})
		observed.Cluster.Status.Facts, published = facts, append(published, facts.DataSize.String())
	}

	assert.Equal(t, []string{"1000Mi", "1000Mi", "1000Mi", "1000Mi", "1100Mi", "1100Mi", "1100Mi", "400Mi"}, published)
	facts := observed.Cluster.Status.Facts
	assert.Equal(t, []string{"from-1.3"}, facts.OldIndices, "age goes by the lowest running version, not by the spec")
	assert.Equal(t, []any{"a", int32(3), "from-2.19"}, []any{facts.ElectedMaster, facts.MostCopies, facts.MostCopiesIndex})
}

func TestFactsHaveEachSetsSmallestDiskAndOnlyTheFirstOldIndices(t *testing.T) {
	product, err := engine.Lookup(v1.OpenSearch, "2.19.1")
	require.NoError(t, err)
	observed := &input.Observation{
		Cluster: &v1.SearchCluster{}, Engine: &engine.State{Nodes: []engine.Node{{Version: product.Version()}}},
	}
	inventory := &engine.Inventory{Disks: map[string]engine.Disk{}}
	for i, disk := range []struct {
		set       string
		gibibytes int64
	}{{"hot", 30}, {"hot", 20}, {"hot", 40}, {"cold", 100}} {
		name := fmt.Sprint("pod-", i)
		observed.Pods = append(observed.Pods, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{names.NodeSetLabel: disk.set}},
		})
		inventory.Disks[name] = engine.Disk{Total: disk.gibibytes << 30}
	}
	for i := range 25 {
		inventory.Indices = append(inventory.Indices, engine.Index{Name: fmt.Sprint("old-", i), CreatedID: 135247927})
	}

	facts := status.FactsOf(observed, product, inventory)

	hot, cold := facts.DiskSizes["hot"], facts.DiskSizes["cold"]
	assert.Equal(t, []string{"20Gi", "100Gi"}, []string{hot.String(), cold.String()})
	assert.EqualValues(t, 25, facts.OldIndexCount)
	require.Len(t, facts.OldIndices, 20)
	assert.Equal(t, "old-19", facts.OldIndices[19])
}
