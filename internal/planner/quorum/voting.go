package quorum

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// maxVotingExclusions is the engine's default limit on its list.
const maxVotingExclusions = 10

// voting is the protocol of OpenSearch, and of Elasticsearch from 7. The engine keeps a voting configuration by
// itself, and we only exclude the masters that are to leave it.
type voting struct{ *cluster }

func (v voting) hasVote(n *node) bool {
	return n.Member() != nil && slices.Contains(v.Engine().Voters, n.Member().ID)
}

func (v voting) excluded(n *node) bool {
	state := v.Engine()
	return slices.Contains(state.VotingExclusions, n.Name()) &&
		(n.Member() == nil || slices.Contains(state.ExcludedIDs, n.Member().ID))
}

func (v voting) survivesWithout(n *node) bool {
	votes := v.Nodes().Count(func(other *node) bool { return other != n && other.Live() && v.hasVote(other) })
	return 2*votes > len(v.Engine().Voters) && successor(v.cluster, n) != nil
}

// An ephemeral master comes back as a stranger, so a vote that it kept would be missing for good.
func (v voting) restartInPlace(n *node) (verdict, bool) {
	return decision.Open(), !n.RestartsEmpty() && v.survivesWithout(n) && !v.excluded(n)
}

func (v voting) retire(n *node) verdict {
	needs := decision.Needs{Reservation: true, VotingExclusions: decision.Nodes{n}}
	if !v.excluded(n) || v.hasVote(n) || n.Elected() {
		return stillVotes(n).Needing(needs)
	}
	return decision.Open().Needing(needs)
}

func (v voting) retireAll(set *decision.NodeSet) verdict {
	var needs decision.Needs
	// Beyond the engine's limit, the rest are excluded from voting as each is restarted.
	for _, voter := range set.Nodes()[:min(len(set.Nodes()), maxVotingExclusions-1)] {
		if v.mayReturnAsMaster(voter) {
			return decision.Queue("node set %s keeps the master role until %s is back and excluded from voting",
				set.Name(), voter.Name()).Needing(needs)
		}
		if voter.Member() == nil || !voter.Roles().Master() {
			continue
		}
		needs.VotingExclusions = append(needs.VotingExclusions, voter)
		if !v.excluded(voter) || v.hasVote(voter) {
			return stillVotes(voter).Needing(needs)
		}
	}
	return decision.Open().Needing(needs)
}

// mayReturnAsMaster reports whether a master that is not seen in the cluster could yet get a vote: it is only cut off,
// or its new pod has joined before the cache shows it.
func (v voting) mayReturnAsMaster(n *node) bool {
	if n.Member() != nil || !n.Roles().Master() {
		return false
	}
	joinedUnseen := slices.ContainsFunc(v.Engine().Nodes, func(member engine.Node) bool { return member.Name == n.Name() })
	return joinedUnseen || podstate.Running(n.Pod()) && !n.CrashLooping()
}

func stillVotes(n *node) verdict {
	return decision.Wait("%s is leaving the voting configuration", n.Name())
}

// plan makes the engine's voting configuration exclusions match the masters that are to stop voting.
func (v voting) plan() *step.Output {
	out := step.NewOutput(decision.ForVoting)
	if v.UUIDChanged() != nil {
		return out
	}
	listed := len(v.Engine().VotingExclusions)
	pending := v.Nodes().First(func(n *node) bool {
		// A master that was away while its set was excluded from voting must not get a vote.
		late := losingRole(n) && n.Live() && listed < maxVotingExclusions
		return (n.NeedsVotingExclusion() || late) && !v.excluded(n)
	})
	full := pending != nil && listed >= maxVotingExclusions
	switch {
	case listed > 0 && v.mayClear(full):
		out.Add(step.Confirmed(step.ClearVotingExclusions{}))
	case pending != nil && !full:
		out.Announce(step.Disruptive(step.ExcludeVoter{Node: pending.Name()}),
			"HandingOverVote", "Taking %s out of the voting configuration", pending.Name())
	}
	if listed > 0 {
		out.Block(step.Waiting(reason.CleaningUp, "the voting exclusions are being cleared"))
	}
	return out
}

// mayClear reports whether the list is due to be cleared, and can be. The engine only clears it whole.
func (v voting) mayClear(full bool) bool {
	excluded := v.Nodes().All(func(n *node) bool { return n.Roles().Master() && n.Pod() != nil && v.excluded(n) })
	// With every master excluded, those that can wait to give up the role have to take the votes back.
	heirLeft := v.Nodes().Any(func(n *node) bool { return n.Live() && n.Roles().Electable() && !v.excluded(n) })
	retiring := excluded.Count(func(n *node) bool {
		demoted := n.InSpec() && !n.Set().WantsMasters()
		return n.NeedsVotingExclusion() || n.Departing() || demoted && heirLeft || losingRole(n)
	})
	// An exclusion that no longer fits is harmless once its node has gone or changed role.
	undone, idle := retiring < len(excluded), retiring == 0
	// Clearing gives every vote back, which must not happen to a master that would not return as one.
	unsafe := excluded.Any(func(n *node) bool { return n.Departing() || losingRole(n) && !full })
	return (undone || idle || full) && !unsafe
}
