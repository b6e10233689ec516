package reconcile

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/engineclient"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/controller/hosts"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/membership"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// memory is what one pass leaves for the next. Losing it delays work, and endangers nothing.
type memory struct {
	uid               types.UID
	pending           executor.Pending
	masterless, stale timer
	membership        membership.Tracker
	hosts             hosts.Tracker
	masterSince       time.Time
	security          securityMemory
	reporting
	reason      string
	reasonSince time.Time
	unlisted    unlisted
	// failures is the calls about snapshots that have failed under the generation failuresOf.
	failures   map[step.BackupCall]input.Failure
	failuresOf int64
	// settingsFailure is that of spec.clusterSettings, under the generation settingsFailureOf.
	settingsFailure   input.Failure
	settingsFailureOf int64
	access            engineclient.Access
	routing           searchapi.Memo
	inspections       map[types.UID]*inspection
	accountFailure    *step.Wait
}

// memoryOf needs no lock beyond the map's: the work queue never runs two passes for one cluster.
func (c *Controller) memoryOf(cluster *v1.SearchCluster) *memory {
	key := client.ObjectKeyFromObject(cluster)
	if stored, ok := c.memories.Load(key); ok && stored.(*memory).uid == cluster.UID {
		return stored.(*memory)
	}
	fresh := &memory{uid: cluster.UID}
	c.memories.Store(key, fresh)
	return fresh
}

func (m *memory) unchangedFor(now time.Time, reason string) time.Duration {
	if reason != m.reason {
		m.reason, m.reasonSince = reason, now
	}
	return now.Sub(m.reasonSince)
}

// timer is an unbroken run of passes in which something has held.
type timer struct{ since time.Time }

// lasts returns 0 unless it holds now, and otherwise at least a nanosecond.
func (s *timer) lasts(now time.Time, holds bool) time.Duration {
	if !holds {
		s.since = time.Time{}
		return 0
	}
	if s.since.IsZero() {
		s.since = now
	}
	return max(now.Sub(s.since), time.Nanosecond)
}
