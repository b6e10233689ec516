package routing

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner/allocation"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// maxRetryQuestions bounds the explanations that a pass asks for, to find a copy that is worth a retry.
const maxRetryQuestions = 10

// retryFailedAllocations gives the copies that the engine has given up on another chance, once nothing else
// stands in their way. The retry wipes the engine's count of failures, so ours is recorded.
func (w *writer) retryFailedAllocations(ask *input.Questions) {
	c, done := w.c, allocation.RetriesDone(w.c.Model)
	w.Retries = done
	due := done.Count < len(allocation.RetryDelays) && c.Since(done.Last.Time) >= allocation.RetryDelays[done.Count]
	if !due || c.ReadOnly() != nil || c.Paused() || c.Observed().CannotRetry {
		return
	}
	failed := c.Shards().Failed()
	for _, ref := range failed[:min(len(failed), maxRetryQuestions)] {
		c.Explain(ask, ref)
	}
	// What the gates have asked counts too, which covers the copies that fail to move.
	if !c.ExplainedBy(engine.MaxRetryDecider) {
		return
	}
	w.Retries = record.Retries{Count: done.Count + 1, Last: metav1.NewTime(c.Now()).Rfc3339Copy()}
	w.Announce(step.Upkeep(step.RetryAllocations{}), "RetryingAllocations",
		"Retrying the shards whose allocation has failed, attempt %d of %d", w.Retries.Count, len(allocation.RetryDelays))
}
