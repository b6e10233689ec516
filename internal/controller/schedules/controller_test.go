package schedules

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// repository is an engine with the one repository "backups". A snapshot runs for as long as takes says.
type repository struct {
	now       func() time.Time
	snapshots map[string]*snapshot
	takes     time.Duration
	// outcome is the state in which new snapshots end. Without one, they are refused.
	outcome   string
	loseReply func() bool
	// started and deleted list the changes in order, and overlaps counts those that were made beside a running one.
	started, deleted []string
	overlaps         int
}

type snapshot struct {
	ends    time.Time
	outcome string
}

func (r *repository) state(s *snapshot) string {
	if r.now().Before(s.ends) {
		return engine.SnapshotRunning
	}
	return s.outcome
}

func (r *repository) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	name, listed := path.Base(request.URL.Path), []any{}
	for other, s := range r.snapshots {
		if request.Method != http.MethodGet && r.state(s) == engine.SnapshotRunning {
			r.overlaps++
		}
		if name == "_all" || name == other {
			listed = append(listed, map[string]any{
				"snapshot": other, "state": r.state(s), "end_time_in_millis": s.ends.UnixMilli(), "reason": "a node left",
			})
		}
	}
	switch {
	case request.Method == http.MethodGet:
		_ = json.NewEncoder(w).Encode(map[string]any{"snapshots": listed})
		return
	case request.Method == http.MethodDelete:
		delete(r.snapshots, name)
		r.deleted = append(r.deleted, name)
	case r.snapshots[name] != nil || r.outcome == "":
		http.Error(w, `{"error": {"type": "repository_exception", "reason": "access denied"}}`, http.StatusBadRequest)
		return
	default:
		r.snapshots[name], r.started = &snapshot{r.now().Add(r.takes), r.outcome}, append(r.started, name)
	}
	if r.loseReply != nil && r.loseReply() {
		panic(http.ErrAbortHandler)
	}
}

type world struct {
	*fixture.FeatureWorld
	*repository
	t *testing.T
}

// newWorld begins on 1 January 2030, at 00:00:30.
func newWorld(t *testing.T, schedules ...v1.SnapshotSchedule) world {
	r := &repository{snapshots: map[string]*snapshot{}, takes: 10 * time.Second, outcome: engine.SnapshotSucceeded}
	w := world{fixture.NewFeatureWorld(t, v1.SearchClusterSpec{
		Engine: v1.OpenSearch, Version: "2.19.1",
		Snapshots: &v1.Snapshots{Repositories: []v1.Repository{{Name: "backups"}}, Schedules: schedules},
	}, r), r, t}
	r.now = w.Clock.Now
	return w
}

func hourly(retention v1.SnapshotRetention) v1.SnapshotSchedule {
	return v1.SnapshotSchedule{Name: "hourly", Schedule: "0 * * * *", Repository: "backups", Retention: retention}
}

// run makes the passes that the controller asks for.
func (w world) run(span time.Duration) {
	for end := w.Clock.Now().Add(span); w.Clock.Now().Before(end); {
		result, _ := Controller{w.Env}.Reconcile(w.t.Context(), fixture.Logs)
		w.Wait(min(max(result.RequeueAfter, time.Second), end.Sub(w.Clock.Now())))
	}
}

func (w world) status() v1.SnapshotScheduleStatus { return w.Stored().Status.SnapshotSchedules[0] }

// times has the hours and minutes in the names.
func times(names []string) (found []string) {
	for _, name := range names {
		parts := strings.Split(name, "-")
		found = append(found, parts[len(parts)-2])
	}
	return found
}

func (w world) kept() []string { return times(slices.Sorted(maps.Keys(w.snapshots))) }

func TestRunsFollowTheScheduleInItsTimeZone(t *testing.T) {
	w := newWorld(t, v1.SnapshotSchedule{
		Name: "nightly", Schedule: "0 3 * * *", TimeZone: "Europe/Berlin", Repository: "backups",
	})

	w.run(27 * time.Hour)

	assert.Equal(t, []string{"logs-nightly-20300101-0200-75666699", "logs-nightly-20300102-0200-75666699"}, w.started)
	status := w.status()
	assert.Equal(t, "backups/"+w.started[1], status.LastSuccess)
	assert.Equal(t, "2030-01-02T02:00:10Z", status.LastSuccessTime.UTC().Format(time.RFC3339))
	assert.Equal(t, "2030-01-03T02:00:00Z", status.NextScheduleTime.UTC().Format(time.RFC3339))
	assert.Empty(t, status.Message)
	writes := w.Writes
	w.run(10 * time.Hour)
	assert.Equal(t, writes, w.Writes)
}

func TestMissedRunsAreMadeUpOnceEvenWithoutTheStatus(t *testing.T) {
	w := newWorld(t, hourly(v1.SnapshotRetention{}))
	w.run(90 * time.Minute)
	w.Wait(5 * time.Hour)
	w.EditCluster(func(cluster *v1.SearchCluster, _ *record.Record) { cluster.Status.SnapshotSchedules = nil })

	w.run(time.Hour)

	assert.Equal(t, []string{"0100", "0600", "0700"}, times(w.started))
}

func TestRunsNeverOverlap(t *testing.T) {
	one := v1.SnapshotSchedule{
		Name: "often", Schedule: "*/5 * * * *", Repository: "backups", Retention: v1.SnapshotRetention{MaxCount: 1},
	}
	other := one
	other.Name = "often-too"
	w := newWorld(t, one, other)
	w.takes = 6 * time.Minute

	w.run(44 * time.Minute)

	assert.Zero(t, w.overlaps)
	assert.Len(t, w.started, 7)
	for i, name := range w.started {
		assert.Equal(t, i%2 == 1, strings.Contains(name, "too"), "they take turns: %v", w.started)
	}
	assert.LessOrEqual(t, len(w.snapshots), 3, "a schedule that is always due still prunes")
}

