package planner_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// drainedAndGone is a cluster of three that has shrunk from four, and still has the fourth PVC.
func drainedAndGone(t *testing.T) (*input.Observation, *corev1.PersistentVolumeClaim) {
	s := fixture.WithPVCs(fixture.ThreeNodes(t))
	left := s.Claims[2].DeepCopy()
	left.Name = "data-logs-nodes-3"
	record.PVC{Drained: true, Removed: true}.WriteTo(left)
	s.Claims = append(s.Claims, *left)
	return s, &s.Claims[3]
}

func TestABorrowedPVCOutlastsAScaleDown(t *testing.T) {
	s, left := drainedAndGone(t)
	assert.Equal(t, []string{left.Name}, deletedPods(planner.Make(s)))

	record.MarkBorrowed(left)
	assert.Empty(t, deletedPods(planner.Make(s)))
}

func TestNewPVCsAreBornWithTheirOwnerOnlyUnderDelete(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Cluster.UID = "logs-uid"
	s.ConfigMaps, s.StatefulSets[0].OwnerReferences = nil, nil
	// recreate follows the two passes that replace a StatefulSet around its pods.
	recreate := func() corev1.PersistentVolumeClaim {
		require.True(t, slices.ContainsFunc(planner.Make(s).Steps, func(planned step.Step) bool {
			return planned.Reason == "Recreating"
		}))
		s.StatefulSets = nil
		s.StatefulSets = []appsv1.StatefulSet{*written[*appsv1.StatefulSet](planner.Make(s))[0]}
		return s.StatefulSets[0].Spec.VolumeClaimTemplates[0]
	}

	s.Cluster.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim
	assert.True(t, metav1.IsControlledBy(new(recreate()), s.Cluster))

	s.Cluster.Spec.VolumeClaimPolicy.WhenDeleted = v1.RetainClaim
	assert.Empty(t, recreate().OwnerReferences)
}
