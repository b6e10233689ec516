package logincache

import (
	"context"
	"errors"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAFlushWaitsForLoginsUnderWayAndIsTriedUntilItWorksOrTheyExpire(t *testing.T) {
	var flush Flush
	changed := time.Now()
	calls := func(after time.Duration, outcome error) (called bool) {
		flush.RunIfDue(t.Context(), changed.Add(after), func(context.Context, string, string, url.Values, any, any) error {
			called = true
			return outcome
		})
		return called
	}
	assert.False(t, calls(time.Minute, nil), "nothing has changed")

	flush.Schedule(changed)
	assert.False(t, calls(time.Second, nil))
	assert.True(t, calls(10*time.Second, errors.New("no answer")))
	assert.True(t, calls(20*time.Second, nil))
	assert.False(t, calls(30*time.Second, nil))

	flush.Schedule(changed)
	assert.False(t, calls(time.Hour, nil))
}

func TestChangesWithoutEndDelayAFlushForHalfAMinuteAtMost(t *testing.T) {
	var flush Flush
	began := time.Now()
	var flushedAt []int
	for second := range 120 {
		now := began.Add(time.Duration(second) * time.Second)
		flush.RunIfDue(t.Context(), now, func(context.Context, string, string, url.Values, any, any) error {
			flushedAt = append(flushedAt, second)
			return nil
		})
		if second <= 70 {
			flush.Schedule(now)
		}
	}
	assert.Equal(t, []int{30, 60, 75}, flushedAt)
}
