package resources

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

func ensurePVCs(c *cluster, restore record.Restore) *step.Output {
	out := step.NewOutput(decision.ForPVCs)
	for _, n := range c.Nodes() {
		switch pvc := n.PVC(); {
		case pvc == nil || pvc.DeletionTimestamp != nil || n.PVCAction() == decision.DiscardPVC:
		case n.PVCAction() == decision.DeletePVC:
			out.Announce(step.Disruptive(step.Delete{Object: pvc}),
				"ClaimDeleted", "Deleted PVC %s, which was drained", pvc.Name)
			out.Block(step.Waiting(reason.CleaningUp, "PVC %s is being deleted", pvc.Name))
		case n.PVCAction() == decision.ReplacePVC:
			actions := []step.Action{step.Delete{Object: pvc}}
			if n.Pod() != nil && !n.Departing() {
				actions = append(actions, step.Delete{Object: n.Pod()})
			}
			out.Announce(step.Disruptive(actions...), "ClaimReplaced", "Replacing PVC %s, which never got a volume", pvc.Name)
		default:
			updatePVC(c, out, n, restore)
		}
	}
	return out
}

// updatePVC makes one write at most: of the metadata if that has changed, or else of the size.
func updatePVC(c *cluster, out *step.Output, n *node, restore record.Restore) {
	pvc, volume := n.PVC(), nextVolumeRecord(c, n)
	// Only the metadata changes, and most passes change nothing, so the rest is shared.
	recorded := new(*pvc)
	recorded.ObjectMeta = *pvc.ObjectMeta.DeepCopy()
	volume.WriteTo(recorded)
	if podstate.HasRun(n.Pod()) {
		record.MarkRoles(recorded, n.Roles())
	}
	decoratePVC(c, n, recorded)
	restore.WriteTo(recorded)

	switch patch := (step.Patch{From: pvc, To: recorded}); {
	case maps.Equal(recorded.Annotations, pvc.Annotations) && maps.Equal(recorded.Labels, pvc.Labels) &&
		len(recorded.OwnerReferences) == len(pvc.OwnerReferences):
		growPVC(out, n)
	case n.Volume().Drained && !volume.Drained:
		// Until the mark is gone, nothing may let shards back onto the node.
		out.Add(step.Required(patch))
	default:
		out.Add(step.Upkeep(patch))
	}
}

// nextVolumeRecord writes down what has run on a volume, and what has become of its node.
func nextVolumeRecord(c *cluster, n *node) record.PVC {
	volume := n.Volume()
	volume.HighestVersion = n.HighestVersion()
	if volume.HighestVersion.Known() && volume.Engine == "" {
		volume.Engine = c.Spec().Engine
	}
	if n.Member() != nil && c.OurEngineAnswers() {
		volume.ClusterUUID = c.UUID()
	}
	volume = withOldIndices(c, quorum.NoteOn(c, n, volume))

	switch {
	case n.Removed():
		volume.Drained, volume.Removed = n.ProvenEmpty(), true
	case !n.Stopping() && (n.InStatefulSet() || n.InNextReplicas()):
		// The marks hold only for a node that is going; one that stays may be given shards again.
		volume.Drained, volume.Removed = false, false
	}
	volume.Drained = volume.Drained && len(n.Shards()) == 0
	return volume
}

func withOldIndices(c *cluster, volume record.PVC) record.PVC {
	facts := c.Facts()
	if facts == nil || c.Engine() == nil || volume.ClusterUUID != c.Engine().ClusterUUID {
		return volume
	}
	lowest := c.Engine().LowestVersion()
	if !volume.IndicesCheckedOn.Known() || c.Release().At(lowest).NewMajor(volume.IndicesCheckedOn) {
		volume.IndicesCheckedOn = lowest
	}
	volume.OldIndex = ""
	if len(facts.OldIndices) > 0 {
		volume.OldIndex = facts.OldIndices[0]
	}
	return volume
}

// decoratePVC gives a copy of a node's PVC the spec's metadata and policy.
func decoratePVC(c *cluster, n *node, pvc *corev1.PersistentVolumeClaim) {
	if spec := n.Set().Spec(); spec != nil {
		SetListedMetadata(&pvc.ObjectMeta, spec.Storage.Labels, spec.Storage.Annotations)
	}
	// The garbage collector does the deleting, so no finalizer can hang.
	if model.DeletesData(c.Spec(), c.Stored()) && !record.Borrowed(pvc) {
		c.Owner().Own(pvc)
		return
	}
	pvc.OwnerReferences = slices.DeleteFunc(pvc.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.UID == c.Stored().UID
	})
}

// growPVC raises a PVC's request, whatever the cluster's health: a full disk is often why it is sick.
func growPVC(out *step.Output, n *node) {
	if !n.Undersized() {
		return
	}
	pvc, size := n.PVC(), n.Set().Spec().Storage.ClaimSize()
	if pvc.Spec.Resources.Requests.Storage().Cmp(size) >= 0 {
		return
	}
	grown := pvc.DeepCopy()
	grown.Spec.Resources.Requests[corev1.ResourceStorage] = size
	growth := step.Upkeep(step.Patch{From: pvc, To: grown})
	if n.AwaitsAutoscaledRequest() {
		// Nobody has an edit to revert, so a quota's refusal must not stop other work.
		growth = step.Optional(reason.VolumeGrowthRefused, growth.Actions...)
	}
	out.Announce(growth, "GrowingVolume", "Growing PVC %s to %s", pvc.Name, &size)
}