func TestRetention(t *testing.T) {
	for name, test := range map[string]struct {
		retention v1.SnapshotRetention
		kept      []string
	}{
		"none":             {v1.SnapshotRetention{}, []string{"0100", "0200", "0300", "0400", "0500"}},
		"by count":         {v1.SnapshotRetention{MaxCount: 2}, []string{"0400", "0500"}},
		"by age":           {v1.SnapshotRetention{MaxAge: "3h"}, []string{"0300", "0400", "0500"}},
		"minCount wins":    {v1.SnapshotRetention{MaxAge: "1m", MinCount: 2}, []string{"0400", "0500"}},
		"the newest stays": {v1.SnapshotRetention{MaxAge: "1m"}, []string{"0500"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, hourly(test.retention))
			w.run(5*time.Hour + 30*time.Minute)
			assert.Equal(t, test.kept, w.kept())
		})
	}
}

func TestRetentionSparesAllThatIsNotTheSchedulesOwn(t *testing.T) {
	w := newWorld(t, hourly(v1.SnapshotRetention{MaxCount: 1}))
	others := []string{
		"by-hand", "logs-hourly-20290101-0100", "logs-hourly-2-20290101-0100-75666699", "logs-manual-20290101-010000",
		historyOf("logs", "an earlier cluster", "hourly", nil).nameFor(time.Date(2029, 1, 1, 1, 0, 0, 0, time.UTC)),
	}
	for _, name := range others {
		w.snapshots[name] = &snapshot{outcome: engine.SnapshotSucceeded}
	}

	w.run(150 * time.Minute)

	assert.Equal(t, []string{"0100"}, times(w.deleted))
	assert.Subset(t, slices.Collect(maps.Keys(w.snapshots)), others)
}

func TestNothingIsDeletedWhileNewSnapshotsFail(t *testing.T) {
	for outcome, message := range map[string]string{"PARTIAL": "ended as PARTIAL (a node left)", "": "access denied"} {
		w := newWorld(t, hourly(v1.SnapshotRetention{MaxAge: "150m"}))
		w.run(170 * time.Minute)
		w.outcome = outcome
		w.NewEvents()

		w.run(3 * time.Hour)

		assert.Empty(t, w.deleted)
		assert.Contains(t, w.status().Message, message)
		assert.Contains(t, w.status().LastSuccess, "-0200-")
		assert.Equal(t, 3, strings.Count(w.NewEvents(), "Warning ScheduledSnapshotFailed"))

		w.outcome = engine.SnapshotSucceeded
		w.run(3 * time.Hour)
		assert.Equal(t, []string{"0700", "0800"}, w.kept())
	}
}

func TestARunThatTheRepositoryNeverListsHasFailed(t *testing.T) {
	w := newWorld(t, hourly(v1.SnapshotRetention{MaxAge: "150m"}))
	w.run(170 * time.Minute)
	good := maps.Clone(w.snapshots)
	w.takes = 10 * time.Minute

	for range 3 * 60 {
		w.run(time.Minute)
		maps.DeleteFunc(w.snapshots, func(name string, _ *snapshot) bool { return good[name] == nil })
	}

	assert.Empty(t, w.deleted)
	assert.Contains(t, w.status().Message, "the repository does not have it")
}

func TestARunWaitsWhileItWouldBeIncompleteOrNotOurs(t *testing.T) {
	for message, change := range map[string]func(*v1.SearchCluster, *record.Record){
		"the cluster is red":   func(c *v1.SearchCluster, _ *record.Record) { c.Status.Health = v1.HealthRed },
		"is hibernated":        func(c *v1.SearchCluster, _ *record.Record) { c.Status.Phase = v1.PhaseHibernated },
		"yet to be restored":   func(c *v1.SearchCluster, _ *record.Record) { c.Spec.Snapshots.Restore = &v1.Restore{} },
		"backups is not ready": func(_ *v1.SearchCluster, kept *record.Record) { kept.Repositories = nil },
		"not those of cluster": func(_ *v1.SearchCluster, kept *record.Record) { kept.ClusterUUID = "another" },
	} {
		w := newWorld(t, hourly(v1.SnapshotRetention{}))
		w.EditCluster(change)

		w.run(61 * time.Minute)

		assert.Empty(t, w.started, message)
		assert.Contains(t, w.status().Message, message)
	}
}

func TestCrashesAndLostRepliesNeitherDoubleNorSkipARun(t *testing.T) {
	for seed := range uint64(30) {
		w, random := newWorld(t, hourly(v1.SnapshotRetention{MaxCount: 2})), rand.New(rand.NewPCG(seed, 0))
		w.run(time.Minute)
		w.loseReply = func() bool { return random.IntN(2) == 0 }
		w.Fail = func() error { return []error{nil, errors.New("the controller has crashed")}[random.IntN(2)] }

		for range 4 {
			w.run(time.Duration(55+random.IntN(6)) * time.Minute)
			w.Wait(time.Duration(random.IntN(5)) * time.Minute)
		}
		w.run(time.Date(2030, 1, 1, 4, 50, 0, 0, time.UTC).Sub(w.Clock.Now()))

		require.Equal(t, []string{"0100", "0200", "0300", "0400"}, times(w.started), "seed %d", seed)
		require.Equal(t, []string{"0300", "0400"}, w.kept(), "seed %d", seed)
		require.Zero(t, w.overlaps, "seed %d", seed)
	}
}
