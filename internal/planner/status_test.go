package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// failInit takes the last node out of the cluster, with an init container that keeps failing.
func failInit(s *input.Observation, container string) {
	s.Engine.Nodes = s.Engine.Nodes[:2]
	s.Pods[2].Status = corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{{
		Name: container, RestartCount: 3, State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 64},
		},
	}}}
}

func TestAFailingInitContainerIsNamedWithItsCause(t *testing.T) {
	const line = "cannot install plugin analysis-icy"
	for container, expected := range map[string]string{
		"prepare": "pod logs-nodes-2 has a failing container, prepare (Error, exit code 64): " + line,
		// What a container of the user's prints may be secret.
		"fetch": "pod logs-nodes-2 has a failing container, fetch (Error, exit code 64)",
	} {
		s := fixture.ThreeNodes(t)
		failInit(s, container)
		s.Answers.Crashes = map[input.Crash]string{}
		for _, crash := range planner.Make(s).Questions.Crashes {
			s.Answers.Crashes[crash] = line
		}

		assert.Equal(t, []v1.PendingNode{
			{Name: "logs-nodes-2", Step: v1.StepJoin, BlockedBy: "ContainerCrashing", Message: expected},
		}, planner.Make(s).Status.PendingNodes)
	}
}

func TestStalledNodesComeFirstAndTheListIsBounded(t *testing.T) {
	s := fixture.ThreeNodes(t)
	failInit(s, "prepare")
	s.Cluster.Spec.NodeSets = append(s.Cluster.Spec.NodeSets, v1.NodeSet{
		Name: "data", Count: 150, Roles: []string{"data"},
	})

	status := planner.Make(s).Status

	require.Len(t, status.PendingNodes, 100)
	assert.Equal(t, "logs-nodes-2", status.PendingNodes[0].Name)
	assert.Equal(t, "2/153", status.AvailableNodes)
}

func TestTheVersionOutlastsTheLastNode(t *testing.T) {
	s := fixture.ThreeNodes(t)
	s.Cluster.Status = planner.Make(s).Status
	s.Engine, s.Pods = nil, nil
	assert.Equal(t, "2.11.0", planner.Make(s).Status.Version)
}
