package model

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// GenerationAnnotation holds the generation that our last write gave a StatefulSet. Any other means a manual
// edit, which comparing templates could not tell from a default or an injection.
const GenerationAnnotation = names.Prefix + "generation"

// StampedGeneration reads GenerationAnnotation.
func StampedGeneration(live *appsv1.StatefulSet) int64 {
	generation, _ := strconv.ParseInt(live.Annotations[GenerationAnnotation], 10, 64)
	return generation
}

// Holds reports whether the StatefulSet has a revision's template, untouched.
func (s *NodeSet) Holds(revision podtemplate.Revision) bool {
	live := s.statefulSet
	if live == nil || !revision.Exists() || StampedGeneration(live) != live.Generation {
		return false
	}
	for key, value := range revision.Stamp() {
		if live.Annotations[key] != value {
			return false
		}
	}
	return true
}

// Partition is nil under the update strategy OnDelete, which is the usual one. Otherwise the pods below it come back
// from the StatefulSet's currentRevision, and Kubernetes itself restarts any other that is outdated.
func (s *NodeSet) Partition() *int32 {
	if s.statefulSet == nil || s.statefulSet.Spec.UpdateStrategy.RollingUpdate == nil {
		return nil
	}
	return s.statefulSet.Spec.UpdateStrategy.RollingUpdate.Partition
}

// BelowPartition reports whether a new pod for the node would be made from an earlier template than the StatefulSet's.
func (n *Node) BelowPartition() bool { return n.ordinal < int(ptr.Deref(n.set.Partition(), 0)) }
