// Package executor carries out the steps of a plan for one owner, of any kind, and says what its failures mean.
package executor

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/step"
)

// maxNoteBytes is the API server's limit for an event.
const maxNoteBytes = 1024

// Executor serves one pass.
type Executor struct {
	// Client reads from the cache, and Live from the API server.
	Client client.Client
	Live   client.Reader
	Events events.EventRecorder
	Clock  clock.PassiveClock

	// Owner gets the events. OwnerLabel has its name on the objects that it owns.
	Owner      client.Object
	OwnerLabel string
	Pending    *Pending

	// Confirm returns ErrStale unless what was planned from still holds. It runs before the first step that needs it.
	Confirm func(ctx context.Context) error
	// Perform carries out an action that is no write of an object.
	Perform func(ctx context.Context, action step.Action) error
	// Created, if set, gets each new object as the API server has stored it.
	Created func(ctx context.Context, object client.Object) error
}

// Run carries the steps out. Upkeep goes on past a failure; disruption does not.
func (e *Executor) Run(ctx context.Context, steps []step.Step) error {
	var failures error
	confirmed := false
	for _, planned := range steps {
		if planned.Disruptive && failures != nil {
			break
		}
		if !confirmed && (planned.Confirmed || slices.ContainsFunc(planned.Actions, adopts)) {
			if err := e.Confirm(ctx); err != nil {
				return errors.Join(failures, err)
			}
			confirmed = true
		}
		err := e.runStep(ctx, planned)
		if err != nil && planned.FailureReason != "" {
			e.Event(nil, corev1.EventTypeWarning, planned.FailureReason, WithoutAddresses(err))
			continue
		}
		failures = errors.Join(failures, err)
		if err != nil && planned.Required {
			break
		}
	}
	return failures
}

// adopts reports whether an action gives an object another owner. If that was deleted with --cascade=orphan, and the
// cache does not show it yet, the garbage collector would take the object after all.
func adopts(action step.Action) bool {
	switch typed := action.(type) {
	case step.Patch:
		return len(typed.To.GetOwnerReferences()) > len(typed.From.GetOwnerReferences())
	case step.Apply:
		return len(typed.Merged.GetOwnerReferences()) > len(typed.Live.GetOwnerReferences())
	}
	return false
}

func (e *Executor) runStep(ctx context.Context, planned step.Step) error {
	var related runtime.Object
	for _, action := range planned.Actions {
		object, err := e.perform(ctx, action)
		if err != nil {
			return err
		}
		if object != nil {
			related = object
		}
	}
	if planned.Reason != "" {
		log.FromContext(ctx).Info(planned.Note, "reason", planned.Reason)
		e.Event(related, corev1.EventTypeNormal, planned.Reason, planned.Note)
	}
	return nil
}

// perform makes one write, and returns the object that it concerned, if any. The client decodes
// replies into what it is given, so it is given copies.
func (e *Executor) perform(ctx context.Context, action step.Action) (client.Object, error) {
	switch action := action.(type) {
	case step.Create:
		return action.Object, Describe("create", action.Object, e.create(ctx, clone(action.Object)))
	case step.TryCreate:
		return action.Object, Describe("re-create", action.Object, e.tryCreate(ctx, clone(action.Object)))
	case step.Patch:
		return action.To, Describe("update", action.To, e.Patch(ctx, action.From, clone(action.To)))
	case step.Apply:
		return action.Live, Describe("update", action.Live, e.apply(ctx, action))
	case step.Delete:
		return action.Object, Describe("delete", action.Object, e.delete(ctx, clone(action.Object), action.Orphan))
	}
	return nil, e.Perform(ctx, action)
}

// Event records an event on the owner. related may be nil.
func (e *Executor) Event(related runtime.Object, kind, reason, note string) {
	e.Events.Eventf(e.Owner, related, kind, reason, reason, "%s", step.Clip(note, maxNoteBytes))
}
