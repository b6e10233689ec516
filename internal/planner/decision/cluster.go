// Package decision is the model together with what a pass has decided about it. Gates and writers get a Cluster,
// which has no setters. Only the holder of its Builder can change it, and that is rollout.Decide.
package decision

import (
	"slices"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// Nodes is a list of nodes.
type Nodes = list.Of[*Node]

// Cluster is the observed cluster as it will be once the decisions so far are carried out.
type Cluster struct {
	*model.Model
	sets            []*NodeSet
	nodes           Nodes
	busy, restarts  Nodes
	inFlux, asleep  bool
	hibernationWait *step.Wait
	podsToBeCreated int
	questions       input.Questions
}

// Sets is ordered by name.
func (c *Cluster) Sets() []*NodeSet { return c.sets }

// Nodes is ordered by node set and ordinal.
func (c *Cluster) Nodes() Nodes { return c.nodes }

// Busy has every node that is not available, or that is reserved, draining or stopping. Every node passes the
// gates, so a gate that searched all nodes for these would make a pass grow with the square of the cluster.
func (c *Cluster) Busy() Nodes { return c.busy }

// Restarts has the nodes whose pods are deleted in this pass, in order.
func (c *Cluster) Restarts() Nodes { return c.restarts }

// InFlux means that a pod is on its way out, or that a master is about to start or has only just started.
func (c *Cluster) InFlux() bool { return c.inFlux }

// Asleep means that the cluster is hibernated, or that its pods are being stopped for that. Nothing else is decided.
func (c *Cluster) Asleep() bool { return c.asleep }

// HibernationWait is that of the gate which keeps the cluster from hibernating, or nil.
func (c *Cluster) HibernationWait() *step.Wait { return c.hibernationWait }

// PodsToBeCreated is how much of maxUnavailable goes to pods that do not exist yet.
func (c *Cluster) PodsToBeCreated() int { return c.podsToBeCreated }

// Questions is what the gates need to know.
func (c *Cluster) Questions() input.Questions { return c.questions }

// DataNodeAway finds a data node that should be in the cluster and is not, or returns nil.
func (c *Cluster) DataNodeAway() *Node { return c.busy.First((*Node).DataNodeAway) }

// Holder finds the node that has a copy. It is nil, and ours is true, for a node of ours whose pod is gone.
func (c *Cluster) Holder(shardCopy engine.Copy) (holder *Node, ours bool) {
	owner, ours := c.Shards().Owner(shardCopy.NodeID)
	if owner == nil {
		return nil, ours
	}
	return c.nodes[owner.Index()], true
}

// ServedWithout reports whether a node other than n, which answers and stays, has a copy that could be the primary.
func (c *Cluster) ServedWithout(shard *engine.Shard, n *Node) bool {
	return slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool {
		holder, ours := c.Holder(held)
		return held.Active() && !held.SearchOnly && (!ours || holder != nil && holder != n && holder.Live())
	})
}

// IndicesUnservedWithout names the indices of which only n may have some data. The engine has to answer.
func (c *Cluster) IndicesUnservedWithout(n *Node) []string {
	state := c.Engine()
	indices := slices.Clone(state.Unrouted)
	for i := range state.Shards {
		shard := &state.Shards[i]
		neverUsed := slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.New })
		if !neverUsed && !c.ServedWithout(shard, n) {
			indices = append(indices, shard.Index)
		}
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// NodeSet is an observed node set, with its StatefulSet's next revision and size.
type NodeSet struct {
	*model.NodeSet
	nodes                                 Nodes
	next                                  podtemplate.Revision
	nextReplicas                          int
	hold                                  *step.Wait
	nextPartition                         *int32
	templateInForce, catchingUp, stopping bool
}

// Nodes is indexed by ordinal.
func (s *NodeSet) Nodes() Nodes { return s.nodes }

// Next is the revision that the StatefulSet holds after this pass. It may not exist.
func (s *NodeSet) Next() podtemplate.Revision { return s.next }

// NextReplicas is the StatefulSet's size after this pass.
func (s *NodeSet) NextReplicas() int { return s.nextReplicas }

// Hold says why Next is not the target; nil if it is.
func (s *NodeSet) Hold() *step.Wait { return s.hold }

// TemplateInForce reports whether a pod deleted now would come back as this pass has decided.
func (s *NodeSet) TemplateInForce() bool { return s.templateInForce }

// NextPartition is the StatefulSet's Partition after this pass.
func (s *NodeSet) NextPartition() *int32 { return s.nextPartition }

// CatchingUp means that the template changes as soon as the StatefulSet has noted what its pods run now.
func (s *NodeSet) CatchingUp() bool { return s.catchingUp }

// Stopping means that the StatefulSet is deleted in this pass, for hibernation.
func (s *NodeSet) Stopping() bool { return s.stopping }

// DryRunAnswer is what the admission chain makes of the next pod. Without one it adds the question to ask.
func (c *Cluster) DryRunAnswer(ask *input.Questions, set *NodeSet) (admission podtemplate.Admission, answered bool) {
	admission, answered = c.Answers().Pods[set.Name()]
	if answered || slices.ContainsFunc(ask.Pods, func(q input.PodQuestion) bool { return q.Set == set.Name() }) {
		return admission, answered
	}
	template, err := set.next.Template()
	if err != nil {
		return podtemplate.Admission{Unknown: err.Error()}, true
	}
	ask.Pods = append(ask.Pods, input.PodQuestion{Set: set.Name(), Template: template})
	return admission, false
}
