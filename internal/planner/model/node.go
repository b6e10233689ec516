package model

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// Node is one ordinal of a node set, with whatever exists of it.
type Node struct {
	model                                   *Model
	set                                     *NodeSet
	name                                    string
	index, ordinal, stage                   int
	pod                                     *corev1.Pod
	pvc                                     *corev1.PersistentVolumeClaim
	volume                                  record.PVC
	member                                  *engine.Node
	roles                                   engine.Roles
	replaceRequest                          string
	outdated, pvcVanished, needsCertificate bool
	restartRequested, hostDown, hung        bool
}

// Name is that of the node, and of its pod.
func (n *Node) Name() string { return n.name }

// Index is the node's place in Model.Nodes.
func (n *Node) Index() int { return n.index }

// Ordinal is its number in the StatefulSet.
func (n *Node) Ordinal() int { return n.ordinal }

// Pod is nil if there is none.
func (n *Node) Pod() *corev1.Pod { return n.pod }

// Member is the engine's entry for this very pod; nil while the node is out of the cluster.
func (n *Node) Member() *engine.Node { return n.member }

// Roles is those of the pod or, without one, of the pod that the StatefulSet would make.
func (n *Node) Roles() engine.Roles { return n.roles }

// InSpec reports whether the spec asks for the node.
func (n *Node) InSpec() bool { return n.ordinal < n.set.Desired() }

// InStatefulSet reports whether the StatefulSet asks for the node.
func (n *Node) InStatefulSet() bool { return n.ordinal < n.set.replicas }

// MasterInStatefulSet reports whether the StatefulSet asks for the node, and it is master-eligible.
func (n *Node) MasterInStatefulSet() bool { return n.InStatefulSet() && n.roles.Master() }

// Leaving reports whether the node is to be removed.
func (n *Node) Leaving() bool { return n.InStatefulSet() && !n.InSpec() }

// Terminating reports whether the pod has been deleted.
func (n *Node) Terminating() bool { return n.pod != nil && n.pod.DeletionTimestamp != nil }

// RevisionID is that of the pod, which has to exist.
func (n *Node) RevisionID() string { return n.pod.Labels[names.RevisionLabel] }

// Outdated reports whether the pod was made from other inputs than the spec's.
func (n *Node) Outdated() bool { return n.outdated }

// NeedsCertificate reports whether the node gets its new certificate only by a restart.
func (n *Node) NeedsCertificate() bool { return n.needsCertificate }

// NeedsRestart reports whether the node needs a new pod for any reason.
func (n *Node) NeedsRestart() bool { return n.outdated || n.NeedsNewPod() || n.Replacing() }

// NeedsNewPod reports whether the node needs a restart even if that leaves its revision and its volume as they are.
func (n *Node) NeedsNewPod() bool {
	return n.NeedsRemount() || n.needsCertificate || n.restartRequested || n.hung
}

// Version is what the node says it runs or, while it does not answer, what its pod declares.
func (n *Node) Version() engine.Version {
	switch {
	case n.member != nil && n.member.Version.Known():
		return n.member.Version
	case n.pod != nil:
		return podtemplate.VersionOf(n.pod)
	}
	return engine.Version{}
}

// BehindSpec reports whether the node runs an older version than the spec asks for.
func (n *Node) BehindSpec() bool { return n.Version().Before(n.model.release.Version()) }

// Elected reports whether the node is the elected master.
func (n *Node) Elected() bool { return n.member != nil && n.member.ID == n.model.Engine().MasterID }

// Newcomer reports whether the node is out of the cluster, with no sign that it was ever in it.
func (n *Node) Newcomer() bool { return n.member == nil && n.volume.ClusterUUID == "" }

// EverRan reports whether an engine may have written to the node's storage.
func (n *Node) EverRan() bool { return podstate.HasRun(n.pod) || n.volume.HighestVersion.Known() }

// Blank reports whether the node has never had any of the cluster's data.
func (n *Node) Blank() bool { return n.Newcomer() && !n.EverRan() }

// RunningFor is how long the engine container has been running.
func (n *Node) RunningFor() time.Duration {
	if running := podstate.Engine(n.pod).State.Running; running != nil {
		return n.model.Since(running.StartedAt.Time)
	}
	return 0
}

// CouldStart is false once something is known to keep the node's pod from starting.
func (n *Node) CouldStart() bool {
	if n.pod != nil {
		return podstate.TroubleOf(n.pod) == nil && n.model.Since(n.pod.CreationTimestamp.Time) < StallGrace
	}
	return n.set.statefulSet != nil && n.model.Since(n.set.statefulSet.CreationTimestamp.Time) < StallGrace
}

