package plan

import (
	"slices"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// maxVotingExclusions is the engine's default limit on its list.
const maxVotingExclusions = 10

func oneMasterAtATime(p *planner, n *node) *Wait {
	if !n.roles.Master() {
		return nil
	}
	if other := p.first(func(other *node) bool {
		if other == n || !other.roles.Master() {
			return false
		}
		// A broken master that is leaving will never be back, and may be waiting its turn behind this one.
		return other.claimed || other.departing() || other.scheduled() && !other.live() && (other.wanted() || !p.broken(other))
	}); other != nil {
		return waiting("", "masters go one at a time, and %s is not back yet", other.name).queued()
	}
	return nil
}

func (p *planner) votes(n *node) bool {
	return n.member != nil && slices.Contains(p.Engine.Voters, n.member.ID)
}

func (p *planner) barred(n *node) bool { return slices.Contains(p.Engine.VotingExclusions, n.name) }

// quorumWithout judges the quorum as it would be after n has stopped.
func (p *planner) quorumWithout(n *node) bool {
	staying := func(other *node) bool { return other != n && other.live() }
	voters := p.count(func(other *node) bool { return staying(other) && p.votes(other) })
	return 2*voters > len(p.Engine.Voters) && p.successor(n) != nil
}

// successor is a master that could be elected in n's place.
func (p *planner) successor(n *node) *node {
	return p.first(func(other *node) bool { return other != n && other.live() && other.roles.Electable() && !other.voteOut })
}

// quorumSurvives lets a master restart if the others keep a quorum, moving the vote to them first
// where that is what it takes. A lone master can only restart with planned downtime.
func quorumSurvives(p *planner, n *node) *Wait {
	switch {
	case !n.roles.Master():
		return nil
	case n.set.next.Roles().Master() && p.quorumWithout(n) && !p.barred(n):
		return nil
	case p.successor(n) != nil || !n.set.next.Roles().Master():
		return votedOut(p, n)
	case n.set.ephemeral():
		return waiting("", "%s is the only master and has ephemeral storage, so restarting it would lose the cluster; add masters first", n.name).stalled()
	}
	return nil
}

// votedOut takes a master's vote away, and opens once the cluster has stopped counting on it.
func votedOut(p *planner, n *node) *Wait {
	if !n.roles.Master() {
		return nil
	}
	if p.successor(n) == nil {
		return waiting("", "no other master could take over from %s; raise spec.changeBudget.maxSurge, so that a new one can join first", n.name).stalled()
	}
	wanted := p.count(func(other *node) bool { return other.wanted() && other.set.wantsMasters() })
	if p.count(func(other *node) bool { return other != n && other.live() && other.roles.Master() }) < wanted-1 {
		return waiting("", "more of the new masters have to join before %s can go", n.name).queued()
	}
	n.voteOut, n.claimed = true, true
	if !p.barred(n) || p.votes(n) || p.elected(n) {
		return waiting("", "%s is handing its vote to the other masters", n.name)
	}
	return nil
}

// votesHandedOver keeps the master role in a set's template until its nodes' votes no longer count,
// or evicting them all at once would take the quorum away for good.
func votesHandedOver(p *planner, n *node) *Wait {
	if !n.set.current.Roles().Master() || n.set.wantsMasters() || !p.formed() {
		return nil
	}
	if wait := engineAnswers(p, n); wait != nil {
		return wait
	}
	if missing := p.first(func(other *node) bool {
		return other.wanted() && other.set.wantsMasters() && (!other.live() || !other.roles.Master())
	}); missing != nil {
		return waiting("", "node set %s keeps the master role until %s has joined as a master", n.set.name, missing.name).queued()
	}
	// Beyond the engine's limit, the rest give up their votes as each is restarted.
	for _, voter := range n.set.nodes[:min(len(n.set.nodes), maxVotingExclusions-1)] {
		if voter.member == nil || !voter.roles.Master() {
			continue
		}
		if voter.voteOut = true; !p.barred(voter) || p.votes(voter) {
			return waiting("", "%s is handing its vote to the other masters", voter.name)
		}
	}
	return nil
}

// keepVoting makes the engine's voting exclusions match the masters that are giving up their votes.
func (p *planner) keepVoting() {
	if p.Engine == nil || p.uuidChanged() != nil || !p.release.Has(engine.Voting) {
		return
	}
	retiring := func(n *node) bool {
		return n.roles.Master() && n.pod != nil && (n.voteOut || n.departing() || n.wanted() && !n.set.wantsMasters())
	}
	exclusions := p.Engine.VotingExclusions
	pending := p.first(func(n *node) bool { return n.voteOut && !p.barred(n) })
	// An exclusion that no longer fits is harmless once its node has gone or changed role.
	undone := p.first(func(n *node) bool { return n.roles.Master() && n.pod != nil && p.barred(n) && !retiring(n) })
	idle := p.first(func(n *node) bool { return retiring(n) && p.barred(n) }) == nil
	full := pending != nil && len(exclusions) >= maxVotingExclusions

	switch {
	case len(exclusions) > 0 && (undone != nil || idle || full):
		// Clearing gives every vote back, which must not happen to a master that is stopping.
		if p.first(func(n *node) bool { return n.roles.Master() && n.departing() && p.barred(n) }) == nil {
			p.add(do(ClearVotingExclusions{}))
		}
		p.block(waiting(reasonCleaningUp, "the voting exclusions are being cleared"))
	case pending != nil:
		p.add(do(ExcludeVoter{pending.name}).disruptive().announced("HandingOverVote", "Taking %s out of the voting configuration", pending.name))
	}
}
