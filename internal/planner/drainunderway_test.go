package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestABriefHoldLeavesADrainRunning(t *testing.T) {
	for name, test := range map[string]struct {
		hold       func(*input.Observation)
		keepsGoing bool
	}{
		"an outage": {func(s *input.Observation) { s.AfterOutage = true }, true},
		"a recovery": {func(s *input.Observation) {
			s.Engine.Shards[0].Copies = append(s.Engine.Shards[0].Copies, engine.Copy{
				State: engine.Initializing, NodeID: "logs-nodes-1",
			})
		}, true},
		"its own absence": {func(s *input.Observation) {
			s.Engine.Nodes, s.Absences = s.Engine.Nodes[:2], membership.Absences{"logs-nodes-2": {Since: s.Now}}
		}, true},
		"a pause":  {func(s *input.Observation) { s.Cluster.Spec.Paused = true }, false},
		"a revert": {func(s *input.Observation) { s.Security.Stale, s.Cluster.Spec.NodeSets[0].Count = nil, 3 }, false},
	} {
		for _, leaving := range []bool{false, true} {
			s := smallEphemeral(t, 10)
			if leaving {
				s.Cluster.Spec.NodeSets[0].Count = 2
			}
			s.Engine.Transient = map[string]string{engine.DrainSetting: "logs-nodes-2"}
			test.hold(s)
			assert.Equal(t, test.keepsGoing, exclusionAfter(s) != "", "%s, leaving: %t", name, leaving)
			assert.Empty(t, deletedPods(planner.Make(s)), name)
		}
	}
}
