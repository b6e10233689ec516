package decision

import (
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// Node is an observed node, with what happens to it in this pass.
type Node struct {
	*model.Node
	cluster *Cluster
	set     *NodeSet

	step                             v1.Step
	wait, heldBack                   *step.Wait
	needs                            Needs
	stopping, provenEmpty, continues bool
	votingExclusion, canary          bool
	pvcAction                        PVCAction
}

// PVCAction is what happens to a node's PVC.
type PVCAction int

// The actions.
const (
	KeepPVC PVCAction = iota
	// DeletePVC is for one that was drained, and whose node has gone.
	DeletePVC
	// ReplacePVC is for one that never got a volume, and asks for what the spec has since corrected.
	ReplacePVC
	// DiscardPVC is for one whose node is to start afresh. The pod is deleted with it.
	DiscardPVC
)

// Set is the node's node set.
func (n *Node) Set() *NodeSet { return n.set }

// Step is what has to happen to the node next; empty if no decision concerns it.
func (n *Node) Step() v1.Step { return n.step }

// Wait is that of the gate which holds the step back, or nil.
func (n *Node) Wait() *step.Wait { return n.wait }

// Canary means that the node is among those that take the change first.
func (n *Node) Canary() bool { return n.canary }

// HeldBack is the wait for the canary or the maintenance window that the node is under, or nil.
func (n *Node) HeldBack() *step.Wait { return n.heldBack }

// TakesChange reports whether a restart would give the node another revision than its pod has.
func (n *Node) TakesChange() bool {
	pinned := n.Ordinal() < int(ptr.Deref(n.set.nextPartition, 0))
	return n.Pod() != nil && n.RevisionID() != n.set.next.ID() && !pinned
}

// Stopping means that the pod is stopped in this pass.
func (n *Node) Stopping() bool { return n.stopping }

// Removed means that the StatefulSet drops the node in this pass.
func (n *Node) Removed() bool { return n.stopping && n.step == v1.StepRemove }

// ProvenEmpty means that the node is removed in this pass, and that its PVC may be deleted.
func (n *Node) ProvenEmpty() bool { return n.provenEmpty }

// Reserved means that the node is being made ready to stop, and so counts against the change budget.
func (n *Node) Reserved() bool { return n.needs.Reservation }

// Draining means that the node's shards are to move off it.
func (n *Node) Draining() bool { return n.needs.Drain }

// ContinuesDrain means that a drain under way goes on, although a gate is closed.
func (n *Node) ContinuesDrain() bool { return n.continues }

// NeedsAllocationExclusion means that the node is to get no shards, and has none to drain.
func (n *Node) NeedsAllocationExclusion() bool { return n.needs.AllocationExclusion }

// NeedsVotingExclusion means that the node is to be excluded from voting.
func (n *Node) NeedsVotingExclusion() bool { return n.votingExclusion }

// NeedsImageCheck means that the node's next image has to be tried.
func (n *Node) NeedsImageCheck() bool { return n.needs.ImageCheck }

// NeedsShutdown is the record that the node is to have in the shutdown API, if any.
func (n *Node) NeedsShutdown() engine.ShutdownType { return n.needs.Shutdown }

// PVCAction is what happens to the node's PVC.
func (n *Node) PVCAction() PVCAction { return n.pvcAction }

// InNextReplicas reports whether the StatefulSet will ask for the node after this pass.
func (n *Node) InNextReplicas() bool { return n.Ordinal() < n.set.nextReplicas }

// Departing reports whether the node's pod is on its way out.
func (n *Node) Departing() bool {
	return n.stopping || n.Terminating() || n.Pod() != nil && !n.InStatefulSet()
}

// Live reports whether the node is in the cluster, answers, and is staying.
func (n *Node) Live() bool { return n.Member() != nil && n.Member().Version.Known() && !n.Departing() }

// Available reports whether the node is live and serves clients as the spec wants.
func (n *Node) Available() bool {
	return n.Live() && podstate.Ready(n.Pod()) && (n.Outdated() || !n.Misreports())
}

// Misreports means that the image holds another version than the spec says.
func (n *Node) Misreports() bool {
	return n.Live() && n.Member().Version != podtemplate.VersionOf(n.Pod())
}

// Unready reports whether a live node's pod will not become ready by itself.
func (n *Node) Unready() bool { return n.Live() && n.StuckUnready() }

// Missing reports whether the spec asks for the node, and it is not live.
func (n *Node) Missing() bool { return n.InSpec() && !n.Live() }

// DataNodeAway reports whether the node is a data node that should be in the cluster, and is not.
func (n *Node) DataNodeAway() bool { return n.Missing() && n.InStatefulSet() && n.Roles().Data() }

// SoleCopies lists the shards that stop serving without the node.
func (n *Node) SoleCopies() (sole []*engine.Shard) {
	for _, shard := range n.Shards() {
		if !n.cluster.ServedWithout(shard, n) {
			sole = append(sole, shard)
		}
	}
	return sole
}
