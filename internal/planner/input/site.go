package input

import "time"

// Site is what is known of where a node runs, or has to run.
type Site struct {
	// Host is the Kubernetes node that the pod is on or, if it is on none, that its volume is bound to.
	Host string
	// Zone is known only where something needs it.
	Zone string
	// State and Local are known only for a pod that has been unready for a while.
	State HostState
	// Local means that the node's volume is bound to Host.
	Local bool
	// TakesPods means that such a host is known to be ready, and not cordoned.
	TakesPods bool
	// GoneFor is for how long this controller has seen the host gone.
	GoneFor time.Duration
}

// HostState is how a Kubernetes node stands. The zero value is that it was not read.
type HostState int

// The states.
const (
	HostReady HostState = iota + 1
	HostNotReady
	// HostGone means that somebody has declared it dead, by deleting the Node or marking it as out of service.
	HostGone
)
