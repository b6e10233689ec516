package resources

import (
	"fmt"

	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// evictionHold says why none of a budget's nodes may be evicted now, if that is so.
func evictionHold(c *cluster, ask *input.Questions, covered decision.Nodes) string {
	if n := covered.First(func(n *node) bool { return evictionEndsVolume(c, n) }); n != nil {
		return fmt.Sprintf("the data of %s would go with it, since PVC %s has been deleted or lost",
			n.Name(), names.PVCOf(n.Pod()))
	}
	if n := covered.First(func(n *node) bool { return pacing.UpgradedByEviction(c, n) }); n != nil {
		return n.Name() + " is held back from the upgrade, and would come back upgraded; finish the upgrade"
	}
	members := covered.All(func(n *node) bool { return n.InSpec() || n.InStatefulSet() })
	masters := members.Count(func(n *node) bool { return n.Roles().Master() })
	data := members.Count(func(n *node) bool { return n.Roles().Data() })
	// For a lone node no moment is better than another, and holding it would only block its host for ever.
	if masters <= 1 && data <= 1 {
		return ""
	}
	if c.Engine() == nil {
		return "the cluster's health is not known"
	}
	// Kubernetes sees only readiness, which says nothing of membership.
	if absent := members.First(func(n *node) bool { return n.InStatefulSet() && !n.Live() }); absent != nil {
		return absent.Name() + " is not in the cluster"
	}
	// Until its deletion, Kubernetes counts such a pod as one to spare.
	surplus := covered.First(func(n *node) bool { return n.Departing() && !n.Terminating() && !n.InSpec() })
	if surplus != nil {
		return surplus.Name() + " is being removed"
	}
	if data <= 1 {
		return ""
	}
	settled := allocation.Settled(c)
	input.AddQuestions(ask, settled.Questions)
	if settled.Closed() {
		return settled.Wait.Message
	}
	return ephemeralHold(members.All((*node).Ephemeral))
}

func ephemeralHold(ephemeral decision.Nodes) string {
	for _, n := range ephemeral {
		if sole := n.SoleCopies(); len(sole) > 0 {
			return n.Name() + " has the only copy of shard " + sole[0].String() +
				" on ephemeral storage; give the index a replica"
		}
	}
	for _, n := range ephemeral {
		if closed := n.ClosedIndex(); closed != nil {
			return closed.Message
		}
	}
	if unready := ephemeral.All(servesUnready); len(unready) > 1 {
		return unready[0].Name() +
			" and others hold shards on ephemeral storage in pods that are not ready; see which container is not"
	}
	return ""
}

// evictionEndsVolume holds even a lone node, whose deleted volume an eviction would finish off for good.
func evictionEndsVolume(c *cluster, n *node) bool {
	if !n.VolumeGoesWithPod() || n.Departing() {
		return false
	}
	return mayHoldOnlyCopy(c, n) || n.Roles().Master() && (c.Engine() == nil || !quorum.SurvivesWithout(c, n))
}

// mayHoldOnlyCopy is about ephemeral storage, which outlasts a restart of the container but not an eviction.
func mayHoldOnlyCopy(c *cluster, n *node) bool {
	return n.Ephemeral() && n.Roles().Data() && n.EverRan() &&
		(c.Engine() == nil || c.Shards().LostData() != nil || len(n.SoleCopies()) > 0 || n.ClosedIndex() != nil)
}

// servesUnready is an ephemeral data node in a pod that Kubernetes takes for down, for a sidecar's sake perhaps.
// Two of them could hold all copies of a shard, and be evicted at once.
func servesUnready(n *node) bool {
	return n.Ephemeral() && n.Roles().Data() && n.Live() && !podstate.Ready(n.Pod())
}
