// Package schedules takes and prunes scheduled snapshots. A snapshot's name says whose it is and when it was due, so
// the repository is the only record, and the engine itself refuses a run that would be doubled.
package schedules

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	dueLayout = "20060102-1504"
	// pruneWindow is for how long after a success pruning goes before a run that is already due. A schedule whose
	// runs outlast its period would otherwise never prune.
	pruneWindow = 2 * time.Minute
)

// listed is a snapshot as the repository's index has it.
type listed struct{ Snapshot, State string }

// run is one of a schedule's own snapshots.
type run struct {
	listed
	due time.Time
}

func (r run) succeeded() bool { return r.State == engine.SnapshotSucceeded }

// history is what a repository holds of one schedule.
type history struct {
	prefix, suffix string
	// runs has the newest first.
	runs []run
}

// historyOf goes by the cluster's UUID too: a cluster that starts empty under an old name must not prune the
// snapshots that have its predecessor's data.
func historyOf(cluster, uuid, schedule string, all []listed) history {
	sum := sha256.Sum256([]byte(uuid))
	h := history{prefix: cluster + "-" + schedule + "-", suffix: "-" + hex.EncodeToString(sum[:4])}
	for _, snapshot := range all {
		due, err := time.Parse(dueLayout, strings.TrimSuffix(strings.TrimPrefix(snapshot.Snapshot, h.prefix), h.suffix))
		if err == nil && h.nameFor(due) == snapshot.Snapshot {
			h.runs = append(h.runs, run{snapshot, due})
		}
	}
	slices.SortFunc(h.runs, func(a, b run) int { return b.due.Compare(a.due) })
	return h
}

func (h history) nameFor(due time.Time) string {
	return h.prefix + due.UTC().Format(dueLayout) + h.suffix
}

// newestGood is nil if no run has succeeded.
func (h history) newestGood() *run {
	if i := slices.IndexFunc(h.runs, run.succeeded); i >= 0 {
		return &h.runs[i]
	}
	return nil
}

// lastDue is the latest of the runs that are due from first on. However many were missed, only that one is made up.
func lastDue(runs cron.Schedule, first, now time.Time) time.Time {
	for next := runs.Next(first); !next.IsZero() && !next.After(now); next = runs.Next(next) {
		first = next
	}
	return first
}

// expired is the oldest snapshot that the retention does not keep. It is nil unless the newest run has succeeded.
func (h history) expired(retention v1.SnapshotRetention, now time.Time) (oldest *run) {
	if len(h.runs) == 0 || !h.runs[0].succeeded() {
		return nil
	}
	newerGood := 0
	for i, r := range h.runs {
		tooMany := retention.MaxCount > 0 && newerGood >= int(retention.MaxCount)
		tooOld := retention.AgeLimit() > 0 && now.Sub(r.due) > retention.AgeLimit()
		protected := r.succeeded() && newerGood < max(1, int(retention.MinCount))
		if (tooMany || tooOld) && !protected && r.State != engine.SnapshotRunning {
			oldest = &h.runs[i]
		}
		if r.succeeded() {
			newerGood++
		}
	}
	return oldest
}
