package validate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// pvcsChange reports whether the edit may make a set's first PVCs, or grow those that it has.
func (e *edit) pvcsChange(set *nodeSet) bool {
	if set.Storage.Ephemeral || set.Count == 0 {
		return false
	}
	if set.before == nil || set.before.Count == 0 {
		return true
	}
	size := set.Storage.ClaimSize()
	return size.Cmp(set.before.Storage.ClaimSize()) > 0
}

// storageClass finds a class by name or, for nil, the default one.
func (e *edit) storageClass(name *string) *storagev1.StorageClass {
	i := slices.IndexFunc(e.facts.StorageClasses, func(class storagev1.StorageClass) bool {
		if name == nil {
			return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
		}
		return class.Name == *name
	})
	if i < 0 {
		return nil
	}
	return &e.facts.StorageClasses[i]
}

// storageClassExists only warns, since the same apply or sync may be about to create the class.
func storageClassExists(e *edit) {
	for _, set := range e.sets {
		name := set.Storage.StorageClassName
		switch {
		case e.facts.StorageClasses == nil || !e.pvcsChange(set) || e.storageClass(name) != nil:
		case name == nil:
			e.warn(set.path.Child("storage"),
				"there is no default storage class, so new PVCs stay Pending; set storageClassName")
		case *name != "":
			e.warn(set.path.Child("storage", "storageClassName"),
				"storage class %q does not exist, so PVCs wait until it is created", *name)
		}
	}
}

func volumesCanGrow(e *edit) {
	for _, set := range e.sets {
		if e.facts.StorageClasses == nil || !e.pvcsChange(set) {
			continue
		}
		size := set.Storage.ClaimSize()
		for _, name := range e.growingClasses(set) {
			class := e.storageClass(name)
			forbidsExpansion := class != nil && !ptr.Deref(class.AllowVolumeExpansion, false)
			// Kubernetes also refuses to grow a volume whose class has gone, or is only a name, as for static volumes.
			noClass := name != nil && (*name == "" || class == nil && e.hasVolumeOf(set, *name))
			if forbidsExpansion || noClass {
				e.refuse(set.path.Child("storage", "size"),
					"the volumes cannot grow to %s, because their storage class (%q) does not allow expansion; "+
						"add a node set with larger volumes and remove this one, and the data moves over",
					&size, ptr.Deref(name, "the default")).
					about(set.Name).weighing(size.AsApproximateFloat64())
				break
			}
		}
	}
}

func (e *edit) hasVolumeOf(set *nodeSet, class string) bool {
	return slices.ContainsFunc(e.facts.Objects.Claims, func(pvc corev1.PersistentVolumeClaim) bool {
		return pvc.Labels[names.NodeSetLabel] == set.Name && pvc.Status.Phase == corev1.ClaimBound &&
			ptr.Deref(pvc.Spec.StorageClassName, "") == class
	})
}

// growingClasses goes by the bound PVCs: the default class may have changed since they were made.
func (e *edit) growingClasses(set *nodeSet) []*string {
	var classes []*string
	hasPVCs := false
	for i := range e.facts.Objects.Claims {
		pvc := &e.facts.Objects.Claims[i]
		if pvc.Labels[names.NodeSetLabel] != set.Name || !asksFor(e.spec, pvc) {
			continue
		}
		hasPVCs = true
		size := set.Storage.ClaimSize()
		smaller := pvc.Spec.Resources.Requests.Storage().Cmp(size) < 0 && pvc.Status.Capacity.Storage().Cmp(size) < 0
		if smaller && pvc.Status.Phase != corev1.ClaimLost {
			classes = append(classes, cmp.Or(pvc.Spec.StorageClassName, new("")))
		}
	}
	if !hasPVCs && set.before != nil && set.before.Count > 0 {
		return []*string{set.Storage.StorageClassName}
	}
	return classes
}
