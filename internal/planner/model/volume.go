package model

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// offlineResizeGrace outlasts the kubelet's sync period, within which a driver that can grow a
// mounted file system has done so.
const offlineResizeGrace = 3 * time.Minute

// PVC is nil if there is none.
func (n *Node) PVC() *corev1.PersistentVolumeClaim { return n.pvc }

// Volume is the record on the PVC, as it is stored.
func (n *Node) Volume() record.PVC { return n.volume }

// HighestVersion is the newest that has run on the volume, going by the record and by the pod.
func (n *Node) HighestVersion() engine.Version {
	switch {
	case n.pvc == nil || n.pvc.DeletionTimestamp != nil:
	case n.member != nil && n.member.Version.Known():
		// A node cannot open newer data, so this is exact, even if the image is older than declared.
		return n.member.Version
	case podstate.HasRun(n.pod):
		return engine.Newest(n.volume.HighestVersion, n.Version())
	}
	return n.volume.HighestVersion
}

// Ephemeral reports whether the node's data goes with its pod.
func (n *Node) Ephemeral() bool { return n.set.Ephemeral() || n.VolumeGoesWithPod() }

// StateGoesWithPod reports whether the node would lose shards or the cluster state with its pod.
func (n *Node) StateGoesWithPod() bool { return n.Ephemeral() && (n.roles.Data() || n.roles.Master()) }

// VolumeGoesWithPod means that the PVC or its volume has been deleted, and that only the pod's mount keeps the data.
func (n *Node) VolumeGoesWithPod() bool {
	deleted := n.pvcVanished || n.pvc != nil && n.pvc.DeletionTimestamp != nil || n.PVCLost()
	return deleted && n.pod != nil && (n.pod.Spec.NodeName != "" || podstate.HasRun(n.pod))
}

// PVCLost means that the PVC's PersistentVolume is gone.
func (n *Node) PVCLost() bool { return n.pvc != nil && n.pvc.Status.Phase == corev1.ClaimLost }

// PVCVanished means that the API server has said that the PVC which the pod mounts does not exist.
func (n *Node) PVCVanished() bool { return n.pvcVanished }

// Undersized reports whether the volume of a node that stays is smaller than the spec says.
func (n *Node) Undersized() bool {
	return n.InSpec() && n.pvc != nil && !n.set.spec.Storage.Ephemeral && n.pvc.Status.Phase == corev1.ClaimBound &&
		n.pvc.Status.Capacity.Storage().Cmp(n.set.spec.Storage.ClaimSize()) < 0
}

// NeedsRemount reports whether the driver grows the file system only when a new pod mounts it.
func (n *Node) NeedsRemount() bool {
	if n.pod == nil || n.pvc == nil {
		return false
	}
	for _, condition := range n.pvc.Status.Conditions {
		pending := condition.Type == corev1.PersistentVolumeClaimFileSystemResizePending &&
			condition.Status == corev1.ConditionTrue
		since := condition.LastTransitionTime
		if pending && n.pod.CreationTimestamp.Before(&since) && n.model.Since(since.Time) > offlineResizeGrace {
			return n.Undersized()
		}
	}
	return false
}

// ResizeError is the storage driver's word on a growth that has failed, or nil. The PVC has to exist.
func (n *Node) ResizeError() *corev1.PersistentVolumeClaimCondition {
	for i, condition := range n.pvc.Status.Conditions {
		if condition.Type == corev1.PersistentVolumeClaimControllerResizeError ||
			condition.Type == corev1.PersistentVolumeClaimNodeResizeError {
			return &n.pvc.Status.Conditions[i]
		}
	}
	return nil
}
