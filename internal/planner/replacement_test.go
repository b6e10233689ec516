package planner_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// cutOff is seven nodes in mid-roll, of which the last three are outdated and have been out of the cluster for a while.
func cutOff(t *testing.T, absent time.Duration) *input.Observation {
	s := fixture.ThreeNodes(t, func(set *v1.NodeSet) { set.Count = 7 })
	s.Engine.Nodes, s.Absences, s.Security.MasterFor = s.Engine.Nodes[:4], membership.Absences{}, time.Hour
	for i := 4; i < 7; i++ {
		s.Pods[i].Labels[names.RevisionLabel] = "older"
		s.Absences[s.Pods[i].UID] = membership.Absence{Since: s.Now.Add(-absent), Left: true, UnderOneMaster: absent}
	}
	return s
}

func failProbes(pod *corev1.Pod, since time.Time) {
	pod.Status.ContainerStatuses[0].Ready = false
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(since)},
	}
}

func TestABriefAbsenceStopsNoPod(t *testing.T) {
	s := cutOff(t, 12*time.Second)
	assert.Empty(t, deletedPods(planner.Make(s)))

	for i := 4; i < 7; i++ {
		failProbes(&s.Pods[i], s.Now.Add(-5*time.Second))
		s.Pods[i].Status.ContainerStatuses[0].RestartCount = 3
	}
	assert.Empty(t, deletedPods(planner.Make(s)), "nor with failed probes, and crashes long ago")

	s.Engine, s.Absences = nil, nil
	assert.Empty(t, deletedPods(planner.Make(s)), "nor while no node answers")
}

func TestPodsThatStayOutOfTheClusterGoWithinTheBudget(t *testing.T) {
	s := cutOff(t, 10*time.Minute)
	assert.Equal(t, []string{"logs-nodes-6"}, deletedPods(planner.Make(s)))

	s.Cluster.Spec.ChangeBudget.MaxUnavailable = new(int32(2))
	assert.Equal(t, []string{"logs-nodes-6", "logs-nodes-5"}, deletedPods(planner.Make(s)))

	s.Pods = s.Pods[:5]
	assert.Empty(t, deletedPods(planner.Make(s)), "the two that went are not back")
}

func TestCrashingPodsNeedNoBudget(t *testing.T) {
	s := cutOff(t, time.Second)
	for i := 4; i < 7; i++ {
		failProbes(&s.Pods[i], s.Now.Add(-2*time.Hour))
		s.Pods[i].Status.ContainerStatuses[0].RestartCount = 3
	}
	assert.Len(t, deletedPods(planner.Make(s)), 3)
}

func TestAFewFailedProbesDoNotLetAPodJumpTheQueue(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Security.MasterFor, s.Security.Stale = time.Hour, []string{"logs-nodes-0", "logs-nodes-1"}
	failProbes(&s.Pods[0], s.Now.Add(-5*time.Second))
	assert.Empty(t, deletedPods(planner.Make(s)))
}

func TestOnlyMastersAreReplacedForWantOfAnElection(t *testing.T) {
	for roles, replaced := range map[string]int{"data,master": 1, "data": 0} {
		s := fixture.ThreeNodes(t)
		s.Engine, s.Masterless = nil, time.Hour
		s.Pods[2].Labels[names.RevisionLabel], s.Pods[2].Annotations[names.RolesAnnotation] = "older", roles
		assert.Len(t, deletedPods(planner.Make(s)), replaced, roles)
	}
}

func TestAProgramThatTimesNothingStillSeesPodsReplacedAndStalls(t *testing.T) {
	s := cutOff(t, 0)
	s.Absences = nil
	assert.Equal(t, []string{"logs-nodes-6"}, deletedPods(planner.Make(s)))

	s.Engine.ClusterUUID = "another"
	assert.True(t, planner.Make(s).Wait.Stalled)
}
