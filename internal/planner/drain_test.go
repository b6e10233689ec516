package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func TestAClosedIndexThatTheEngineDoesNotLocateHoldsADrain(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Cluster.Spec.NodeSets[0].Count = 2
	s.Engine.Transient = map[string]string{engine.DrainSetting: "logs-nodes-2"}
	assert.NotEqual(t, reason.Drained, planner.Make(s).Wait.Reason, "the node is empty")

	s.Engine.Unrouted = []string{"archive"}
	assert.Equal(t, &step.Wait{
		Reason: reason.Drained, Stalled: true,
		Message: "index archive is closed, so the engine does not move it, and its data may be on logs-nodes-2; open or " +
			"delete it",
	}, planner.Make(s).Wait)
}
