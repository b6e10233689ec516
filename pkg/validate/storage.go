package validate

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func storageSize(e *edit) {
	for _, set := range e.sets {
		if size := set.Storage.Size; size != nil && (!size.IsZero() || !set.Storage.Ephemeral) {
			if problem := byteSlip(*size); problem != "" {
				e.refuse(set.path.Child("storage", "size"), "%s", problem)
			}
		}
	}
}

func (s *nodeSet) staysPersistent() bool {
	return s.before != nil && !s.before.Storage.Ephemeral && !s.Storage.Ephemeral
}

// pvcsInUse lists the PVCs of the nodes that the spec in force gives a set.
func (e *edit) pvcsInUse(set *nodeSet) []*corev1.PersistentVolumeClaim {
	var pvcs []*corev1.PersistentVolumeClaim
	for i := range e.facts.Objects.Claims {
		if pvc := &e.facts.Objects.Claims[i]; pvc.Labels[names.NodeSetLabel] == set.Name && asksFor(e.before, pvc) {
			pvcs = append(pvcs, pvc)
		}
	}
	return pvcs
}

// neverBound reports whether the set's PVCs provably have no volumes, so that a mistyped class or size can be fixed.
func (e *edit) neverBound(set *nodeSet) bool {
	pvcs := e.pvcsInUse(set)
	return len(pvcs) > 0 && !slices.ContainsFunc(pvcs, func(pvc *corev1.PersistentVolumeClaim) bool {
		return pvc.Spec.VolumeName != "" || !pvc.Status.Capacity.Storage().IsZero()
	})
}

func noVolumeShrink(e *edit) {
	for _, set := range e.sets {
		e.checkInheritedSize(set)
		if !set.staysPersistent() || e.neverBound(set) {
			continue
		}
		size, floor := set.Storage.ClaimSize(), set.before.Storage.ClaimSize()
		// A growth that never took effect can be taken back.
		if capacity, known := largestCapacity(e.pvcsInUse(set)); known && capacity.Cmp(floor) < 0 {
			floor = capacity
		}
		if size.Cmp(floor) < 0 {
			e.refuse(set.path.Child("storage", "size"), "volumes cannot shrink from %s to %s; keep the size, or %s",
				&floor, &size, viaNewSet).
				about(set.Name).weighing(-size.AsApproximateFloat64())
		}
	}
}

// checkInheritedSize leaves out autoscaling, under which the volumes outgrow the spec by design.
func (e *edit) checkInheritedSize(set *nodeSet) {
	size := set.Storage.ClaimSize()
	floor, known := smallestRequest(e.inheritedPVCs(set))
	if known && size.Cmp(floor) < 0 && set.Autoscaling == nil {
		e.refuse(set.path.Child("storage", "size"), "this set's PVCs exist, and cannot shrink from %s to %s; "+
			"set the size to %[1]s, or delete them and their data first", &floor, &size).
			about(set.Name).weighing(-size.AsApproximateFloat64())
	}
}

func largestCapacity(pvcs []*corev1.PersistentVolumeClaim) (largest resource.Quantity, known bool) {
	for _, pvc := range pvcs {
		capacity := pvc.Status.Capacity.Storage()
		if capacity.IsZero() { // not bound yet, and about to get what it asks for
			capacity = pvc.Spec.Resources.Requests.Storage()
		}
		if capacity.Cmp(largest) > 0 {
			largest = *capacity
		}
	}
	return largest, !largest.IsZero()
}

func sameStorageClass(e *edit) {
	for _, set := range e.sets {
		e.checkInheritedClass(set)
		class := set.Storage.StorageClassName
		changes := set.staysPersistent() && !ptr.Equal(class, set.before.Storage.StorageClassName)
		if !changes || class != nil && e.neverBound(set) {
			continue
		}
		current, pvcs := set.before.Storage.StorageClassName, e.pvcsInUse(set)
		if len(pvcs) > 0 {
			other := slices.IndexFunc(pvcs, func(pvc *corev1.PersistentVolumeClaim) bool {
				return !ptr.Equal(class, pvc.Spec.StorageClassName)
			})
			if other < 0 {
				continue
			}
			current = pvcs[other].Spec.StorageClassName
		}
		e.refuse(set.path.Child("storage", "storageClassName"), "volumes cannot move from %s to %s; keep the class, or %s",
			describeClass(current), describeClass(class), viaNewSet)
	}
}

func (e *edit) checkInheritedClass(set *nodeSet) {
	class, pvcs := set.Storage.StorageClassName, e.inheritedPVCs(set)
	hasClass := func(pvc *corev1.PersistentVolumeClaim) bool {
		return ptr.Deref(pvc.Spec.StorageClassName, "") == *class
	}
	if class != nil && len(pvcs) > 0 && !slices.ContainsFunc(pvcs, hasClass) {
		e.refuse(set.path.Child("storage", "storageClassName"),
			"this set's PVCs exist, and cannot move from %s to %s; "+
				"keep their class, or delete them and their data first", describeClass(pvcs[0].Spec.StorageClassName),
			describeClass(class))
	}
}

func describeClass(name *string) string {
	if name == nil {
		return "the default class"
	}
	return "class " + strconv.Quote(*name)
}

func sameStorageKind(e *edit) {
	for _, set := range e.sets {
		path := set.path.Child("storage", "ephemeral")
		switch wasEphemeral, known := e.wasEphemeral(set); {
		case !known || wasEphemeral == set.Storage.Ephemeral:
		case set.Storage.Ephemeral:
			e.refuse(path, "these nodes would restart without the volumes that hold their data; keep the volumes, or %s",
				viaNewSet)
		default:
			e.refuse(path, "ephemeral nodes cannot be given volumes in place; keep them ephemeral, or %s", viaNewSet)
		}
	}
}

// wasEphemeral goes by the spec in force or, for a set that it lacks, by what the set inherits.
func (e *edit) wasEphemeral(set *nodeSet) (ephemeral, known bool) {
	if set.before != nil {
		// A first spec that the controller has refused, perhaps for this very field, has made nothing.
		return set.before.Storage.Ephemeral, !e.neverTakenUp()
	}
	if pod := e.leavingPod(set); pod != nil {
		return hasEphemeralData(pod), true
	}
	return false, e.firstInherited(set, func(volume inheritedVolume) bool { return volume.member }) != nil
}
