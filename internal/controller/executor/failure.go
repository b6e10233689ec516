package executor

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// The names of the waits that failed writes come to.
const (
	ReasonRetrying     = "Retrying"
	ReasonNameTaken    = "NameTaken"
	ReasonWriteRefused = "WriteRefused"
)

// ErrStale means that the pass worked from an outdated view. The next one will do.
var ErrStale = errors.New("the cluster changed during the pass")

// WaitError is a failure with a name of its own.
type WaitError step.Wait

func (e *WaitError) Error() string { return e.Message }

// WaitFor is the one place that decides what a failure means. It returns nil for a stale view.
func WaitFor(failure error) *step.Wait {
	var worst *step.Wait
	if joined, ok := failure.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			if wait := WaitFor(err); wait != nil && (worst == nil || wait.Stalled && !worst.Stalled) {
				worst = wait
			}
		}
		return worst
	}
	named, isNamed := errors.AsType[*WaitError](failure)
	switch {
	case isNamed:
		return &step.Wait{Reason: named.Reason, Message: failure.Error(), Stalled: named.Stalled}
	case errors.Is(failure, ErrStale), apierrors.IsConflict(failure), apierrors.IsNotFound(failure):
		return nil
	case apierrors.IsForbidden(failure), apierrors.IsInvalid(failure), apierrors.IsBadRequest(failure):
		return &step.Wait{Reason: ReasonWriteRefused, Message: failure.Error(), Stalled: true}
	}
	return &step.Wait{Reason: ReasonRetrying, Message: WithoutAddresses(failure)}
}

// WithoutAddresses drops the ephemeral port from a network error, which would change the status on every pass.
func WithoutAddresses(err error) string {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Sprintf("%v (a network policy or a mesh must let the controller reach port %d)", network.Err,
			names.HTTPPort)
	}
	return err.Error()
}

// Describe says which write has failed, if one has.
func Describe(verb string, object client.Object, err error) error {
	if err != nil {
		return fmt.Errorf("cannot %s %s %s: %w", verb, kindOf(object), object.GetName(), err)
	}
	return nil
}

func kindOf(object client.Object) string {
	return cmp.Or(object.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(object).Elem().Name())
}
