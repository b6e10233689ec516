package model

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
)

// readRequests takes up what the annotations on a node's pod and PVC ask for. A request goes with its object, so
// nothing has to note that it was met.
func (n *Node) readRequests() {
	if !n.InSpec() {
		return
	}
	if value := n.ReplaceAnnotation(); value == annotations.Replace || value == annotations.ReplaceLosingData {
		n.replaceRequest = value
	}
	n.restartRequested = n.pod != nil &&
		(n.pod.Annotations[v1.RestartAnnotation] != "" || n.replaceRequest != "" && n.set.Ephemeral())
}

// ReplaceAnnotation is the value on the node's PVC or pod, which may be one that means nothing.
func (n *Node) ReplaceAnnotation() (value string) {
	if n.pvc != nil {
		value = n.pvc.Annotations[v1.ReplaceAnnotation]
	}
	if value == "" && n.pod != nil {
		value = n.pod.Annotations[v1.ReplaceAnnotation]
	}
	return value
}

// RestartRequested reports whether the user has asked for a new pod for this node.
func (n *Node) RestartRequested() bool { return n.restartRequested }

// OwnsPVC is false without a PVC, and for one that somebody else made.
func (n *Node) OwnsPVC() bool { return n.pvc != nil && !record.Borrowed(n.pvc) }

// ReplacementRequested reports whether the user has asked for a new volume for this node.
func (n *Node) ReplacementRequested() bool { return n.replaceRequest != "" && n.OwnsPVC() }

// Replacing reports whether the node is in the cluster, and is to be drained and given a new volume.
func (n *Node) Replacing() bool { return n.member != nil && n.ReplacementRequested() }

// MayLoseData reports whether the node is out of the cluster, and the user has given up what only it holds.
func (n *Node) MayLoseData() bool {
	return n.member == nil && n.replaceRequest == annotations.ReplaceLosingData
}

// RestartsEmpty reports whether the node's next restart by us takes its data.
func (n *Node) RestartsEmpty() bool { return n.Ephemeral() || n.Replacing() }
