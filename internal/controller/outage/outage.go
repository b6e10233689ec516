// Package outage tells whether the API server has been away lately.
package outage

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// aftermath is how long kube-proxy may go on routing by what it knew before: its informers back off
	// for up to a minute, and once more if they have to list again.
	aftermath = 2 * time.Minute
	interval  = 3 * time.Second
	// renewDeadline is when a leader that cannot renew its lease exits.
	renewDeadline = 10 * time.Second
)

// Watcher remembers the last outage.
type Watcher struct{ lastSeen atomic.Pointer[time.Time] }

// Recent reports whether Watch has seen an outage whose aftermath is not over.
func (w *Watcher) Recent() bool {
	last := w.lastSeen.Load()
	return last != nil && time.Since(*last) < aftermath
}

// Watch reads the controller's lease now, and then in the background until ctx ends. An outage ends
// the leader, so a lease that was abandoned before this process began counts as one.
func Watch(ctx context.Context, api client.Reader, lease client.ObjectKey) *Watcher {
	w := &Watcher{}
	read := func(ctx context.Context) coordinationv1.LeaseSpec {
		ctx, cancel := context.WithTimeout(ctx, renewDeadline)
		defer cancel()
		var stored coordinationv1.Lease
		err := api.Get(ctx, lease, &stored)
		if _, answered := errors.AsType[*apierrors.StatusError](err); err != nil && !answered {
			w.lastSeen.Store(new(time.Now()))
		}
		return stored.Spec
	}
	first := read(ctx)
	held := ptr.Deref(first.HolderIdentity, "") != "" && first.RenewTime != nil
	if held && time.Since(first.RenewTime.Time) > renewDeadline {
		w.lastSeen.Store(new(time.Now()))
	}
	go wait.UntilWithContext(ctx, func(ctx context.Context) { read(ctx) }, interval)
	return w
}

type contextKey struct{}

// NewContext hands a watcher to the controller, whose constructor is released and cannot take one.
func NewContext(ctx context.Context, w *Watcher) context.Context {
	return context.WithValue(ctx, contextKey{}, w)
}

// FromContext returns what NewContext was given, or else a watcher that never sees an outage.
func FromContext(ctx context.Context) *Watcher {
	if w, ok := ctx.Value(contextKey{}).(*Watcher); ok {
		return w
	}
	return &Watcher{}
}
