package planner

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// threeNodes is three secured nodes that do everything, an hour after their start. Node 0 is elected.
func threeNodes(t *testing.T, changes ...func(*v1.NodeSet)) *input.Observation {
	started := metav1.NewTime(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	s := &input.Observation{Now: started.Add(time.Hour), Cluster: &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Name: "logs"},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "2.11.0", NodeSets: []v1.NodeSet{{Name: "nodes", Count: 3}},
		},
	}}
	for _, change := range changes {
		change(&s.Cluster.Spec.NodeSets[0])
	}
	for _, planned := range Make(s).Steps {
		for _, action := range planned.Actions {
			switch object := action.(step.Create).Object.(type) {
			case *corev1.ConfigMap:
				s.ConfigMaps = append(s.ConfigMaps, *object)
			case *appsv1.StatefulSet:
				object.UID, object.Generation, object.Status.ObservedGeneration = "set", 1, 1
				s.StatefulSets = append(s.StatefulSets, *object)
			}
		}
	}
	require.Len(t, s.StatefulSets, 1)
	s.Record.ClusterUUID = "uuid"
	s.Engine = &engine.State{ClusterUUID: "uuid", Health: v1.HealthGreen, MasterID: "logs-nodes-0"}
	for i := range s.Cluster.Spec.NodeSets[0].Count {
		name, template := fmt.Sprint("logs-nodes-", i), s.StatefulSets[0].Spec.Template.DeepCopy()
		template.Name, template.UID, template.CreationTimestamp = name, types.UID(name), started
		s.Pods = append(s.Pods, corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: corev1.PodStatus{
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{{
				Name: "engine", Ready: true, State: corev1.ContainerState{
					Running: &corev1.ContainerStateRunning{StartedAt: started},
				},
			}},
		}})
		s.Engine.Nodes = append(s.Engine.Nodes, engine.Node{
			ID: name, Name: name, PodUID: name, Version: engine.VersionOf("2.11.0"),
		})
		s.Engine.Voters = append(s.Engine.Voters, name)
	}
	s.Answers.Pods = map[string]podtemplate.Admission{"nodes": {Pod: &s.Pods[0]}}
	return s
}

func deletedPods(decided Plan) (pods []string) {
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
	s := threeNodes(t)
	require.Empty(t, deletedPods(Make(s)))

	s.Security.Stale = []string{"logs-nodes-0", "logs-nodes-1"}
	assert.Equal(t, []string{"logs-nodes-1"}, deletedPods(Make(s)))

	s.Cluster.Spec.Paused = true
	assert.Empty(t, deletedPods(Make(s)))
}

func TestTheSecurityIndexNeedsOnlyTwoCopies(t *testing.T) {
	for index, restarts := range map[string]bool{".opendistro_security": true, "events": false} {
		s := threeNodes(t)
		s.Security.Stale = []string{"logs-nodes-2"}
		id := engine.ShardID{Index: index}
		s.Engine.Shards = []engine.Shard{{ShardID: id, Copies: []engine.Copy{
			{Primary: true, State: engine.Started, NodeID: "logs-nodes-0"}, {State: engine.Started, NodeID: "logs-nodes-1"},
			{State: engine.Unassigned},
		}}}
		s.Answers.Copies = map[engine.CopyRef]engine.Explanation{
			{ShardID: id}: {Refused: true, Refusals: [][]string{{engine.DiskDecider}}},
		}

		assert.Equal(t, restarts, len(deletedPods(Make(s))) == 1, index)
	}
}

func TestNodesThatAreUnreadyForWantOfAMasterSaySo(t *testing.T) {
	s := threeNodes(t)
	s.Engine, s.Masterless = nil, time.Hour
	for i := range s.Pods {
		s.Pods[i].Status.Conditions, s.Pods[i].Status.ContainerStatuses[0].Ready = nil, false
	}
	wait := Make(s).Wait
	assert.Equal(t, "NoMaster", wait.Reason)
	assert.True(t, wait.Stalled)

	s.Security.Stale = []string{"logs-nodes-0", "logs-nodes-1", "logs-nodes-2"}
	assert.Len(t, deletedPods(Make(s)), 1, "they still go one at a time")
}

func TestANodeGetsTimeToReadTheSecurityIndexOnceThereIsAMaster(t *testing.T) {
	s := threeNodes(t)
	s.Pods[1].Status.Conditions, s.Pods[1].Status.ContainerStatuses[0].Ready = nil, false
	for masterFor, stalled := range map[time.Duration]bool{time.Second: false, time.Hour: true} {
		s.Security.MasterFor = masterFor
		assert.Equal(t, &step.Wait{Reason: "PodStarting", Message: "pod logs-nodes-1 is not ready yet", Stalled: stalled},
			Make(s).Wait)
	}
}