// NotInCluster reports whether the pod is provably no part of the cluster, so that stopping it costs nothing.
func (n *Node) NotInCluster() bool {
	switch {
	case n.pod == nil || n.member != nil:
		return false
	case !podstate.Running(n.pod):
		return true
	case n.model.Engine() != nil:
		return n.CrashLooping() || n.absentFor() > JoinGrace
	}
	// That the engine does not answer us may be the network's fault, so it takes the kubelet's word too.
	failsProbes := !podstate.Engine(n.pod).Ready && !n.AwaitsMaster()
	return failsProbes && podstate.UnreadyFor(n.pod, n.model.Now()) > StallGrace
}

func (n *Node) absentFor() time.Duration {
	absences := n.model.observed.Absences
	// A program that plans by itself keeps no such timer, and a node that was never let in needs none.
	if absences == nil || n.Newcomer() && n.JoinRefusal() != "" {
		return n.RunningFor()
	}
	return absences[n.pod.UID].UnderOneMaster
}

// JoinRefusal says why the cluster would turn the node away even if it were reached, or is empty.
func (n *Node) JoinRefusal() string {
	state := n.model.Engine()
	if state == nil {
		return ""
	}
	if uuid := n.volume.ClusterUUID; uuid != "" && uuid != state.ClusterUUID {
		return fmt.Sprintf("PVC %s holds the data of another cluster, %.64s; to give that data up, delete the PVC "+
			"and the pod", n.pvc.Name, uuid)
	}
	if lowest := state.LowestVersion(); n.Version().Before(lowest) && n.model.release.Version().Before(lowest) {
		return fmt.Sprintf("it runs %s, and every member at least %s; raise spec.version to that", n.Version(), lowest)
	}
	return ""
}

// JustStarting reports whether the node's engine is about to start, or has only just started.
func (n *Node) JustStarting() bool {
	switch {
	case n.pod == nil:
		return n.InStatefulSet()
	case podstate.Running(n.pod):
		return n.RunningFor() < JoinGrace
	}
	return n.CouldStart()
}

// CrashLooping reports whether a running engine is only between two crashes. One that has been ready since its
// last start has recovered, however often it crashed before.
func (n *Node) CrashLooping() bool {
	status := podstate.Engine(n.pod)
	return !status.Ready && status.RestartCount > 1 && !podstate.ReadySinceStart(n.pod)
}

// StuckUnready reports whether a running pod will not become ready by itself.
func (n *Node) StuckUnready() bool {
	if podstate.Ready(n.pod) {
		return false
	}
	crashing := podstate.TroubleOf(n.pod) != nil && (podstate.Engine(n.pod).Ready || !podstate.ReadySinceStart(n.pod))
	return crashing || podstate.UnreadyFor(n.pod, n.model.Now()) > JoinGrace && !n.AwaitsMaster()
}

// AwaitsMaster reports whether a pod may be unready only because its node has had no master, and so
// no security index to read.
func (n *Node) AwaitsMaster() bool {
	m := n.model
	noMasterLately := m.Masterless() > 0 || m.Engine() != nil && m.observed.Security.MasterFor < JoinGrace
	return noMasterLately && podtemplate.Secured(n.pod) && m.release.Security().HealthPath != ""
}

// The stages after the data tiers.
const (
	stageOthers = iota + 100
	stageMasters
	stageElected
)

// Stage is the node's place in the order of a rolling restart: data tiers from cold to hot, other nodes,
// masters, and the elected master.
func (n *Node) Stage() int { return n.stage }

func (n *Node) findStage() int {
	switch {
	// A StatefulSet can hold a canary only at its highest ordinals, whichever of them is elected.
	case n.Elected() && !n.upgradeNeededForDrains() && n.model.spec.Rollout.PauseAfter == nil:
		return stageElected
	case n.roles.Master():
		return stageMasters
	case n.roles.Data():
		return n.roles.Tier()
	}
	return stageOthers
}

// upgradeNeededForDrains reports whether a newer node has to be drained, and so could not use this one as it is.
func (n *Node) upgradeNeededForDrains() bool {
	return n.roles.Data() && n.model.nodes.Any(func(other *Node) bool {
		return other.Ephemeral() && other.roles.Data() && other.outdated && n.Version().Before(other.Version())
	})
}
