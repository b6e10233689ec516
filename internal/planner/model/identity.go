package model

import (
	"cmp"
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// identify settles the cluster's UUID. Any one of its records is enough to rule out a second bootstrap.
func (m *Model) identify() {
	state, stored := m.Engine(), m.Stored()
	m.uuid = cmp.Or(m.observed.Record.ClusterUUID, m.uuidOnVolumes(), stored.Status.ClusterUUID)
	if state != nil && (m.uuid == "" || m.givenUp() || stored.Annotations[v1.AcceptUUIDAnnotation] == state.ClusterUUID) {
		m.uuid = state.ClusterUUID
	}
	m.survived = m.askedToGiveUp() && (m.observed.Record.Survived || state != nil && state.ClusterUUID == m.uuid)
}

func (m *Model) uuidOnVolumes() string {
	counts, commonest := map[string]int{}, ""
	for _, n := range m.nodes {
		if uuid := n.volume.ClusterUUID; uuid != "" {
			counts[uuid]++
			if counts[uuid] > counts[commonest] {
				commonest = uuid
			}
		}
	}
	return commonest
}

func (m *Model) givenUp() bool { return m.askedToGiveUp() && !m.observed.Record.Survived }

func (m *Model) askedToGiveUp() bool {
	return m.uuid != "" && m.Stored().Annotations[v1.BootstrapAgainAnnotation] == m.uuid
}

// UUID is the cluster's recorded identity; empty until it has formed.
func (m *Model) UUID() string { return m.uuid }

// Survived means that the cluster has answered since v1.BootstrapAgainAnnotation gave it up, which disarms that.
func (m *Model) Survived() bool { return m.survived }

// Formed reports whether the cluster is known to have had a master.
func (m *Model) Formed() bool { return m.Engine() != nil || m.uuid != "" && !m.givenUp() }

// servesUnseen means that nodes serve but do not answer us, or refuse our login, so they may have formed a cluster.
func (m *Model) servesUnseen() bool {
	return m.Engine() == nil && m.Masterless() == 0 && (m.anyReady || m.observed.ShutOut)
}

// MayHoldData is false only for a cluster that is known not to have formed.
func (m *Model) MayHoldData() bool { return m.Formed() || m.servesUnseen() }

// UUIDChanged is a wait if the nodes form another cluster than the one that holds the data.
func (m *Model) UUIDChanged() *step.Wait {
	if m.Engine() == nil || m.Engine().ClusterUUID == m.uuid {
		return nil
	}
	return step.Stalled(reason.UUIDChanged, "the nodes form cluster %.40s, but the data belongs to cluster %s, so "+
		"nothing is restarted or removed; if the change is intended, set the annotation %s=%.40s",
		m.Engine().ClusterUUID, m.uuid, v1.AcceptUUIDAnnotation, m.Engine().ClusterUUID)
}

// OurEngineAnswers reports whether the engine answers as the cluster that holds the data. Only then is it written to.
func (m *Model) OurEngineAnswers() bool { return m.Engine() != nil && m.Engine().ClusterUUID == m.uuid }

// Unreachable says why the engine does not answer; nil if it does.
func (m *Model) Unreachable() *step.Wait { return m.unreachable }

// IsUnreachable reports whether a wait is for the engine to answer.
func IsUnreachable(wait *step.Wait) bool {
	return wait.Reason == reason.EngineUnreachable || wait.Reason == reason.NoMaster
}

func (m *Model) whyUnreachable() *step.Wait {
	switch problem := m.observed.EngineProblem; {
	case m.Engine() != nil:
		return nil
	case m.observed.ShutOut && m.Masterless() == 0:
		starting := m.nodes.Any(func(n *Node) bool { return n.RunningFor() > 0 && n.RunningFor() <= StallGrace })
		return step.StalledIf(!starting, step.Waiting(reason.EngineUnreachable, "no node answers: %s; without httpTLS "+
			"it lets the controller in only once it has read the security index. If this lasts, no master is elected or "+
			"that index is lost; to see which, turn httpTLS on with the annotation %s=same-http-tls, and delete the pods "+
			"one at a time", problem, v1.AllowAnnotation))
	case m.servesUnseen() && m.nodes.Any((*Node).Outdated):
		return step.Waiting(reason.EngineUnreachable,
			"no node answers: %s; if the pods' earlier spec is the cause, delete one outdated pod", problem)
	case m.Formed() && m.leftOut() != nil && !m.nodes.Any((*Node).MasterInStatefulSet):
		return step.Stalled(reason.NoMaster, "%s", m.whyNoMaster())
	case m.Masterless() == 0:
		return step.Waiting(reason.EngineUnreachable, "no node answers: %s", problem)
	}
	return step.StalledIf(m.Masterless() > StallGrace, step.Waiting(reason.NoMaster, "%s", m.whyNoMaster()))
}

func (m *Model) whyNoMaster() string {
	masters := m.nodes.Count((*Node).MasterInStatefulSet)
	message := fmt.Sprintf(
		"no master is elected; a majority of the %d master-eligible nodes must run and reach each other on port 9300",
		masters)
	if m.Formed() {
		message += ", with the data of cluster " + m.uuid
	} else if m.Since(m.Stored().CreationTimestamp.Time) > StallGrace {
		message += "; none has been seen since the cluster was created, so if it holds no data and the nodes do reach " +
			"each other, delete the SearchCluster and its PVCs, and apply it again"
	}
	if left := m.leftOut(); left != nil {
		message += "; if PVC " + left.pvc.Name + " was a master's, put node set " + left.set.name + " back in the spec"
	}
	return message
}

// leftOut is a node with the cluster's data whose node set the spec lacks, although it was never removed.
func (m *Model) leftOut() *Node {
	return m.nodes.First(func(n *Node) bool {
		return n.set.spec == nil && !n.InStatefulSet() && n.volume.ClusterUUID != "" && !n.volume.Removed
	})
}
