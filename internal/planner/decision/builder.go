package decision

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/pvctemplate"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// Builder records decisions. It is never handed to a gate, and one that a gate made would change only its own nodes.
type Builder struct{ cluster *Cluster }

// NewBuilder starts with nothing decided.
func NewBuilder(m *model.Model) Builder {
	c := &Cluster{Model: m, nodes: make(Nodes, len(m.Nodes()))}
	nodes := make([]Node, len(m.Nodes()))
	for _, observed := range m.Sets() {
		set := &NodeSet{NodeSet: observed, nextReplicas: observed.Replicas(), nodes: make(Nodes, len(observed.Nodes()))}
		for ordinal, n := range observed.Nodes() {
			nodes[n.Index()] = Node{Node: n, cluster: c, set: set}
			set.nodes[ordinal], c.nodes[n.Index()] = &nodes[n.Index()], &nodes[n.Index()]
		}
		c.sets = append(c.sets, set)
	}
	c.busy = c.nodes.All(func(n *Node) bool { return !n.Available() })
	c.inFlux = c.nodes.Any(func(n *Node) bool {
		// Without a pod, a master that is losing the role no longer looks like one.
		replaced := !podstate.HasRun(n.Pod()) && n.Set().HasMasterRevision()
		return n.Departing() || (n.Roles().Master() || replaced) && n.JustStarting()
	})
	return Builder{c}
}

// Cluster shows the decisions so far.
func (b Builder) Cluster() *Cluster { return b.cluster }

func (b Builder) own(n *Node) *Node { return b.cluster.nodes[n.Index()] }

func (b Builder) ownSet(set *NodeSet) *NodeSet {
	return b.cluster.sets[slices.Index(b.cluster.Model.Sets(), set.NodeSet)]
}

// SetRevision chooses a StatefulSet's template. hold says why it is not the target.
func (b Builder) SetRevision(set *NodeSet, next podtemplate.Revision, hold *step.Wait) {
	set = b.ownSet(set)
	set.next, set.hold, set.templateInForce = next, hold, false
	if set.Holds(next) && set.Revision(next.ID()).Exists() {
		live := set.StatefulSet()
		takenUp := live.DeletionTimestamp == nil && live.Status.ObservedGeneration >= live.Generation
		set.templateInForce = takenUp && !pvctemplate.Outdated(b.cluster.Model, set.NodeSet)
	}
}

// CatchUp keeps the current template for a moment, although no gate holds the next one back.
func (b Builder) CatchUp(set *NodeSet) {
	set = b.ownSet(set)
	set.next, set.catchingUp, set.templateInForce = set.Current(), true, false
}

// SetPartition follows SetRevision.
func (b Builder) SetPartition(set *NodeSet, partition *int32) {
	set = b.ownSet(set)
	set.nextPartition = partition
	set.templateInForce = set.templateInForce && ptr.Equal(partition, set.Partition())
}

// MakeCanary lets the node take the change in spite of spec.rollout.pauseAfter.
func (b Builder) MakeCanary(n *Node) { b.own(n).canary = true }

// HoldBack keeps the change from the node.
func (b Builder) HoldBack(n *Node, wait *step.Wait) { b.own(n).heldBack = wait }

// Hibernate says whether the cluster is asleep, and what keeps it from going further.
func (b Builder) Hibernate(asleep bool, wait *step.Wait) {
	b.cluster.asleep, b.cluster.hibernationWait = asleep, wait
}

// StopSet deletes the StatefulSet with its pods.
func (b Builder) StopSet(set *NodeSet) { b.ownSet(set).stopping = true }

// SetStep says what has to happen to a node, and what that waits for, if anything.
func (b Builder) SetStep(n *Node, next v1.Step, wait *step.Wait) {
	b.own(n).step, b.own(n).wait = next, wait
}

// Ask adds questions.
func (b Builder) Ask(questions input.Questions) { input.AddQuestions(&b.cluster.questions, questions) }

// Grant adds to what is done for a node.
func (b Builder) Grant(n *Node, needs Needs) {
	n = b.own(n)
	n.needs = Needs{
		Reservation:         n.needs.Reservation || needs.Reservation,
		Drain:               n.needs.Drain || needs.Drain,
		AllocationExclusion: n.needs.AllocationExclusion || needs.AllocationExclusion,
		ImageCheck:          n.needs.ImageCheck || needs.ImageCheck,
		Shutdown:            cmp.Or(needs.Shutdown, n.needs.Shutdown),
	}
	for _, master := range needs.VotingExclusions {
		b.own(master).votingExclusion = true
	}
	if needs.Reservation || needs.Drain {
		b.addBusy(n)
	}
}

// Create grows the node's StatefulSet by one.
func (b Builder) Create(n *Node) { b.own(n).set.nextReplicas++ }

// Remove shrinks the node's StatefulSet by one.
func (b Builder) Remove(n *Node, provenEmpty bool) {
	n = b.own(n)
	n.set.nextReplicas--
	n.provenEmpty = provenEmpty
	b.stop(n)
}

// Restart deletes the node's pod.
func (b Builder) Restart(n *Node) {
	n = b.own(n)
	b.cluster.restarts = append(b.cluster.restarts, n)
	b.stop(n)
}

// ContinueDrain keeps the node's exclusion.
func (b Builder) ContinueDrain(n *Node) { b.own(n).continues = true }

// SetPVCAction decides about the node's PVC.
func (b Builder) SetPVCAction(n *Node, action PVCAction) { b.own(n).pvcAction = action }

// SetPodsToBeCreated takes that many out of the change budget.
func (b Builder) SetPodsToBeCreated(count int) { b.cluster.podsToBeCreated = count }

func (b Builder) stop(n *Node) {
	n.stopping, b.cluster.inFlux = true, true
	b.addBusy(n)
}

func (b Builder) addBusy(n *Node) {
	at, listed := slices.BinarySearchFunc(b.cluster.busy, n, func(x, y *Node) int { return x.Index() - y.Index() })
	if !listed {
		b.cluster.busy = slices.Insert(b.cluster.busy, at, n)
	}
}
