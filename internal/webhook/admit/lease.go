package admit

import (
	"context"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// maxLeaseAge is how long the controller may have been away before its facts no longer count.
const maxLeaseAge = 10 * time.Second

// lease is the controller's. It stands in for a timestamp on the facts, which would be a write every 30 s.
type lease struct {
	api client.Reader
	// namespace is the operator's own.
	namespace string
	renewed   atomic.Pointer[time.Time]
}

// held reads the lease again only once the renewal that it last saw is too old.
func (l *lease) held(ctx context.Context) bool {
	if last := l.renewed.Load(); last != nil && time.Since(*last) < maxLeaseAge {
		return true
	}
	var stored coordinationv1.Lease
	err := l.api.Get(ctx, client.ObjectKey{Namespace: l.namespace, Name: names.Controller}, &stored)
	if err != nil || stored.Spec.RenewTime == nil {
		return apierrors.IsNotFound(err) // the controller runs without leader election
	}
	l.renewed.Store(&stored.Spec.RenewTime.Time)
	return time.Since(stored.Spec.RenewTime.Time) < maxLeaseAge
}
