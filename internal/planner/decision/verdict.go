package decision

import (
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Verdict is a gate's answer. The zero value is an open gate.
type Verdict struct {
	// Wait closes the gate. One with no reason gets the gate's name.
	Wait *step.Wait
	// Needs is granted whether the gate is open or closed.
	Needs     Needs
	Questions input.Questions
}

// Needs is what has to be done, or kept up, for a node before it can stop.
type Needs struct {
	// Reservation counts the node against the change budget, so that no other takes its turn.
	Reservation bool
	// Drain moves its shards away. AllocationExclusion only keeps new ones off.
	Drain, AllocationExclusion bool
	// ImageCheck tries its next image in a pod of its own.
	ImageCheck bool
	// Shutdown is the record that it is to have in the shutdown API.
	Shutdown engine.ShutdownType
	// VotingExclusions is the masters to exclude from voting.
	VotingExclusions Nodes
}

// Open lets the node go on.
func Open() Verdict { return Verdict{} }

// On closes the gate with a wait, unless that is nil.
func On(wait *step.Wait) Verdict { return Verdict{Wait: wait} }

// Wait closes the gate for something that ends by itself.
func Wait(format string, arguments ...any) Verdict { return On(step.Waiting("", format, arguments...)) }

// Queue closes the gate for another node's work, whose own wait says more.
func Queue(format string, arguments ...any) Verdict { return On(step.Queued("", format, arguments...)) }

// Stall closes the gate until a person acts. The message has to name the way out.
func Stall(format string, arguments ...any) Verdict {
	return On(step.Stalled("", format, arguments...))
}

// Closed reports whether the node has to wait.
func (v Verdict) Closed() bool { return v.Wait != nil }

// StalledIf says whether a closed gate needs a person.
func (v Verdict) StalledIf(stalled bool) Verdict {
	v.Wait = step.StalledIf(stalled, v.Wait)
	return v
}

// Needing sets what the gate needs.
func (v Verdict) Needing(needs Needs) Verdict {
	v.Needs = needs
	return v
}

// Asking sets the questions that the gate needs answered.
func (v Verdict) Asking(questions input.Questions) Verdict {
	v.Questions = questions
	return v
}
