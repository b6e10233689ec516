package rollout

import (
	"cmp"
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// templateGates hold a StatefulSet on its current template. Any pod can be evicted at any time and comes back from
// that template, so it may only change once every pod of the set could safely do so. Pod 0 stands for the set.
var templateGates = slices.Concat(safeguards, []gate{
	overridable(reason.MaintenanceWindow, pacing.TemplateInWindow),
	overridable(reason.SnapshotTaken, backup.SnapshotTaken),
	overridable(reason.FirstElection, quorum.FirstElectionHeld),
	overridable(reason.MastersLast, mastersLast),
	overridable(reason.VotesHandedOver, quorum.SetRetired),
	firm(reason.OneMasterAtATime, quorum.PromotedOnceJoined),
})

// chooseRevisions decides which template each StatefulSet holds.
func (d *decider) chooseRevisions() {
	for _, set := range d.c.Sets() {
		current, next := set.Current(), cmp.Or(set.Target(), set.Current())
		// The gates see the cluster as it would be with the change.
		d.decided.SetRevision(set, next, nil)
		if !current.Exists() || current.ID() == next.ID() || set.Replicas() == 0 {
			continue
		}
		hold := d.pass(templateGates, set.Nodes()[0])
		if hold == nil {
			if pacing.MustCatchUp(d.c, set) {
				d.decided.CatchUp(set)
			}
			continue
		}
		next = current
		// A broken master holds up the other nodes, which hold up its set. So an edit that fixes it has to reach it
		// first, without the version and the roles.
		mayReach := hold.Reason != reason.MaintenanceWindow && d.pass(safeguards, set.Nodes()[0]) == nil
		if mayReach && set.Nodes().Any((*node).NotInCluster) {
			next = cmp.Or(set.RenderAs(current.Version(), current.Image(), current.Roles()), current)
		}
		d.decided.SetRevision(set, next, hold)
	}
}

// mastersLast keeps masters on the old version until every other node runs the new one, since an
// older node may be unable to join a newer master. It rests on what the nodes say, never on a record.
func mastersLast(c *cluster, n *node) verdict {
	held, target := n.Set().Current().Version(), c.Release().Version()
	upgradesMasters := n.Set().Current().Roles().Master() && n.Set().WantsMasters() && held.Before(target)
	started := func(other *node) bool {
		return !other.Volume().HighestVersion.Before(held) || other.EverRan() && !other.Version().Before(held)
	}
	if !c.MayHoldData() || !upgradesMasters || !c.Nodes().Any(started) {
		return decision.Open()
	}
	// A master whose volume has already run a newer version cannot start on this one, and the others may need it to join.
	stranded := func(other *node) bool {
		return (other.NotInCluster() || c.Masterless() > 0) && held.Before(other.Volume().HighestVersion)
	}
	if c.Engine() == nil && (n.Set().Nodes().Any(stranded) || neverPulled(n.Set())) {
		return decision.Open()
	}
	behind := c.Nodes().First(func(other *node) bool {
		switch set := other.Set(); {
		// The spec's roles count, not the pod's, or a set that is changing role would wait for itself.
		case set.WantsMasters() || set.Spec() == nil && other.Roles().Master() || !other.InStatefulSet():
			return false
		case set.Spec() == nil:
			// This node is never upgraded, so it has to be gone first.
			return set.Current().Exists() && !held.Before(set.Current().Version())
		}
		return other.InSpec() && !other.WrittenOff() && (!other.Live() || other.Member().Version.Before(target))
	})
	if behind == nil {
		return decision.Open()
	}
	return decision.Queue("masters are upgraded last, and %s is not yet running %s", behind.Name(), target)
}

// neverPulled reports whether a node set is held on a version that none of its nodes has run, and that one cannot pull.
func neverPulled(set *decision.NodeSet) bool {
	held := set.Current().Version()
	ranIt := func(n *node) bool {
		return !n.Volume().HighestVersion.Before(held) || podstate.Running(n.Pod()) && !n.Version().Before(held)
	}
	cannotPull := func(n *node) bool {
		trouble := podstate.TroubleOf(n.Pod())
		return trouble != nil && trouble.Reason == podstate.ImagePull
	}
	return !set.Nodes().Any(ranIt) && set.Nodes().Any(cannotPull)
}

// notHeld spares a node a restart from which it would come back as it is, unless that is all that it needs.
func notHeld(c *cluster, n *node) verdict {
	if n.Set().Hold() == nil || pacing.Pressing(c, n) {
		return decision.Open()
	}
	return decision.On(n.Set().Hold())
}

func templateInForce(_ *cluster, n *node) verdict {
	if n.Set().TemplateInForce() {
		return decision.Open()
	}
	return decision.Wait("the StatefulSet of node set %s is taking its new template", n.Set().Name())
}
