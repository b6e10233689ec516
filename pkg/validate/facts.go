package validate

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/plan"
)

// Facts is what is known of the running cluster. With the zero value, an edit is validated against the specs alone.
type Facts struct {
	// Objects holds the cluster's pods and PVCs.
	Objects plan.Objects
	// LastGoodSpec is the spec that the controller maintains, if it has one.
	LastGoodSpec *v1.SearchClusterSpec
	// Engine is what the engine says about its data; nil if that is not known.
	Engine *v1.Facts
	// Live is false offline, where nobody expects the running cluster to be checked.
	Live bool
	Found
}

// asksFor reports whether a spec, which may be nil, has a node that uses the PVC.
func asksFor(spec *v1.SearchClusterSpec, pvc *corev1.PersistentVolumeClaim) bool {
	if spec == nil {
		return false
	}
	set := spec.NodeSet(pvc.Labels[names.NodeSetLabel])
	ordinal, ok := names.Ordinal(pvc.Name)
	return set != nil && ok && ordinal < int(set.Count)
}
