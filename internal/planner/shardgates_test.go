package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func TestAnExplanationOfALaterStateLetsNoLastCopyGo(t *testing.T) {
	const a, b, c = "logs-nodes-0", "logs-nodes-1", "logs-nodes-2"
	same, filter := []string{engine.SameShardDecider}, []string{"filter"}
	for name, test := range map[string]struct {
		nodes    []string
		refusals [][]string
		stopped  []string
	}{
		"the replicas have no place":  {[]string{a, b, c}, [][]string{filter, filter, same}, []string{c}},
		"one has been placed since":   {[]string{a, b, c}, [][]string{filter, same, same}, nil},
		"the node with room has left": {[]string{a, c}, [][]string{filter, same}, nil},
	} {
		s := fixture.ThreeNodes(t)
		s.Pods[2].Labels[names.RevisionLabel] = "older"
		s.Answers.Copies = map[engine.CopyRef]engine.Explanation{
			{ShardID: withShard(s, engine.Index{Name: "logs", Copies: 3}, c, "", "")}: {
				Refused: true, NodeIDs: test.nodes, Refusals: test.refusals,
			},
		}
		assert.Equal(t, test.stopped, deletedPods(planner.Make(s)), name)
	}
}
