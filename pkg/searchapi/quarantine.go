package searchapi

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	// restAfterFlood is how long a node that sent too much is left alone.
	restAfterFlood = time.Minute
	// forgetAfter ends the quarantine of a read that nobody asks for any more.
	forgetAfter = 2 * restAfterFlood
)

// Quarantine keeps nodes that hang or flood from taking their callers' time. A read that has done
// either fails at once from then on, with the same error, and is repeated in the background until it ends well.
type Quarantine struct {
	held *cache.Expiring
}

type hold struct {
	failure error
	retryAt time.Time
	retried atomic.Bool
}

// NewQuarantine makes one for any number of clients.
func NewQuarantine() *Quarantine { return &Quarantine{held: cache.NewExpiring()} }

// Guard returns a client whose reads are subject to the quarantine.
func (q *Quarantine) Guard(client *Client) *Client {
	guarded := *client
	guarded.quarantine = q
	return &guarded
}

// subjectToQuarantine leaves out snapshots, whose caller would count one replayed timeout as a failure
// that lasts. It leaves out explanations too, or one slow shard would keep all others from being explained.
func subjectToQuarantine(method, path string) bool {
	return method == http.MethodGet && !strings.HasPrefix(path, "/_snapshot")
}

// read calls get, which discards the reply if it is given no result.
func (q *Quarantine) read(
	ctx context.Context, target string, result any, get func(ctx context.Context, result any) error,
) error {
	known, isHeld := q.held.Get(target)
	if !isHeld {
		return q.note(target, get(ctx, result))
	}
	held := known.(*hold)
	if !time.Now().Before(held.retryAt) && held.retried.CompareAndSwap(false, true) {
		go func() { _ = q.note(target, get(context.WithoutCancel(ctx), nil)) }()
	}
	return held.failure
}

func (q *Quarantine) note(target string, failure error) error {
	if garbage, ok := errors.AsType[*unreadable](failure); ok && garbage.large {
		q.held.Set(target, &hold{failure: failure, retryAt: time.Now().Add(restAfterFlood)}, forgetAfter)
	} else if network, ok := errors.AsType[net.Error](failure); ok && network.Timeout() {
		// Waiting costs nothing, so the next try may begin at once.
		q.held.Set(target, &hold{failure: failure}, forgetAfter)
	} else {
		q.held.Delete(target)
	}
	return failure
}
