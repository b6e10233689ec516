package model

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// Site is where the node runs, or has to run.
func (n *Node) Site() input.Site { return n.model.observed.Sites[n.name] }

// HostDown reports whether the Kubernetes node that has the pod, or its volume, is not ready or gone.
func (n *Node) HostDown() bool { return n.hostDown }

// Lost reports whether the node is out of the cluster because its host is down.
func (n *Node) Lost() bool { return n.hostDown && n.member == nil }

// WrittenOff reports whether the node is lost, and the cluster is green without it. Other work does not wait for it.
func (n *Node) WrittenOff() bool {
	return n.Lost() && n.model.OurEngineAnswers() && n.model.Engine().Health == v1.HealthGreen
}

// MayBeHung reports whether an engine that was ready has failed its probe for as long as spec.recovery allows. One
// that has not been ready since its start may only be slow, and a restart would begin that again.
func (n *Node) MayBeHung() bool {
	recovery := n.model.spec.Recovery
	return recovery.RestartsHungNodes() && n.InSpec() && !podstate.Engine(n.pod).Ready && !n.Terminating() &&
		!n.hostDown && podstate.ReadySinceStart(n.pod) && podstate.UnreadyFor(n.pod, n.model.Now()) > recovery.Delay()
}

// Hung means that such an engine does not answer the controller either.
func (n *Node) Hung() bool { return n.hung }

func (n *Node) readSite() {
	state := n.Site().State
	n.hostDown = podstate.HostLost(n.pod) || state == input.HostNotReady || state == input.HostGone
	n.hung = n.MayBeHung() && n.model.observed.Answers.Absentees[n.name].Silent()
}
