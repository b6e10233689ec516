package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// A hold keeps a StatefulSet on its current template. Any pod can be evicted at any time and comes
// back from that template, so it may only change once every pod of the set could safely do so.
var holds = []gate{
	{ReasonPaused, notPaused},
	{reasonUUIDChanged, sameCluster},
	{gateMastersLast, mastersLast},
	{gateVotesHandedOver, votesHandedOver},
}

// chooseRevisions decides which template each StatefulSet holds.
func (p *planner) chooseRevisions() {
	for _, set := range p.sets {
		set.next = cmp.Or(set.target, set.current)
		if !set.current.Exists() || set.current.ID() == set.next.ID() || set.replicas == 0 {
			continue
		}
		if set.hold = p.pass(holds, set.nodes[0]); set.hold == nil {
			continue
		}
		set.next = set.current
		if set.hold.Reason == gateMastersLast && slices.ContainsFunc(set.nodes, p.broken) {
			set.next = p.withoutUpgrade(set)
		}
	}
}

// withoutUpgrade is the spec at the set's current version. A broken master holds up the other
// nodes, which hold up its upgrade, so an edit that mends it has to reach it first.
func (p *planner) withoutUpgrade(set *nodeSet) podtemplate.Revision {
	spec := *p.spec
	spec.Version, spec.Image = set.current.Version().String(), set.current.Image()
	revision, err := p.revisionFor(set, &spec)
	if err != nil {
		return set.current
	}
	return revision
}

// mastersLast keeps masters on the old version until every other node runs the new one, since an
// older node may be unable to join a newer master. It rests on what the nodes say, never on a record.
func mastersLast(p *planner, n *node) *Wait {
	held, target := n.set.current.Version(), p.release.Version()
	started := func(other *node) bool {
		return !other.volume.HighestVersion.Before(held) || other.everRan() && !other.version().Before(held)
	}
	if !p.formed() || !n.set.current.Roles().Master() || !held.Before(target) || p.first(started) == nil {
		return nil
	}
	behind := p.first(func(other *node) bool {
		switch {
		case other.roles.Master() || !other.scheduled():
			return false
		case other.set.spec == nil:
			// This node is never upgraded, so it has to be gone first.
			return other.set.current.Exists() && !held.Before(other.set.current.Version())
		}
		return other.wanted() && (!other.live() || other.member.Version.Before(target))
	})
	if behind == nil {
		return nil
	}
	return waiting("", "masters are upgraded last, and %s is not yet running %s", behind.name, target).queued()
}

// storeRevision returns the actions that make a revision's ConfigMap exist.
func (p *planner) storeRevision(revision podtemplate.Revision) []Action {
	desired := revision.ConfigMap()
	live := p.ConfigMap(desired.Name)
	return ensure(p, live, desired.Name, func(configMap *corev1.ConfigMap) {
		if live == nil {
			*configMap = *desired
		}
	})
}

// collectRevisions deletes the revisions that no pod uses or could be given.
func (p *planner) collectRevisions() {
	for _, set := range p.sets {
		if !p.templateInForce(set) || set.nextReplicas != set.replicas {
			continue
		}
		// A pod that is missing may be in the making, from the template before this one.
		if slices.ContainsFunc(set.nodes, func(n *node) bool { return n.scheduled() && n.pod == nil }) {
			continue
		}
		for _, id := range slices.Sorted(maps.Keys(set.stored)) {
			used := func(n *node) bool { return n.pod != nil && n.revisionID() == id }
			if id != set.next.ID() && !slices.ContainsFunc(set.nodes, used) {
				p.add(do(p.deleteRevision(set, id)))
			}
		}
	}
}

func (p *planner) deleteRevision(set *nodeSet, id string) Action {
	return Delete{Object: p.ConfigMap(names.RevisionConfigMap(p.Cluster.Name, set.name, id))}
}
