package clustersettings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shardwarden/shardwarden/internal/planner/clustersettings"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/test/fixture"
)

const key = "search.max_buckets"

// declaring is a cluster whose spec has these settings, and whose engine has the others.
func declaring(t *testing.T, declared string, persistent, transient map[string]any) *input.Observation {
	s := fixture.ThreeNodes(t)
	s.Cluster.Spec.ClusterSettings = &runtime.RawExtension{Raw: []byte(declared)}
	s.ClusterSettings = input.ClusterSettings{Persistent: persistent, Transient: transient}
	return s
}

func plan(t *testing.T, s *input.Observation) (change *step.SetClusterSettings, event string, wait *step.Wait) {
	result := clustersettings.Plan(fixture.Decide(t, s))
	s.Record.ClusterSettings = result.Owned
	for _, planned := range result.Steps() {
		change, event = new(planned.Actions[0].(step.SetClusterSettings)), planned.Reason
	}
	return change, event, result.Wait()
}

func TestASettingIsSetKeptAndReset(t *testing.T) {
	s := declaring(t, `{"search": {"max_buckets": 100}}`, map[string]any{}, nil)
	change, event, wait := plan(t, s)
	assert.Equal(t, map[string]any{key: "100"}, change.Persistent)
	assert.Equal(t, []string{"ClusterSettingsChanged", "ClusterSettingsPending"}, []string{event, wait.Reason})
	assert.Contains(t, s.Record.ClusterSettings, key, "it is on record before it is set")

	s.ClusterSettings.Persistent[key] = "100"
	change, _, wait = plan(t, s)
	assert.Nil(t, change)
	assert.Nil(t, wait)

	s.ClusterSettings.Persistent[key], s.ClusterSettings.Transient = "5", map[string]any{key: "6"}
	change, event, _ = plan(t, s)
	assert.Equal(t, &step.SetClusterSettings{Persistent: map[string]any{key: "100"}, Transient: map[string]any{key: nil}},
		change)
	assert.Equal(t, "ClusterSettingsReverted", event)

	s.Cluster.Spec.ClusterSettings = nil
	change, _, _ = plan(t, s)
	assert.Equal(t, map[string]any{key: nil}, change.Persistent)
	assert.Empty(t, change.Transient, "that is no longer ours to reset")

	delete(s.ClusterSettings.Persistent, key)
	plan(t, s)
	assert.Empty(t, clustersettings.Keys(s), "and nothing more is read")
}

func TestRevertingARefusedEditLeavesTheUsersOwnValue(t *testing.T) {
	s := declaring(t, `{"search.max_buckets": 100, "no.such": 1}`, map[string]any{key: "5000"}, nil)
	plan(t, s)

	s.Cluster.Spec.ClusterSettings = nil
	change, _, _ := plan(t, s)

	assert.Nil(t, change)
	assert.Empty(t, clustersettings.Keys(s))
}

func TestARefusalIsNamedAndHoldsNoRestart(t *testing.T) {
	s := declaring(t, `{"no.such": 1}`, map[string]any{}, nil)
	s.ClusterSettings.Failure = input.Failure{Message: "persistent setting [no.such], not recognized", Times: 2, At: s.Now}

	change, _, wait := plan(t, s)
	assert.Nil(t, change, "it rests")
	assert.True(t, wait.Stalled)
	assert.Contains(t, wait.Message, "not recognized")

	fixture.NeedRestart(s, 2)
	assert.Equal(t, fixture.Goes, fixture.Outcome(fixture.Decide(t, s), 2))
	_, _, wait = plan(t, s)
	assert.False(t, wait.Stalled, "the restart may be the cure")
}
