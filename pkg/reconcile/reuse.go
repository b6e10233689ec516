package reconcile

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/clock"
)

// reuseFor is how long an answer that only informs, and opens no gate, is used again.
const reuseFor = 8 * time.Second

// The keys of Controller.answers.
type (
	inventoryOf      types.UID
	storageClassesOf types.UID
	warningsIn       string
	symptomOfPod     podOfCluster
	namesakeOf       podOfCluster
)

type latestSnapshotOf struct {
	cluster    types.UID
	generation int64
}

type podOfCluster struct {
	cluster types.UID
	pod     string
}

// reuse returns the recent answer for a key, or else finds one.
func reuse[V any](c *Controller, key any, find func() V) V {
	if answer, found := c.answers().Get(key); found {
		return answer.(V)
	}
	answer := find()
	c.answers().Set(key, answer, reuseFor+time.Nanosecond) // the cache leaves out the last instant
	return answer
}

func (c *Controller) answers() *cache.Expiring {
	c.answersOnce.Do(func() { c.answerCache = cache.NewExpiringWithClock(readingClock{reads: c.Clock}) })
	return c.answerCache
}

// readingClock widens a PassiveClock for the cache, which only reads the time.
type readingClock struct {
	clock.RealClock
	reads clock.PassiveClock
}

func (c readingClock) Now() time.Time { return c.reads.Now() }
