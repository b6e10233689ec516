package rollout

import (
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
)

// choosePVCs picks the PVCs to delete. One that somebody else made never is.
func (d *decider) choosePVCs() {
	for _, n := range d.c.Nodes() {
		if !n.OwnsPVC() || n.PVC().DeletionTimestamp != nil || n.PVCAction() != decision.KeepPVC {
			continue
		}
		action, gone := decision.KeepPVC, !n.InSpec() && !n.InStatefulSet() && n.Pod() == nil
		if gone && n.Volume().Drained && d.c.DeletesDrainedPVCs() {
			action = decision.DeletePVC
		} else if misrequested(n) {
			action = decision.ReplacePVC
		}
		if action != decision.KeepPVC && d.pass(safeguards, n) == nil {
			d.decided.SetPVCAction(n, action)
		}
	}
}

// misrequested reports whether a PVC has never had a volume, and asks for a class or a size that the
// spec has since corrected. One that the user has aimed at certain data is theirs.
func misrequested(n *node) bool {
	pvc, set := &n.PVC().Spec, n.Set()
	aimed := pvc.DataSource != nil || pvc.DataSourceRef != nil || pvc.Selector != nil
	if !n.InSpec() || pvc.VolumeName != "" || n.EverRan() || aimed {
		return false
	}
	storage := set.Spec().Storage
	differs := storage.StorageClassName != nil && !ptr.Equal(storage.StorageClassName, pvc.StorageClassName) ||
		pvc.Resources.Requests.Storage().Cmp(storage.ClaimSize()) > 0
	// A PVC that is only slow to bind, or that a policy rewrites, must not be replaced over and over.
	return differs && set.TemplateInForce() && n.PVC().CreationTimestamp.Before(&set.StatefulSet().CreationTimestamp)
}
