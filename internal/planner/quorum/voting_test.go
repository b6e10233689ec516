package quorum_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func TestVotingExclusionsFollowTheDecisions(t *testing.T) {
	exclude := func(node string) []step.Action { return []step.Action{step.ExcludeVoter{Node: node}} }
	clearAll := []step.Action{step.ClearVotingExclusions{}}
	full := func(s *input.Observation) { fixture.ExcludeFromVoting(s, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19) }
	otherCluster := func(s *input.Observation) { s.Engine.ClusterUUID = "other" }
	paused := func(s *input.Observation) { s.Cluster.Spec.Paused = true }
	earlierPod := func(s *input.Observation) { s.Engine.ExcludedIDs = []string{"an earlier ID"} }

	for name, test := range map[string]struct {
		scenario
		want []step.Action
	}{
		"at rest":                         {of(3), nil},
		"a restart that keeps the quorum": {of(3, restarting(2)), nil},
		"a restart of the only voter":     {of(2, voters(0), restarting(0)), exclude("logs-nodes-0")},
		"a removal":                       {of(4, shrinkingTo(3)), exclude("logs-nodes-3")},
		"two removals, one at a time":     {of(5, shrinkingTo(3)), exclude("logs-nodes-4")},
		"excluded, and still votes":       {of(4, shrinkingTo(3), excluded(3)), nil},
		"excluded, and goes now":          {of(4, shrinkingTo(3), excluded(3), voters(0, 1, 2)), nil},
		"excluded, and stopping":          {of(3, excluded(2), voters(0), terminating(2)), nil},
		"the node has gone":               {of(3, excluded(3)), clearAll},
		"the removal was reverted":        {of(4, excluded(3), voters(0, 1, 2)), clearAll},
		"the removal is paused":           {of(4, shrinkingTo(3), excluded(3), paused), clearAll},
		"only its name is excluded":       {of(4, shrinkingTo(3), excluded(3), earlierPod), clearAll},
		"the list is full":                {of(4, shrinkingTo(3), full), clearAll},
		"the list is another cluster's":   {of(3, excluded(3), otherCluster), nil},
	} {
		var sent []step.Action
		for _, planned := range quorum.Plan(test.decide(t)).Steps() {
			for _, action := range planned.Actions {
				switch action.(type) {
				case step.ExcludeVoter, step.ClearVotingExclusions:
					sent = append(sent, action)
				}
			}
		}
		assert.Equal(t, test.want, sent, name)
	}
}
