package planner_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func TestFailedAllocationsAreRetriedOnceTheirCauseHasGone(t *testing.T) {
	retried := func(count int, ago time.Duration) func(*input.Observation) {
		return func(s *input.Observation) {
			s.Record.AllocationRetries = record.Retries{Count: count, Last: metav1.NewTime(s.Now.Add(-ago))}
		}
	}
	for name, test := range map[string]struct {
		change  func(*input.Observation)
		retries bool
	}{
		"for the first time":   {func(*input.Observation) {}, true},
		"just after a retry":   {retried(1, time.Second), false},
		"a while after it":     {retried(1, time.Minute), true},
		"after the last retry": {retried(5, 30*time.Minute), false},
		"on a newer pod":       {retried(5, 2*time.Hour), true},
		"under a block":        {func(s *input.Observation) { s.Engine.ReadOnly = "cluster.blocks.read_only" }, false},
		"while paused":         {func(s *input.Observation) { s.Cluster.Spec.Paused = true }, false},
		"with no explanation":  {func(s *input.Observation) { s.Answers.Copies = nil }, false},
		"while the disk is full": {func(s *input.Observation) {
			for _, explanation := range s.Answers.Copies {
				explanation.Refusals[0] = []string{engine.MaxRetryDecider, engine.DiskDecider}
			}
		}, false},
	} {
		s := fixture.ThreeNodes(t)
		replica := engine.CopyRef{ShardID: withShard(s, engine.Index{Name: "logs", Copies: 2}, "logs-nodes-0", "")}
		s.Engine.Shards[0].Copies[1].Failed = true
		s.Answers.Copies = map[engine.CopyRef]engine.Explanation{
			replica: {Refused: true, Refusals: [][]string{{engine.MaxRetryDecider}}},
		}
		test.change(s)

		assert.Equal(t, test.retries, slices.ContainsFunc(planner.Make(s).Steps, func(planned step.Step) bool {
			return slices.Contains(planned.Actions, step.Action(step.RetryAllocations{}))
		}), name)
	}
}
