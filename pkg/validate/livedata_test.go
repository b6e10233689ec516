package validate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func clusterOn(t *testing.T, name v1.Engine, version, sets string) *v1.SearchCluster {
	t.Helper()
	cluster := clusterOf(t, version, sets)
	cluster.Spec.Engine = name
	return cluster
}

func TestOnlyNodesThatCanTakeAShardCountAsRoomForIt(t *testing.T) {
	copies := &v1.Facts{MostCopies: 2, MostCopiesIndex: "orders"}
	full := &v1.Facts{MostCopies: 1, DataSize: resource.MustParse("15Gi")}
	for name, test := range map[string]struct {
		engine                  v1.Engine
		version, shrunk, others string
		facts                   *v1.Facts
		errors, warnings        []string
	}{
		"frozen nodes": {v1.Elasticsearch, "8.19.4", "data", "data_frozen", copies,
			[]string{"enough-data-nodes"}, nil},
		"warm nodes": {v1.OpenSearch, "3.5.0", "data", "warm", copies, []string{"enough-data-nodes"}, nil},
		"a colder tier": {v1.Elasticsearch, "8.19.4", "data_hot, data_content", "data_warm", copies,
			[]string{"enough-data-nodes"}, nil},
		"a warm tier shrunk": {v1.Elasticsearch, "8.19.4", "data_warm", "data_hot, data_content", copies, nil,
			[]string{"enough-data-nodes"}},
		"other data nodes": {v1.OpenSearch, "3.5.0", "data", "data", copies, nil, nil},
		"a cache shrunk":   {v1.OpenSearch, "3.5.0", "warm", "data", copies, nil, nil},
		"disks of a cache": {v1.OpenSearch, "3.5.0", "data", "warm", full, []string{"enough-disk"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(count int) *v1.SearchCluster {
				sets := fmt.Sprintf("{name: a, count: %d, roles: [%s]}, {name: b, count: 3, roles: [%s]}", count,
					test.shrunk, test.others)
				return clusterOn(t, test.engine, test.version, sets)
			}
			verdict := Check(with(2), with(1), Facts{Engine: test.facts})
			assert.Equal(t, test.errors, rulesOf(verdict.Errors))
			assert.Equal(t, test.warnings, rulesOf(verdict.Warnings))
		})
	}
}

func TestAdviceOnOldIndicesFitsTheEngine(t *testing.T) {
	facts := Facts{Live: true, Engine: &v1.Facts{OldIndexCount: 1, OldIndices: []string{".old"}}}
	advice := func(name v1.Engine, from, to string) string {
		verdict := Check(clusterOn(t, name, from, dataSet("a", "")), clusterOn(t, name, to, dataSet("a", "")), facts)
		require.Equal(t, []string{"old-indices"}, rulesOf(verdict.Errors))
		return verdict.Errors[0].Message
	}
	assert.Contains(t, advice(v1.Elasticsearch, "8.19.4", "9.1.4"), "_migration/system_features")
	assert.NotContains(t, advice(v1.OpenSearch, "2.19.1", "3.5.0"), "migration")
}

func TestARestartThatTurnsAnIndexRedIsWarnedOf(t *testing.T) {
	facts := Facts{Engine: &v1.Facts{MostCopies: 1, UnreplicatedIndex: "bulk-load"}}
	before := clusterOn(t, v1.OpenSearch, "2.19.1", "{name: a, count: 3}")
	restarting := clusterOn(t, v1.OpenSearch, "2.19.1", "{name: a, count: 3, config: {node.attr.rack: one}}")

	verdict := Check(before, restarting, facts)
	require.Equal(t, []string{"sole-copies"}, rulesOf(verdict.Warnings))
	assert.Contains(t, verdict.Warnings[0].Message, "index bulk-load")

	grown := clusterOn(t, v1.OpenSearch, "2.19.1", "{name: a, count: 5}")
	assert.Empty(t, Check(before, grown, facts).Warnings, "nothing restarts")
	restarting.Spec.Rollout.MoveSoleCopies = true
	assert.Empty(t, Check(before, restarting, facts).Warnings)
}
