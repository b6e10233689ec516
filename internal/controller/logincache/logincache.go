// Package logincache makes OpenSearch forget the logins of users that have been changed or deleted.
//
// OpenSearch empties its cache of logins with every change. But a login that it is just checking is cached
// afterwards, with the old password and roles. Several changes in a row make that likely for a busy client.
package logincache

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const (
	// checkTime is far more than checking a password takes.
	checkTime = 5 * time.Second
	// longestDelay keeps a user that is written in every pass from putting off the flush for all others.
	longestDelay = 30 * time.Second
	// lifetime is the default of plugins.security.cache.ttl_minutes.
	lifetime = time.Hour
)

// Call sends a request to the engine.
type Call func(ctx context.Context, method, path string, query url.Values, body, reply any) error

// FlushNow empties the cache on every node.
func FlushNow(ctx context.Context, call Call) error {
	return call(ctx, http.MethodDelete, "/_plugins/_security/api/cache", nil, nil, nil)
}

// Flush is a flush of one cluster's cache that may be owed. The zero value owes none.
type Flush struct {
	// changed is the time of the latest change, and waitingSince that of the first one that no flush has followed.
	changed, waitingSince time.Time
}

// Outdates reports whether a write to a user that existed may have been carried out, given its outcome.
func Outdates(err error) bool {
	refused, isRefusal := errors.AsType[*searchapi.Refusal](err)
	return !isRefusal || refused.Status >= http.StatusInternalServerError
}

// Schedule follows such a write.
func (f *Flush) Schedule(now time.Time) {
	if !f.Owed(now) {
		f.waitingSince = now
	}
	f.changed = now
}

// Owed reports whether an outdated login may still be cached.
func (f *Flush) Owed(now time.Time) bool { return !f.changed.IsZero() && now.Sub(f.changed) < lifetime }

// RunIfDue leaves a flush that fails to the next pass.
func (f *Flush) RunIfDue(ctx context.Context, now time.Time, call Call) {
	settled := now.Sub(f.changed) >= checkTime
	if !f.Owed(now) || !settled && now.Sub(f.waitingSince) < longestDelay {
		return
	}
	if err := FlushNow(ctx, call); err != nil {
		log.FromContext(ctx).Info("The cache of logins is not flushed", "error", err.Error())
		return
	}
	f.waitingSince = now
	if settled {
		f.changed = time.Time{}
	}
}
