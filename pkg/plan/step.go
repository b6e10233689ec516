package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/shardwarden/shardwarden/internal/step"
)

// Wait is a named reason why work does not go on.
type Wait step.Wait

// Step is a sequence of actions that ends at the first failure.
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

func (s Step) inner() step.Step {
	return step.Step{
		Actions: each(s.Actions, Action.inner), Required: s.Required, Confirmed: s.Confirmed, Disruptive: s.Disruptive,
		FailureReason: s.FailureReason, Reason: s.Reason, Note: s.Note,
	}
}

func stepOf(s step.Step) Step {
	return Step{each(s.Actions, actionOf), s.Required, s.Confirmed, s.Disruptive, s.FailureReason, s.Reason, s.Note}
}

// stepsOf leaves out a step that would only take the key lists off a Service, since our callers need those.
func stepsOf(planned []step.Step) []Step {
	changesNothing := func(action Action) bool {
		patch, isPatch := action.(Patch)
		return isPatch && equality.Semantic.DeepEqual(patch.From, patch.To)
	}
	return slices.DeleteFunc(each(planned, stepOf), func(s Step) bool {
		return len(s.Actions) == 1 && changesNothing(s.Actions[0])
	})
}
