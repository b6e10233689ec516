package planner_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/test/fixture"
)

var waysToLoseAVolume = map[string]func(s *input.Observation, i int){
	"terminating": func(s *input.Observation, i int) { s.Claims[i].DeletionTimestamp = new(metav1.NewTime(s.Now)) },
	"lost":        func(s *input.Observation, i int) { s.Claims[i].Status.Phase = corev1.ClaimLost },
	"vanished": func(s *input.Observation, i int) {
		s.VanishedPVCs = []string{s.Claims[i].Name}
		s.Claims = slices.Delete(s.Claims, i, i+1)
	},
}

func TestADeletedVolumeIsReportedAtOnce(t *testing.T) {
	for name, lose := range waysToLoseAVolume {
		s := fixture.WithPVCs(fixture.ThreeNodes(t))
		require.Nil(t, planner.Make(s).Wait)
		lose(s, 2)

		decided := planner.Make(s)
		require.NotNil(t, decided.Wait, name)
		assert.Equal(t, "VolumeDeleted", decided.Wait.Reason, name)
		assert.True(t, decided.Wait.Stalled, name)
		assert.Regexp(t, "PVC data-logs-nodes-2 .* to save it", decided.Wait.Message, name)
		assert.Equal(t, "VolumeDeleted", decided.Status.Notices[0].Reason, name)
	}
}

func TestANodeWhoseVolumeIsDeletedIsDrainedBeforeItRestarts(t *testing.T) {
	for name, lose := range waysToLoseAVolume {
		s := fixture.WithPVCs(fixture.ThreeNodes(t))
		s.Security.Stale = []string{"logs-nodes-2"}
		require.Len(t, deletedPods(planner.Make(s)), 1)
		lose(s, 2)

		decided := planner.Make(s)
		assert.Empty(t, deletedPods(decided), name)
		assert.Equal(t, "Drained", decided.Wait.Reason, name)
	}
}

func TestALoneNodeWhoseVolumeIsDeletedIsNeitherRestartedNorEvicted(t *testing.T) {
	for name, lose := range waysToLoseAVolume {
		s := fixture.WithPVCs(fixture.ThreeNodes(t, func(set *v1.NodeSet) { set.Count = 1 }))
		s.Security.Stale = []string{"logs-nodes-0"}
		lose(s, 0)

		decided := planner.Make(s)
		assert.Empty(t, deletedPods(decided), name)
		assert.Equal(t, "VolumeDeleted", decided.Wait.Reason, name)
		budget := written[*policyv1.PodDisruptionBudget](decided)[0].Spec
		assert.Equal(t, 1, budget.MinAvailable.IntValue(), name)
		assert.Equal(t, policyv1.IfHealthyBudget, *budget.UnhealthyPodEvictionPolicy, name)
	}
}
