package planner_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func TestWhatAPDBAllows(t *testing.T) {
	shard := func(state engine.CopyState, node string) []engine.Shard {
		return []engine.Shard{
			{ShardID: engine.ShardID{Index: "events"}, Copies: []engine.Copy{{Primary: true, State: state, NodeID: node}}},
		}
	}
	nodeOut := func(s *input.Observation) { s.Engine.Nodes = s.Engine.Nodes[:2] }
	unready := func(s *input.Observation) { s.Pods[0].Status.Conditions, s.Pods[1].Status.Conditions = nil, nil }
	closedIndex := func(s *input.Observation) { s.Engine.Unrouted = []string{"archive"} }
	for name, test := range map[string]struct {
		ephemeral    bool
		change       func(*input.Observation)
		minAvailable int
		unhealthy    policyv1.UnhealthyPodEvictionPolicyType
	}{
		"at rest": {false, func(*input.Observation) {}, 2, policyv1.AlwaysAllow},
		"a pod is missing": {false, func(s *input.Observation) {
			nodeOut(s)
			s.Pods = s.Pods[:2]
		}, 3, policyv1.AlwaysAllow},
		"a PVC may hold the only copy": {false, func(s *input.Observation) {
			nodeOut(s)
			s.Engine.Shards = shard(engine.Unassigned, "")
		}, 3, policyv1.AlwaysAllow},
		"an ephemeral node is out": {true, nodeOut, 3, policyv1.AlwaysAllow},
		"it may hold the only copy": {true, func(s *input.Observation) {
			nodeOut(s)
			s.Engine.Shards = shard(engine.Unassigned, "")
		}, 3, policyv1.IfHealthyBudget},
		"one that runs holds the only one": {true, func(s *input.Observation) {
			s.Engine.Shards = shard(engine.Started, "logs-nodes-1")
		}, 3, policyv1.IfHealthyBudget},
		"members in unready pods":        {false, unready, 2, policyv1.AlwaysAllow},
		"ephemeral ones in unready pods": {true, unready, 3, policyv1.IfHealthyBudget},
		"one of them in an unready pod": {true, func(s *input.Observation) {
			s.Pods[0].Status.Conditions = nil
		}, 2, policyv1.IfHealthyBudget},
		"a closed index on a PVC":   {false, closedIndex, 2, policyv1.AlwaysAllow},
		"an ephemeral closed index": {true, closedIndex, 3, policyv1.IfHealthyBudget},
		"nothing is known of it": {
			true, func(s *input.Observation) { s.Engine = nil }, 3, policyv1.IfHealthyBudget,
		},
	} {
		s := fixture.ThreeNodes(t, func(set *v1.NodeSet) { set.Storage.Ephemeral = test.ephemeral })
		test.change(s)
		var budget *policyv1.PodDisruptionBudget
		for _, planned := range planner.Make(s).Steps {
			for _, action := range planned.Actions {
				if create, ok := action.(step.Create); ok && budget == nil {
					budget, _ = create.Object.(*policyv1.PodDisruptionBudget)
				}
			}
		}
		require.NotNil(t, budget, name)
		assert.Equal(t, []any{test.minAvailable, test.unhealthy},
			[]any{budget.Spec.MinAvailable.IntValue(), *budget.Spec.UnhealthyPodEvictionPolicy}, name)
	}
}

func TestEvictionsAreHeldOnlyWhileWaitingHelpsAndSayWhy(t *testing.T) {
	replica := func(state engine.Copy) func(*input.Observation) {
		return func(s *input.Observation) {
			s.Engine.Health = v1.HealthYellow
			s.Engine.Shards = []engine.Shard{{
				ShardID: engine.ShardID{Index: "events"}, Copies: []engine.Copy{
					{Primary: true, State: engine.Started, NodeID: "logs-nodes-0"}, state,
				},
			}}
		}
	}
	unplaced := engine.Copy{State: engine.Unassigned}
	for name, test := range map[string]struct {
		nodes  int32
		change func(*input.Observation)
		held   string
	}{
		"a green cluster":          {3, func(*input.Observation) {}, ""},
		"a lone node, yellow":      {1, replica(unplaced), ""},
		"a lone node, unreachable": {1, func(s *input.Observation) { s.Engine = nil }, ""},
		"a replica that recovers": {
			3, replica(engine.Copy{State: engine.Initializing, NodeID: "logs-nodes-1"}),
			"a copy of shard [events][0] is recovering",
		},
		"a node that is away": {3, func(s *input.Observation) {
			s.Engine.Nodes = s.Engine.Nodes[:2]
		}, "logs-nodes-2 is not in the cluster"},
		"a replica with no place": {2, func(s *input.Observation) {
			replica(engine.Copy{State: engine.Started, NodeID: "logs-nodes-1"})(s)
			s.Engine.Shards[0].Copies = append(s.Engine.Shards[0].Copies, unplaced)
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := observationOf(t, v1.NodeSet{Count: test.nodes})
			test.change(s)

			decided := planner.Make(s)

			budgets := written[*policyv1.PodDisruptionBudget](decided)
			require.Len(t, budgets, 1)
			staying, notices := test.nodes-1, []v1.Notice(nil)
			if test.held != "" {
				staying, notices = test.nodes, []v1.Notice{
					{Reason: "EvictionsHeld", Message: "PodDisruptionBudget logs-data allows no eviction: " + test.held +
						". To let evictions through regardless, set spec.podDisruptionBudget.enabled to false"},
				}
			}
			assert.Equal(t, staying, budgets[0].Spec.MinAvailable.IntVal)
			assert.Equal(t, test.held, budgets[0].Annotations["shardwarden.dev/held-because"])
			aboutShards := func(notice v1.Notice) bool { return notice.Reason == "ReplicasUnassigned" }
			assert.ElementsMatch(t, notices, slices.DeleteFunc(decided.Status.Notices, aboutShards))
		})
	}
}
