package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func claimTemplate(e *edit) {
	for _, set := range e.sets {
		name, path := names.ClaimTemplate(set.NodeSet), set.path.Child("storage", "claimTemplateName")
		if strings.HasPrefix(name, names.VolumePrefix) {
			e.refuse(path, "volumes named %s* belong to the operator; choose another name", names.VolumePrefix)
		} else if earlier := e.earlierClaimTemplate(set); earlier != "" && earlier != name && !set.Storage.Ephemeral {
			e.refuse(path, "these nodes have their data in PVCs named %s-*, and would start on other, empty ones; "+
				"set it to %[1]s, or %s", earlier, viaNewSet)
		}
	}
}

// earlierClaimTemplate goes by the spec in force or, for a set that it lacks, by what the set inherits. It is empty
// for a set with no past.
func (e *edit) earlierClaimTemplate(set *nodeSet) string {
	// A first spec that the controller has refused, perhaps for this very field, has made nothing.
	if set.before != nil && !set.before.Storage.Ephemeral && !e.neverTakenUp() {
		return names.ClaimTemplate(set.before)
	}
	if pod := e.leavingPod(set); pod != nil && !hasEphemeralData(pod) {
		return names.ClaimTemplateOf(pod)
	}
	pvcs := e.lastingPVCs()
	if i := slices.IndexFunc(pvcs, func(pvc *corev1.PersistentVolumeClaim) bool {
		return pvc.Labels[names.NodeSetLabel] == set.Name
	}); i >= 0 {
		return names.ClaimTemplateOf(pvcs[i])
	}
	return ""
}
