package planner_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func deletedPods(decided planner.Plan) (pods []string) {
	for _, planned := range decided.Steps {
		for _, action := range planned.Actions {
			if deletion, ok := action.(step.Delete); ok && planned.Disruptive {
				pods = append(pods, deletion.Object.GetName())
			}
		}
	}
	return pods
}

func TestNodesThatDoNotReloadRestartThroughTheGates(t *testing.T) {
	s := fixture.ThreeNodes(t)
	require.Empty(t, deletedPods(planner.Make(s)))

	s.Security.Stale = []string{"logs-nodes-0", "logs-nodes-1"}
	assert.Equal(t, []string{"logs-nodes-1"}, deletedPods(planner.Make(s)))

	s.Cluster.Spec.Paused = true
	assert.Empty(t, deletedPods(planner.Make(s)))
}

func TestTheSecurityIndexNeedsOnlyTwoCopies(t *testing.T) {
	for index, restarts := range map[string]bool{".opendistro_security": true, "events": false} {
		s := fixture.ThreeNodes(t)
		s.Security.Stale = []string{"logs-nodes-2"}
		id := engine.ShardID{Index: index}
		s.Engine.Shards = []engine.Shard{{ShardID: id, Copies: []engine.Copy{
			{Primary: true, State: engine.Started, NodeID: "logs-nodes-0"}, {State: engine.Started, NodeID: "logs-nodes-1"},
			{State: engine.Unassigned},
		}}}
		s.Answers.Copies = map[engine.CopyRef]engine.Explanation{
			{ShardID: id}: {Refused: true, Refusals: [][]string{{engine.DiskDecider}}},
		}

		assert.Equal(t, restarts, len(deletedPods(planner.Make(s))) == 1, index)
	}
}

func TestNodesThatAreUnreadyForWantOfAMasterSaySo(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Engine, s.Masterless = nil, time.Hour
	for i := range s.Pods {
		s.Pods[i].Status.Conditions, s.Pods[i].Status.ContainerStatuses[0].Ready = nil, false
	}
	wait := planner.Make(s).Wait
	assert.Equal(t, "NoMaster", wait.Reason)
	assert.True(t, wait.Stalled)

	s.Security.Stale = []string{"logs-nodes-0", "logs-nodes-1", "logs-nodes-2"}
	assert.Len(t, deletedPods(planner.Make(s)), 1, "they still go one at a time")
}

func TestANodeGetsTimeToReadTheSecurityIndexOnceThereIsAMaster(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Pods[1].Status.Conditions, s.Pods[1].Status.ContainerStatuses[0].Ready = nil, false
	for masterFor, stalled := range map[time.Duration]bool{time.Second: false, time.Hour: true} {
		s.Security.MasterFor = masterFor
		assert.Equal(t, &step.Wait{Reason: "PodStarting", Message: "pod logs-nodes-1 is not ready yet", Stalled: stalled},
			planner.Make(s).Wait)
	}
}
