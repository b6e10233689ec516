package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// withShard adds an index of one shard, whose copies are on the nodes. An empty name is an unassigned replica.
func withShard(s *input.Observation, index engine.Index, nodes ...string) engine.ShardID {
	shard := engine.Shard{ShardID: engine.ShardID{Index: index.Name}}
	for i, name := range nodes {
		held := engine.Copy{Primary: i == 0, State: engine.Started, NodeID: name}
		if name == "" {
			held.State, s.Engine.Health = engine.Unassigned, v1.HealthYellow
		}
		shard.Copies = append(shard.Copies, held)
	}
	s.Engine.Shards, s.Inventory = append(s.Engine.Shards, shard), &engine.Inventory{Indices: []engine.Index{index}}
	return shard.ShardID
}

// dataNodesToRestart is fixture.ThreeNodes in which the last two pods are outdated, and are no masters.
func dataNodesToRestart(t *testing.T) *input.Observation {
	s := fixture.ThreeNodes(t)
	s.Cluster.Spec.ChangeBudget.MaxUnavailable = new(int32(2))
	s.Engine.Voters = s.Engine.Voters[:1]
	for i := 1; i < 3; i++ {
		s.Pods[i].Labels[names.RevisionLabel], s.Pods[i].Annotations[names.Prefix+"roles"] = "older", "data"
	}
	return s
}

func TestNodesRestartTogetherIfTheyShareOnlyAnIndexThatExpands(t *testing.T) {
	const a, b, c = "logs-nodes-0", "logs-nodes-1", "logs-nodes-2"
	for name, test := range map[string]struct {
		index engine.Index
		nodes []string
		stops int
	}{
		"0-all":        {engine.Index{Copies: 1, AutoExpands: true}, []string{a, b, c}, 2},
		"1-all":        {engine.Index{Copies: 2, AutoExpands: true}, []string{a, b, c}, 1},
		"0-1, on both": {engine.Index{Copies: 1, AutoExpands: true}, []string{b, c}, 1},
		"two replicas": {engine.Index{Copies: 3}, []string{a, b, c}, 1},
	} {
		s := dataNodesToRestart(t)
		withShard(s, test.index, test.nodes...)
		assert.Len(t, deletedPods(planner.Make(s)), test.stops, name)
	}
}

func TestAFullDiskHoldsARollOnlyForCopiesThatAnIndexNeeds(t *testing.T) {
	const a, b = "logs-nodes-0", "logs-nodes-1"
	for name, test := range map[string]struct {
		index engine.Index
		nodes []string
		holds bool
	}{
		"0-all":           {engine.Index{Copies: 1, AutoExpands: true}, []string{a, b, ""}, false},
		"0-all, one copy": {engine.Index{Copies: 1, AutoExpands: true}, []string{a, "", ""}, true},
		"2-all":           {engine.Index{Copies: 3, AutoExpands: true}, []string{a, b, ""}, true},
		"two replicas":    {engine.Index{Copies: 3}, []string{a, b, ""}, true},
	} {
		s := dataNodesToRestart(t)
		s.Answers.Copies = map[engine.CopyRef]engine.Explanation{
			{ShardID: withShard(s, test.index, test.nodes...)}: {Refused: true, Refusals: [][]string{{engine.DiskDecider}}},
		}
		assert.Equal(t, test.holds, len(deletedPods(planner.Make(s))) == 0, name)
	}
}
