package executor

import (
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CacheTimeout ends the wait for a write that the cache will never show, such as an object that somebody deleted at
// once. Preconditions and Executor.Confirm still guard the next step.
const CacheTimeout = 15 * time.Second

// Pending is the writes for one owner that the cache has yet to show. It is kept from pass to pass.
type Pending struct{ writes []write }

type write struct {
	// object stands for the kind and the name.
	object client.Object
	// shown checks the cached object, which is nil if there is none.
	shown func(cached client.Object) bool
	until time.Time
}

func (p *Pending) expect(now time.Time, object client.Object, shown func(cached client.Object) bool) {
	p.writes = append(p.writes, write{object: object, shown: shown, until: now.Add(CacheTimeout)})
}

// ExpectChange relies on the write's optimistic lock: any version but the one that it replaced includes it.
func (p *Pending) ExpectChange(now time.Time, before, after client.Object) {
	if replaced := before.GetResourceVersion(); replaced != after.GetResourceVersion() {
		p.expect(now, after, func(cached client.Object) bool {
			return cached == nil || cached.GetResourceVersion() != replaced
		})
	}
}

// CacheBehind reports whether a pass has to wait. cached finds the cache's object of the same kind and name, or nil.
func (p *Pending) CacheBehind(now time.Time, cached func(like client.Object) client.Object) bool {
	p.writes = slices.DeleteFunc(p.writes, func(w write) bool { return now.After(w.until) || w.shown(cached(w.object)) })
	return len(p.writes) > 0
}
