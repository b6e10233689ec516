package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/irreversible"
)

// irreversibleEffects warns of what a field that was left out can cause. An upgrade or a larger size is
// asked for in so many words, so only the preview lists those.
func irreversibleEffects(e *edit) {
	for _, effect := range irreversible.Of(e.before, e.spec) {
		e.warn(effect.Field, "this edit %s; %s", effect.Does, effect.Remedy)
	}
	// The schema fills in the default before any rule runs, so one that was written looks the same.
	defaultSize := v1.Storage{}.ClaimSize()
	for _, set := range e.sets {
		if set.Storage.Ephemeral || !defaultSize.Equal(set.Storage.ClaimSize()) {
			continue
		}
		if size, known := e.presentSize(set); known && size.Cmp(defaultSize) < 0 {
			e.warn(set.path.Child("storage", "size"),
				"this edit grows the volumes from %s to %s, the default, and they can "+
					"never shrink again; if the size was left out by mistake, put it back at once", &size, &defaultSize)
		}
	}
	if pvc := e.retainedPVCToDelete(); pvc != "" {
		e.warn(specPath.Child("volumeClaimPolicy", "whenScaled"),
			"this edit deletes the drained PVCs that were retained, "+
				"such as %s; set Retain to keep those of later removals", pvc)
	}
}

// presentSize is the size that a set's volumes have before the edit, if it has any.
func (e *edit) presentSize(set *nodeSet) (size resource.Quantity, known bool) {
	if set.before != nil {
		return set.before.Storage.ClaimSize(), set.keepsVolumes() && !e.neverBound(set)
	}
	return smallestRequest(e.inheritedPVCs(set))
}

func (e *edit) retainedPVCToDelete() string {
	retains := func(spec *v1.SearchClusterSpec) bool { return spec.VolumeClaimPolicy.WhenScaled == v1.RetainClaim }
	if e.before == nil || !retains(e.before) || retains(e.spec) {
		return ""
	}
	i := slices.IndexFunc(e.facts.Objects.Claims, func(pvc corev1.PersistentVolumeClaim) bool {
		return record.OfPVC(&pvc).Drained && !record.Borrowed(&pvc) && !asksFor(e.spec, &pvc)
	})
	if i < 0 {
		return ""
	}
	return e.facts.Objects.Claims[i].Name
}
