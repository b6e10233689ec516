package diagnose

import (
	"fmt"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// LostVolume says what has been deleted under a node that is not on its way out, and how to save it. It is empty
// if nothing has.
func LostVolume(n *decision.Node) string {
	if n.Departing() || !n.InSpec() || n.ReplacementRequested() || !n.PVCLost() && !n.VolumeGoesWithPod() {
		return ""
	}
	pvc := PVCName(n)
	const letGo = "; to let it go, see that another node can take over and restart the cluster, which drains the " +
		"node first. Do not delete the pod"
	switch {
	case n.PVCLost() && !podstate.Running(n.Pod()):
		return fmt.Sprintf("PVC %s has lost its volume %s; make that PersistentVolume again, or delete the PVC and "+
			"pod %s to start the node empty", pvc, n.PVC().Spec.VolumeName, n.Name())
	case !podstate.HasRun(n.Pod()):
		return fmt.Sprintf("PVC %s has been deleted, so pod %s cannot start; to save its data, give its "+
			"PersistentVolume the reclaim policy Retain and bind a new PVC of that name to it; then, or to start the "+
			"node empty, delete the pod", pvc, n.Name())
	case n.PVCLost():
		return fmt.Sprintf("PVC %s has lost its volume %s, whose data goes when pod %s stops; to save it, make that "+
			"PersistentVolume again%s", pvc, n.PVC().Spec.VolumeName, n.Name(), letGo)
	case n.PVCVanished():
		return fmt.Sprintf("PVC %s has been deleted, and its data goes when pod %s stops; to save it, give its "+
			"PersistentVolume the reclaim policy Retain and bind a new PVC of that name to it%s", pvc, n.Name(), letGo)
	}
	return fmt.Sprintf("PVC %s is being deleted, and its data goes when pod %s stops; to save it, run kubectl patch pv "+
		`%s -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}' and bind a new PVC of that name to it%s`,
		pvc, n.Name(), n.PVC().Spec.VolumeName, letGo)
}

// ResizeWait says how the growth of an undersized volume stands.
func ResizeWait(c *decision.Cluster, ask *input.Questions, n *decision.Node) *step.Wait {
	pvc, size := n.PVC(), n.Set().Spec().Storage.ClaimSize()
	wayOut := "set the size back"
	if bounds := n.Set().Bounds(); bounds != nil && size.Cmp(bounds.Storage.ClaimSize()) > 0 {
		wayOut = "lower autoscaling.maxSize"
	}
	// We never lower a request, so the driver may still be asked for more than the spec now says.
	if requested := pvc.Spec.Resources.Requests.Storage(); requested.Cmp(size) > 0 {
		wayOut = fmt.Sprintf("lower the PVC's own request to %s (from Kubernetes 1.32), %s", &size, wayOut)
		size = *requested
	}
	if failure := n.ResizeError(); failure != nil {
		return step.Stalled(reason.VolumeGrowing,
			"the storage driver cannot grow PVC %s to %s: %.300s; %s, or move to a new node set",
			pvc.Name, &size, failure.Message, wayOut)
	}
	return step.Waiting(reason.VolumeGrowing, "PVC %s is growing from %s to %s%s",
		pvc.Name, pvc.Status.Capacity.Storage(), &size, warningIf(c, ask, true, pvc))
}

// PVCName is for a node that has a PVC or a pod.
func PVCName(n *decision.Node) string {
	if n.PVC() != nil {
		return n.PVC().Name
	}
	return names.PVCOf(n.Pod())
}
