// Package model is the observed cluster: its node sets, nodes and shards, joined from what Kubernetes and the
// engine say. It has no setters, and never changes once Build has returned it.
package model

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	// JoinGrace is how long a running engine may be out of the cluster before it counts as no part of it.
	JoinGrace = 2 * time.Minute
	// StallGrace is how long a wait that often ends by itself may last before it counts as Stalled.
	StallGrace = 5 * time.Minute
	// CrashesBeforeStall lets a container fail once or twice while what it needs comes up.
	CrashesBeforeStall = 2
)

// Model is one pass's view of a cluster.
type Model struct {
	observed *input.Observation
	spec     *v1.SearchClusterSpec
	release  engine.Release
	owner    step.Owner
	sets     []*NodeSet
	nodes    list.Of[*Node]
	shards   Shards
	// restart is the latest restart request.
	restart string
	// uuid is the cluster's recorded identity; empty until it has formed.
	uuid string
	// survived means that the cluster has answered since it was given up.
	survived bool
	// anyReady means that some engine answers its probe.
	anyReady     bool
	usesShutdown bool
	unreachable  *step.Wait
	nextWindow   time.Time
}

// Observed is a copy of all that the pass has read.
func (m *Model) Observed() input.Observation { return *m.observed }

// Now is the time of the observation.
func (m *Model) Now() time.Time { return m.observed.Now }

// Since is how long ago something was.
func (m *Model) Since(then time.Time) time.Duration { return m.observed.Now.Sub(then) }

// Name is the SearchCluster's.
func (m *Model) Name() string { return m.observed.Cluster.Name }

// Stored is the SearchCluster as it is stored. Its spec may not be in force.
func (m *Model) Stored() *v1.SearchCluster { return m.observed.Cluster }

// Spec is the spec in force.
func (m *Model) Spec() *v1.SearchClusterSpec { return m.spec }

// Release is the product and version that the spec in force asks for.
func (m *Model) Release() engine.Release { return m.release }

// Owner makes objects the cluster's own.
func (m *Model) Owner() step.Owner { return m.owner }

// Engine is nil if no node gave a whole answer.
func (m *Model) Engine() *engine.State { return m.observed.Engine }

// Inventory is nil if the engine gave none.
func (m *Model) Inventory() *engine.Inventory { return m.observed.Inventory }

// Facts is what admission is told of the inventory; nil if there is none.
func (m *Model) Facts() *v1.Facts { return m.observed.Facts }

// Frozen says why the operator's own install cannot be trusted with a disruption, or is nil.
func (m *Model) Frozen() *step.Wait { return m.observed.Frozen }

// AfterOutage means that Services may still route to a pod that has stopped.
func (m *Model) AfterOutage() bool { return m.observed.AfterOutage }

// Masterless is for how long nodes have kept answering that there is no master.
func (m *Model) Masterless() time.Duration { return m.observed.Masterless }

// Answers is the replies to the questions of this pass's earlier rounds.
func (m *Model) Answers() input.Answers { return m.observed.Answers }

// ConfigMap finds one of the cluster's ConfigMaps by name, or returns nil.
func (m *Model) ConfigMap(name string) *corev1.ConfigMap { return m.observed.ConfigMap(name) }

// Sets is ordered by name.
func (m *Model) Sets() []*NodeSet { return m.sets }

// Nodes is ordered by node set and ordinal.
func (m *Model) Nodes() list.Of[*Node] { return m.nodes }

// Shards is the routing table. It is empty while the engine does not answer.
func (m *Model) Shards() *Shards { return &m.shards }

// MaxUnavailable is the change budget.
func (m *Model) MaxUnavailable() int { return m.spec.ChangeBudget.Unavailable() }

// NextWindow is when the next maintenance window opens, or when the open one did. It is zero if there is none.
func (m *Model) NextWindow() time.Time { return m.nextWindow }

// Paused also heeds a stored spec that is otherwise refused.
func (m *Model) Paused() bool { return m.spec.Paused || m.Stored().Spec.Paused }

// DeletesDrainedPVCs also heeds a Retain in a stored spec that is otherwise refused, as DeletesData does.
func (m *Model) DeletesDrainedPVCs() bool {
	return m.spec.VolumeClaimPolicy.WhenScaled != v1.RetainClaim &&
		m.Stored().Spec.VolumeClaimPolicy.WhenScaled != v1.RetainClaim
}

// DeletesData reports whether deleting the cluster takes its PVCs, and the Secrets that open them, with it.
func DeletesData(inForce *v1.SearchClusterSpec, stored *v1.SearchCluster) bool {
	return inForce.VolumeClaimPolicy.WhenDeleted == v1.DeleteClaim &&
		stored.Spec.VolumeClaimPolicy.WhenDeleted == v1.DeleteClaim
}

// Record is a copy of the stored record, brought up to date with the spec in force and the cluster's identity.
func (m *Model) Record() record.Record {
	next := m.observed.Record.Clone()
	next.LastGoodSpec, next.Restart, next.ClusterUUID, next.Survived = m.spec, m.restart, m.uuid, m.survived
	return next
}

// Reported is a node's entry in the stored status, which is empty if it has none.
func (m *Model) Reported(node string) v1.PendingNode {
	for _, pending := range m.Stored().Status.PendingNodes {
		if pending.Name == node {
			return pending
		}
	}
	return v1.PendingNode{}
}
