package reconcile

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clocktesting "k8s.io/utils/clock/testing"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// hidingEngine lists one index, and has another from 7.17 that no wildcard matches.
type hidingEngine struct {
	Engine
	asked [][]string
}

func (*hidingEngine) Inventory(context.Context) (*engine.Inventory, error) {
	return &engine.Inventory{Indices: []engine.Index{{Name: ".tasks", CreatedID: 8_500_000}}}, nil
}

func (e *hidingEngine) Unlisted(_ context.Context, names []string) ([]engine.Index, error) {
	e.asked = append(e.asked, names)
	return []engine.Index{{Name: ".geoip_databases", CreatedID: 7_170_399}}, nil
}

func TestAnOldSystemIndexThatNoWildcardMatchesIsFound(t *testing.T) {
	cluster := &v1.SearchCluster{Spec: v1.SearchClusterSpec{Engine: v1.Elasticsearch, Version: "8.19.4"}}
	observed := &input.Observation{Now: time.Now(), Cluster: cluster, Record: record.Record{LastGoodSpec: &cluster.Spec},
		Engine: &engine.State{
			Nodes: []engine.Node{{Version: engine.VersionOf("8.19.4")}},
			Shards: []engine.Shard{
				{ShardID: engine.ShardID{Index: ".geoip_databases"}}, {ShardID: engine.ShardID{Index: ".tasks"}},
			},
		}}
	hiding := &hidingEngine{}
	clock := clocktesting.NewFakePassiveClock(observed.Now)
	p := &pass{Controller: &Controller{Clock: clock}, cluster: cluster, memory: &memory{}, engine: hiding}

	for range 3 {
		p.observeInventory(t.Context(), observed)
		require.NotNil(t, observed.Facts)
		assert.Equal(t, []string{".geoip_databases"}, observed.Facts.OldIndices)
		observed.Now = observed.Now.Add(atRest)
		clock.SetTime(observed.Now)
	}
	assert.Equal(t, [][]string{{".geoip_databases"}}, hiding.asked)
}
