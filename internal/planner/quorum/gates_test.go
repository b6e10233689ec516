package quorum_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// scenario is a cluster of masters with one vote each, changed in some ways.
type scenario struct {
	masters int32
	changes []change
}

type change = func(*input.Observation)

func of(masters int32, changes ...change) scenario { return scenario{masters, changes} }

func (s scenario) decide(t *testing.T, storage ...func(*v1.NodeSet)) *decision.Cluster {
	observed := fixture.ThreeNodes(t, append(storage, fixture.Count(s.masters))...)
	for _, change := range s.changes {
		change(observed)
	}
	return fixture.Decide(t, observed)
}

func restarting(ordinals ...int) change {
	return func(s *input.Observation) { fixture.NeedRestart(s, ordinals...) }
}

func voters(ordinals ...int) change {
	return func(s *input.Observation) { s.Engine.Voters = fixture.Names(ordinals...) }
}

func excluded(ordinals ...int) change {
	return func(s *input.Observation) { fixture.ExcludeFromVoting(s, ordinals...) }
}

func elected(ordinal int) change {
	return func(s *input.Observation) { s.Engine.MasterID = s.Pods[ordinal].Name }
}

func crashed(ordinal int) change { return func(s *input.Observation) { fixture.Crash(s, ordinal) } }

func terminating(ordinal int) change {
	return func(s *input.Observation) { s.Pods[ordinal].DeletionTimestamp = new(metav1.NewTime(s.Now)) }
}

// shrinkingTo has drained the nodes that are to go.
func shrinkingTo(masters int32) change {
	return func(s *input.Observation) {
		var leaving []string
		for _, pod := range s.Pods[masters:] {
			leaving = append(leaving, pod.Name)
		}
		s.Cluster.Spec.NodeSets[0].Count = masters
		s.Engine.Transient = map[string]string{engine.DrainSetting: strings.Join(leaving, ",")}
	}
}

func TestOneMasterAtATime(t *testing.T) {
	for name, test := range map[string]struct {
		scenario
		held bool
	}{
		"all are there":                  {of(5), false},
		"another has crashed":            {of(5, crashed(2)), true},
		"another is stopping":            {of(5, terminating(2)), true},
		"another restarts in this pass":  {of(5, restarting(2)), true},
		"it is itself the one to go":     {of(5, restarting(1)), false},
		"a crashed one waits to be gone": {of(6, shrinkingTo(5), crashed(5), closedIndex), false},
	} {
		c := test.decide(t)
		assert.Equal(t, test.held, quorum.OneMasterAtATime(c, c.Nodes()[1]).Closed(), name)
	}
}

// closedIndex keeps a crashed node from being removed.
func closedIndex(s *input.Observation) { s.Engine.Unrouted = []string{"archive"} }

// outcome is what a gate says of a master.
type outcome struct{ closed, stalled, excludes bool }

var (
	open          = outcome{}
	excludesFirst = outcome{closed: true, excludes: true}
	openExcluded  = outcome{excludes: true}
	queued        = outcome{closed: true}
	stalled       = outcome{closed: true, stalled: true}
)

func outcomeOf(verdict decision.Verdict) outcome {
	return outcome{verdict.Closed(), verdict.Closed() && verdict.Wait.Stalled, len(verdict.Needs.VotingExclusions) > 0}
}

func TestTheQuorumSurvivesTheRestartOfTheLastMaster(t *testing.T) {
	for name, test := range map[string]struct {
		scenario
		persistent, ephemeral outcome
	}{
		"of three":                       {of(3), open, excludesFirst},
		"of three, excluded":             {of(3, excluded(2), voters(0)), openExcluded, openExcluded},
		"of three, yet to lose its vote": {of(3, excluded(2)), excludesFirst, excludesFirst},
		"of two, with the only vote":     {of(2, voters(1), elected(1)), excludesFirst, excludesFirst},
		"of two, with no vote":           {of(2, voters(0)), open, excludesFirst},
		"of two, and still elected":      {of(2, excluded(1), voters(0), elected(1)), excludesFirst, excludesFirst},
		"of five, with one crashed":      {of(5, crashed(1)), open, queued},
		"of five, with two crashed":      {of(5, crashed(1), crashed(2)), queued, queued},
		"alone":                          {of(1), open, stalled},
	} {
		c := test.decide(t)
		assert.Equal(t, test.persistent, outcomeOf(quorum.SurvivesRestart(c, c.Nodes()[test.masters-1])), name)
		c = test.decide(t, fixture.Ephemeral)
		assert.Equal(t, test.ephemeral, outcomeOf(quorum.SurvivesRestart(c, c.Nodes()[test.masters-1])), "ephemeral, "+name)
	}
}

func TestTheLastMasterIsRetiredBeforeItIsRemoved(t *testing.T) {
	for name, test := range map[string]struct {
		scenario
		want outcome
	}{
		"it votes":                    {of(5, shrinkingTo(4)), excludesFirst},
		"it could get a vote":         {of(5, shrinkingTo(4), voters(0, 1, 2)), excludesFirst},
		"excluded, and still votes":   {of(5, shrinkingTo(4), excluded(4)), excludesFirst},
		"excluded, and still elected": {of(5, shrinkingTo(4), excluded(4), voters(0, 1, 2), elected(4)), excludesFirst},
		"excluded, with no vote":      {of(5, shrinkingTo(4), excluded(4), voters(0, 1, 2)), openExcluded},
		"two that stay have crashed":  {of(5, shrinkingTo(4), crashed(1), crashed(2)), queued},
		"nobody could take over":      {of(2, shrinkingTo(1), elected(1), crashed(0)), stalled},
	} {
		c := test.decide(t)
		assert.Equal(t, test.want, outcomeOf(quorum.Retired(c, c.Nodes()[test.masters-1])), name)
	}
}

func TestASetKeepsTheMasterRoleUntilOtherMastersHaveJoined(t *testing.T) {
	demoted := func(s *input.Observation) {
		s.Cluster.Spec.NodeSets[0].Roles = []string{"data"}
		s.Cluster.Spec.NodeSets = append(s.Cluster.Spec.NodeSets, v1.NodeSet{Name: "successors", Count: 3})
	}
	for name, test := range map[string]struct {
		scenario
		held bool
	}{
		"it keeps the role":          {of(3), false},
		"they have not joined":       {of(3, demoted), true},
		"the engine does not answer": {of(3, demoted, noAnswer), true},
		"there has been no cluster":  {of(3, demoted, neverStarted), false},
	} {
		c := test.decide(t)
		assert.Equal(t, test.held, quorum.SetRetired(c, c.Nodes()[0]).Closed(), name)
	}
}

func noAnswer(s *input.Observation) { s.Engine = nil }

func neverStarted(s *input.Observation) { s.Engine, s.Record.ClusterUUID, s.Pods = nil, "", nil }
