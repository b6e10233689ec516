package rollout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// The fourth node is out of the spec, and has been in the cluster. Each case says what keeps it, if anything.
func TestRemovalWithoutADrain(t *testing.T) {
	crashed := func(s *input.Observation) { fixture.Crash(s, 3) }
	yellow := func(s *input.Observation) { s.Engine.Health = v1.HealthYellow }
	neverJoined := func(s *input.Observation) { s.Claims[3].Annotations = nil }
	neverRan := func(s *input.Observation) { s.Pods[3].Status = corev1.PodStatus{Phase: corev1.PodPending} }
	noPVC := func(s *input.Observation) { s.Claims = s.Claims[:3] }
	noAnswer := func(s *input.Observation) { s.Engine = nil }
	shardLost := func(s *input.Observation) {
		s.Engine.Health, s.Engine.Shards[3].Copies[0] = v1.HealthRed, engine.Copy{Primary: true, State: engine.Unassigned}
	}
	absentFor := func(absent time.Duration) change {
		return func(s *input.Observation) {
			fixture.Disconnect(s, 3)
			s.Absences = map[types.UID]membership.Absence{s.Pods[3].UID: {UnderOneMaster: absent}}
		}
	}
	closedIndex := func(s *input.Observation) { s.Engine.Unrouted = []string{"archive"} }
	notExcluded := func(s *input.Observation) { s.Engine.Transient = nil }
	paused := func(s *input.Observation) { s.Cluster.Spec.Paused = true }
	otherCluster := func(s *input.Observation) { s.Engine.ClusterUUID = "other" }
	holdsShard := func(s *input.Observation) { s.Engine.Shards[3].Copies[0].NodeID = "logs-nodes-3" }

	for name, test := range map[string]struct {
		changes []change
		want    string
	}{
		"a member with a shard":                   {[]change{holdsShard}, reason.Drained},
		"crashed, and green without it":           {[]change{crashed}, fixture.Goes},
		"crashed, and a replica is missing":       {[]change{crashed, yellow}, reason.Drained},
		"crashed, and a shard is lost":            {[]change{crashed, shardLost}, reason.Drained},
		"crashed, with a closed index":            {[]change{crashed, closedIndex}, reason.Drained},
		"crashed, and the engine does not answer": {[]change{crashed, noAnswer}, reason.EngineUnreachable},
		"crashed, and could still get shards":     {[]change{crashed, notExcluded}, reason.Drained},
		"crashed, while paused":                   {[]change{crashed, paused}, reason.Paused},
		"crashed, and another cluster answers":    {[]change{crashed, otherCluster}, reason.UUIDChanged},
		"running, and only just out":              {[]change{absentFor(time.Second)}, reason.Drained},
		"running, and long out":                   {[]change{absentFor(time.Hour)}, fixture.Goes},
		"never joined, and a replica is missing":  {[]change{crashed, neverJoined, yellow}, fixture.Goes},
		"never joined, and a shard is lost":       {[]change{crashed, neverJoined, shardLost}, reason.Drained},
		"never ran":                               {[]change{crashed, neverJoined, neverRan, yellow}, fixture.Goes},
		"never seen to run, and a shard is lost":  {[]change{crashed, neverJoined, neverRan, shardLost}, reason.Drained},
		"no PVC, and a shard is lost":             {[]change{crashed, neverRan, noPVC, shardLost}, fixture.Goes},
	} {
		t.Run(name, func(t *testing.T) {
			s := shrinkingToThree(t)
			for _, change := range test.changes {
				change(s)
			}
			assert.Equal(t, test.want, fixture.Outcome(fixture.Decide(t, s), 3))
		})
	}
}

func TestANodeThatNobodySawEmptyKeepsItsPVC(t *testing.T) {
	s := shrinkingToThree(t)
	assert.True(t, fixture.Decide(t, s).Nodes()[3].ProvenEmpty())

	fixture.Crash(s, 3)
	c := fixture.Decide(t, s)
	assert.Equal(t, fixture.Goes, fixture.Outcome(c, 3))
	assert.False(t, c.Nodes()[3].ProvenEmpty())
}

type change = func(*input.Observation)

// shrinkingToThree has a fourth node that has been drained, and has no vote.
func shrinkingToThree(t *testing.T) *input.Observation {
	s := fixture.WithPVCs(fixture.ThreeNodes(t, fixture.Count(4)))
	s.Cluster.Spec.NodeSets[0].Count = 3
	s.Claims[3].Annotations = map[string]string{
		"shardwarden.dev/cluster-uuid": "uuid", "shardwarden.dev/highest-version": "2.11.0",
	}
	s.Engine.Shards[3].Copies[0].NodeID = "logs-nodes-0"
	s.Engine.Transient = map[string]string{engine.DrainSetting: "logs-nodes-3"}
	s.Engine.Voters = fixture.Names(0, 1, 2)
	fixture.ExcludeFromVoting(s, 3)
	return s
}
