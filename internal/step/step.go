// Package step is what a controller decides to do: actions, the steps that group them, and named waits.
// It does no I/O, and knows no kind of resource. pkg/plan defines released types by its own, so their fields are
// released too.
package step

// Step is a sequence of actions that ends at the first failure. Make one with the function for its phase.
type Step struct {
	Actions []Action
	// Required means that no later step may run unless this one has succeeded.
	Required bool
	// Confirmed steps would do harm if the cache were behind. They run only if the observation still holds.
	Confirmed bool
	// Disruptive steps stop pods or delete data. They are Confirmed, come last, and run only if all
	// before them has succeeded.
	Disruptive bool
	// FailureReason, if set, makes a failure a warning event that holds nothing up. Such steps follow all others.
	FailureReason string
	// Reason and Note make an event, if Reason is set.
	Reason, Note string
}

// phase orders the steps of a pass.
type phase int

const (
	required phase = iota
	upkeep
	confirmed
	disruptive
	optional
)

// Required makes a step that all others rely on.
func Required(actions ...Action) Step { return Step{Actions: actions, Required: true} }

// Upkeep makes a step that is harmless whatever else has happened.
func Upkeep(actions ...Action) Step { return Step{Actions: actions} }

// Confirmed makes a step that runs only if the API server confirms the observation.
func Confirmed(actions ...Action) Step { return Step{Actions: actions, Confirmed: true} }

// Disruptive makes a step that stops a pod or deletes data.
func Disruptive(actions ...Action) Step {
	return Step{Actions: actions, Confirmed: true, Disruptive: true}
}

// Optional makes a step whose failure is only a warning event with this reason.
func Optional(failureReason string, actions ...Action) Step {
	return Step{Actions: actions, FailureReason: failureReason}
}

func (s Step) phase() phase {
	switch {
	case s.Required:
		return required
	case s.FailureReason != "":
		return optional
	case s.Disruptive:
		return disruptive
	case s.Confirmed:
		return confirmed
	}
	return upkeep
}
