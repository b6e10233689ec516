package validate

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const shortestStabilizationWindow = time.Hour

var autoscalingRules = []rule{
	{"autoscaled-set", autoscaledSet, firm,
		"Autoscaling for nodes without a data role or without volumes, or for a set of no nodes."},
	{"autoscaling-bounds", autoscalingBounds, firm,
		"Autoscaling without an upper bound, or with one below the set's `count` or `storage.size`."},
	{"autoscaling-advice", autoscalingAdvice, advisory,
		"Autoscaling that passes through two masters, removes nodes within an hour, or has volumes that cannot expand; " +
			"a bound below the size that volumes have grown to."},
}

// asItRuns gives a spec, which may be nil, the counts that autoscaling has chosen within its bounds.
// Every rule then validates the nodes that an edit really keeps and removes.
func asItRuns(spec *v1.SearchClusterSpec, status *v1.SearchClusterStatus, facts Facts) *v1.SearchClusterSpec {
	if spec == nil || !slices.ContainsFunc(spec.NodeSets, func(set v1.NodeSet) bool { return set.Autoscaling != nil }) {
		return spec
	}
	scaled := *spec
	scaled.NodeSets = slices.Clone(spec.NodeSets)
	for i := range scaled.NodeSets {
		set := &scaled.NodeSets[i]
		set.Count = set.BoundCount(presentCount(set.Name, status, facts))
	}
	return &scaled
}

// presentCount does not rest on the status alone, which can vanish.
func presentCount(set string, status *v1.SearchClusterStatus, facts Facts) (count int32) {
	for _, decision := range status.Autoscaling {
		if decision.Name == set {
			count = decision.Count
		}
	}
	for i := range facts.Objects.Claims {
		pvc := &facts.Objects.Claims[i]
		volume := record.OfPVC(pvc)
		ordinal, ok := names.Ordinal(pvc.Name)
		ofMember := volume.ClusterUUID != "" && !volume.Drained && !volume.Removed
		if ok && pvc.Labels[names.NodeSetLabel] == set && ofMember {
			count = max(count, int32(ordinal)+1)
		}
	}
	return count
}

func autoscaledSet(e *edit) {
	for _, set := range e.sets {
		switch path := set.path.Child("autoscaling"); {
		case set.Autoscaling == nil:
		case !set.roles.Data():
			e.refuse(path, "follows the data on the disks, and these nodes have no data role; remove it")
		case set.Storage.Ephemeral:
			e.refuse(path,
				"follows how full volumes are, and ephemeral nodes have none; remove it, or use a node set with volumes")
		case e.written(set).Count == 0:
			e.refuse(set.path.Child("count"),
				"a set without nodes has no disk for autoscaling to follow; give it 1 or more, or remove autoscaling")
		}
	}
}

// written is the set with the count that the manifest gives it.
func (e *edit) written(set *nodeSet) *v1.NodeSet { return e.cluster.Spec.NodeSet(set.Name) }

func autoscalingBounds(e *edit) {
	for _, set := range e.sets {
		bounds, path := set.Autoscaling, set.path.Child("autoscaling")
		if bounds == nil {
			continue
		}
		if bounds.MaxCount == 0 && bounds.MaxSize == nil {
			e.refuse(path, "has no upper bound, so nothing could grow; set maxSize, maxCount or both")
		}
		if least := e.written(set).Count; bounds.MaxCount > 0 && bounds.MaxCount < least {
			e.refuse(path.Child("maxCount"),
				"%d is below the set's count, %d, which is the lower bound; raise it, or lower count", bounds.MaxCount, least).
				about(set.Name, "count").weighing(float64(least - bounds.MaxCount))
		}
		switch least := set.Storage.ClaimSize(); {
		case bounds.MaxSize == nil:
		case byteSlip(*bounds.MaxSize) != "":
			e.refuse(path.Child("maxSize"), "%s", byteSlip(*bounds.MaxSize))
		case bounds.MaxSize.Cmp(least) < 0:
			e.refuse(path.Child("maxSize"), "%s is below storage.size, %s, which is the lower bound; raise it, or remove it",
				bounds.MaxSize, &least).
				about(set.Name, "size").weighing(least.AsApproximateFloat64() - bounds.MaxSize.AsApproximateFloat64())
		}
	}
}

// boundsChange reports whether the edit gives a set other bounds, or takes them away.
func (s *nodeSet) boundsChange() bool {
	var before *v1.Autoscaling
	if s.before != nil {
		before = s.before.Autoscaling
	}
	return !equality.Semantic.DeepEqual(before, s.Autoscaling)
}

func autoscalingAdvice(e *edit) {
	for _, set := range e.sets {
		if set.boundsChange() {
			e.adviseOnGrownVolumes(set)
			e.adviseOnBounds(set)
		}
	}
}

func (e *edit) adviseOnGrownVolumes(set *nodeSet) {
	if set.before == nil || set.before.Autoscaling == nil {
		return
	}
	grown, known := largestCapacity(e.pvcsInUse(set))
	if !known {
		return
	}
	if allowed, was := set.BoundSize(grown), set.before.BoundSize(grown); allowed.Cmp(was) < 0 {
		e.warn(set.path.Child("autoscaling"), "the volumes have grown to %s and cannot shrink, and new ones would get %s; "+
			"to keep them alike, set storage.size to %s", &was, &allowed, &was)
	}
}

func (e *edit) adviseOnBounds(set *nodeSet) {
	bounds, path := set.Autoscaling, set.path.Child("autoscaling")
	if bounds == nil {
		return
	}
	adds := bounds.MaxCount > e.written(set).Count
	if adds && set.roles.Master() && nodes(&e.cluster.Spec, engine.Roles.Master) < 3 {
		e.warn(path.Child("maxCount"), "these nodes are masters too, so the cluster may be left with two, "+
			"and stop when either does; start from three, or scale a set without the master role")
	}
	if adds && bounds.CalmPeriod() < shortestStabilizationWindow {
		e.warn(path.Child("scaleDownAfter"), "%s is so short that nodes may come and go with each merge, "+
			"and each removal moves data; give it hours", bounds.CalmPeriod())
	}
	class := e.storageClass(set.Storage.StorageClassName)
	if bounds.MaxSize != nil && class != nil && !ptr.Deref(class.AllowVolumeExpansion, false) {
		e.warn(path.Child("maxSize"), "has no effect, since storage class %q does not allow expansion; "+
			"only nodes can be added, up to maxCount", class.Name)
	}
}
