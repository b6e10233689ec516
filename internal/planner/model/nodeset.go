package model

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// NodeSet is a node set of the spec, or what is left of one that the spec no longer has.
type NodeSet struct {
	model           *Model
	name            string
	spec            *v1.NodeSet
	statefulSet     *appsv1.StatefulSet
	nodes           list.Of[*Node]
	stored          map[string]podtemplate.Revision
	current, target podtemplate.Revision
	replicas        int
	bounds          *v1.NodeSet
	scale           v1.AutoscalingStatus
}

// Name is the node set's.
func (s *NodeSet) Name() string { return s.name }

// Spec has the count and the size that autoscaling has chosen. It is nil once the set has left the spec.
func (s *NodeSet) Spec() *v1.NodeSet { return s.spec }

// StatefulSet is nil if there is none.
func (s *NodeSet) StatefulSet() *appsv1.StatefulSet { return s.statefulSet }

// Nodes is indexed by ordinal.
func (s *NodeSet) Nodes() list.Of[*Node] { return s.nodes }

// Current is the revision that the StatefulSet holds. It may not exist.
func (s *NodeSet) Current() podtemplate.Revision { return s.current }

// Target is the revision that the spec asks for. It may not exist.
func (s *NodeSet) Target() podtemplate.Revision { return s.target }

// Revision is the stored revision with an ID. It may not exist.
func (s *NodeSet) Revision(id string) podtemplate.Revision { return s.stored[id] }

// RevisionIDs lists, in order, the revisions that exist as ConfigMaps.
func (s *NodeSet) RevisionIDs() []string { return slices.Sorted(maps.Keys(s.stored)) }

// Replicas is what the StatefulSet has or, if it is missing, must have had.
func (s *NodeSet) Replicas() int { return s.replicas }

// Desired is how many nodes the spec asks for.
func (s *NodeSet) Desired() int {
	if s.spec == nil {
		return 0
	}
	return int(s.spec.Count)
}

// Labels select the set's pods.
func (s *NodeSet) Labels() map[string]string {
	return map[string]string{v1.ClusterLabel: s.model.Name(), names.NodeSetLabel: s.name}
}

// Ephemeral reports whether the set's pods lose their data when they are deleted.
func (s *NodeSet) Ephemeral() bool {
	switch {
	case s.statefulSet != nil:
		return len(s.statefulSet.Spec.VolumeClaimTemplates) == 0
	case s.spec != nil:
		return s.spec.Storage.Ephemeral
	}
	return len(s.nodes) > 0 && s.nodes[0].pvc == nil
}

// HasMasterRevision reports whether some pod of the set is a master, or was one until just now.
func (s *NodeSet) HasMasterRevision() bool {
	for _, revision := range s.stored {
		if revision.Roles().Master() {
			return true
		}
	}
	return false
}

// WantsMasters reports whether the spec makes the set master-eligible.
func (s *NodeSet) WantsMasters() bool { return s.target.Exists() && s.target.Roles().Master() }

// Setting is the value that the spec gives one of the set's node settings, or nil.
func (s *NodeSet) Setting(key string) any {
	if s.spec == nil {
		return nil
	}
	settings, _ := engine.MergeSettings(s.model.spec.Config, s.spec.Config) // the rules have read them
	return settings[key]
}

func (s *NodeSet) node(ordinal int) *Node {
	for next := len(s.nodes); next <= ordinal; next++ {
		s.nodes = append(s.nodes, &Node{model: s.model, set: s, name: names.Pod(s.model.Name(), s.name, next), ordinal: next})
	}
	return s.nodes[ordinal]
}

// compareAsCurrent puts last the revision that a missing StatefulSet should be made from. An older version would not
// start, and a master that came back without its role would take its vote with it.
func (s *NodeSet) compareAsCurrent(a, b podtemplate.Revision) int {
	inUse := func(revision podtemplate.Revision) bool {
		return s.nodes.Any(func(n *Node) bool { return n.pod != nil && n.RevisionID() == revision.ID() })
	}
	return cmp.Or(
		a.Version().Compare(b.Version()),
		list.FalseFirst(inUse(a), inUse(b)),
		list.FalseFirst(a.Roles().Master(), b.Roles().Master()),
		cmp.Compare(a.ID(), b.ID()),
	)
}

// findCurrent works out the revision and size that the StatefulSet has. If it is missing, they follow
// from what it left behind: every pod, and every volume that may hold data, gets its place back.
func (s *NodeSet) findCurrent() {
	if s.statefulSet != nil {
		s.current, s.replicas = s.stored[podtemplate.StampedID(s.statefulSet)], int(*s.statefulSet.Spec.Replicas)
		return
	}
	if len(s.stored) > 0 {
		s.current = slices.MaxFunc(slices.Collect(maps.Values(s.stored)), s.compareAsCurrent)
	}
	if s.spec == nil && !s.current.Exists() {
		return
	}
	for _, n := range s.nodes {
		mayHoldData := n.volume.ClusterUUID != "" && !n.volume.Drained && !n.volume.Removed
		if n.pod != nil && !n.Terminating() || mayHoldData {
			s.replicas = n.ordinal + 1
		}
	}
}
