package allocation

import (
	"slices"
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// RetryDelays has, for each retry of failed allocations, the time since the one before. A retry is recorded
// before it is sent, so a crash can cost one.
var RetryDelays = [...]time.Duration{0, time.Minute, time.Minute, 2 * time.Minute, 2 * time.Minute}

// retryEffect is how long after a retry its copies may look as if they had never failed.
const retryEffect = time.Minute

// RetriesDone counts our retries of failed allocations. It starts afresh when the failures have ended, and when
// their cause may have: with a block that is yet to be lifted, or with a new pod.
func RetriesDone(m *model.Model) record.Retries {
	done, state := m.Observed().Record.AllocationRetries, m.Engine()
	if done.Count <= 0 {
		return record.Retries{}
	}
	newPod := m.Nodes().Any(func(n *model.Node) bool {
		return n.Member() != nil && n.Pod().CreationTimestamp.After(done.Last.Time) &&
			n.Pod().CreationTimestamp.Time.Before(m.Now().Truncate(time.Second))
	})
	unsettled := slices.ContainsFunc(state.Shards, func(shard engine.Shard) bool {
		return slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool {
			return c.Failed || c.State == engine.Initializing || c.State == engine.Relocating
		})
	})
	ended := !unsettled && (state.Health == v1.HealthGreen || m.Since(done.Last.Time) > retryEffect)
	if ended || newPod || state.ReadOnly != "" {
		return record.Retries{}
	}
	return done
}

// FailedTooOften is the wait for a copy of the shard that only the engine's limit on attempts holds back.
func FailedTooOften(c *decision.Cluster, shard engine.ShardID) *step.Wait {
	const message = "a copy of shard %s has failed to recover so often that the allocation decider max_retry says no"
	switch {
	case c.ReadOnly() != nil:
		return c.ReadOnly()
	case c.Observed().CannotRetry:
		return step.Stalled("", message+"; fix the cause, and send POST _cluster/reroute?retry_failed=true", shard)
	case RetriesDone(c.Model).Count < len(RetryDelays):
		return step.Waiting("", message+"; it will be retried", shard)
	}
	return step.Stalled("", message+", also after %d retries; fix the cause that GET _cluster/allocation/explain "+
		"names, and send POST _cluster/reroute?retry_failed=true", shard, len(RetryDelays))
}
