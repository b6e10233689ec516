package planner_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// shrinking is five nodes, each with a shard, of which the last two have to go. Neither has a vote.
func shrinking(t *testing.T, skip string) *input.Observation {
	s := fixture.WithPVCs(fixture.ThreeNodes(t, func(set *v1.NodeSet) { set.Count = 5 }))
	s.Cluster.Spec.NodeSets[0].Count, s.Cluster.Spec.ChangeBudget.MaxUnavailable = 3, new(int32(2))
	s.Cluster.Annotations = map[string]string{v1.SkipGateAnnotation: skip}
	s.Engine.Transient = map[string]string{engine.DrainSetting: "logs-nodes-3,logs-nodes-4"}
	s.Engine.Voters, s.Engine.VotingExclusions = s.Engine.Voters[:3], []string{"logs-nodes-3", "logs-nodes-4"}
	s.Engine.ExcludedIDs = s.Engine.VotingExclusions
	return s
}

func TestNoOverrideRemovesAPodOtherThanTheOneItNames(t *testing.T) {
	s := shrinking(t, "RemovalOrder")
	s.Engine.Shards = slices.Delete(s.Engine.Shards, 3, 4)

	for _, set := range written[*appsv1.StatefulSet](planner.Make(s)) {
		assert.EqualValues(t, 5, *set.Spec.Replicas, "logs-nodes-4 still holds a shard")
	}
}

func TestANodeThatIsForcedOutKeepsItsPVC(t *testing.T) {
	for skip, deletable := range map[string]bool{"": true, "Drained": false, "MasterQuorum/logs-nodes-4": false} {
		s := shrinking(t, skip)
		s.Engine.Shards = s.Engine.Shards[:4]

		pvcs := written[*corev1.PersistentVolumeClaim](planner.Make(s))
		require.Len(t, pvcs, 5)
		require.True(t, record.OfPVC(pvcs[4]).Removed, skip)
		assert.Equal(t, deletable, record.OfPVC(pvcs[4]).Drained, skip)
	}
}

func TestSkippingTheDrainDoesNotSkipTheQuorum(t *testing.T) {
	s := fixture.ThreeNodes(t, func(set *v1.NodeSet) { set.Storage.Ephemeral = true })
	s.Cluster.Annotations = map[string]string{v1.SkipGateAnnotation: "Drained"}
	s.Security.Stale, s.Engine = []string{"logs-nodes-2"}, nil
	s.Pods[2].Status.ContainerStatuses[0].State = corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 1},
	}

	assert.Empty(t, deletedPods(planner.Make(s)))
}
