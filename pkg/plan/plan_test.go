package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func newCluster() *Snapshot {
	return &Snapshot{Now: time.Now(), Cluster: &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Name: "logs", Namespace: "default", UID: "1"},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "2.19.1", Security: v1.Security{Enabled: new(false)},
			NodeSets: []v1.NodeSet{{Name: "nodes", Count: 3}},
		},
	}}
}

func TestANewClusterIsCreated(t *testing.T) {
	made := Make(newCluster())

	created := map[string]any{}
	for _, planned := range made.Steps {
		for _, action := range planned.Actions {
			require.IsType(t, Create{}, action)
			created[action.(Create).Object.GetName()] = action.(Create).Object
		}
	}
	assert.IsType(t, &corev1.Service{}, created["logs-http"])
	assert.IsType(t, &appsv1.StatefulSet{}, created["logs-nodes"])
	assert.Equal(t, v1.PhaseCreating, made.Status.Phase)
}

func TestCallersPatchAServiceAndLoseAKeyThatLeavesTheSpec(t *testing.T) {
	snapshot := newCluster()
	// pass stores the Services that a plan writes, and returns how many those are.
	pass := func() (writes int) {
		for _, planned := range Make(snapshot).Steps {
			for _, action := range planned.Actions {
				if patch, isPatch := action.(Patch); isPatch {
					*patch.From.(*corev1.Service) = *patch.To.(*corev1.Service)
					writes++
				} else if service, isService := action.(Create).Object.(*corev1.Service); isService {
					snapshot.Services = append(snapshot.Services, *service)
					writes++
				}
			}
		}
		return writes
	}
	snapshot.Cluster.Spec.Service.Labels = map[string]string{"team": "search"}
	require.Equal(t, 3, pass())
	require.Zero(t, pass())
	require.Equal(t, "search", snapshot.Services[0].Labels["team"])

	snapshot.Cluster.Spec.Service.Labels = nil
	require.Equal(t, 1, pass())

	assert.NotContains(t, snapshot.Services[0].Labels, "team")
	assert.Zero(t, pass())
}

func TestAWaitThatNeedsAPersonStallsAtOnce(t *testing.T) {
	snapshot := newCluster()
	snapshot.Refusal = &Wait{Reason: ReasonInvalidSpec, Message: "bad", Stalled: true}

	made := Make(snapshot)

	assert.Equal(t, snapshot.Refusal, made.Wait)
	assert.Equal(t, v1.PhaseStalled, made.Status.Phase)
}

func TestEveryActionComesBackAsItWasGiven(t *testing.T) {
	secret := &corev1.Secret{}
	given := Step{Required: true, Confirmed: true, Disruptive: true, FailureReason: "a", Reason: "b", Note: "c",
		Actions: []Action{
			Create{secret}, TryCreate{secret}, Patch{secret, secret}, Delete{secret, true}, RefreshVolumes{},
			SetSetting{Key: "k"}, ExcludeVoter{"n"}, ClearVotingExclusions{}, PutShutdown{Delay: time.Second},
			DeleteShutdown{"id"}, PutDesiredNodes{}, DeleteDesiredNodes{}, AccountChange{},
			BackupWrite{BackupCall: BackupCall{TakeSnapshot, engine.SnapshotRef{Name: "s"}}},
		}}

	assert.Equal(t, given, stepOf(given.inner()))
}

func TestWhatCallersAreNotAskedIsAnsweredForThem(t *testing.T) {
	snapshot := newCluster()
	snapshot.Pods = []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "logs-nodes-0"}}}
	snapshot.Answers.Crashes = map[Crash]string{{Pod: "a"}: "fatal"}
	observed, crash := snapshot.observation(), input.Crash{Pod: "a", Restarts: 3}

	assert.False(t, snapshot.Answers.complete(observed, input.Questions{Crashes: []input.Crash{{Pod: "b"}}}))
	assert.True(t, snapshot.Answers.complete(observed, input.Questions{
		Crashes: []input.Crash{crash}, Hosts: map[string]*corev1.Pod{"nodes": nil}, DataSizes: true,
	}))

	assert.Equal(t, input.Answers{
		Crashes: map[input.Crash]string{crash: "fatal"}, Hosts: map[string]string{"nodes": ""},
		DataSizes: map[string]int64{"logs-nodes-0": 0},
	}, observed.Answers)
}
