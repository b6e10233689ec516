package clustermetrics

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	testingclock "k8s.io/utils/clock/testing"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// upgrading is a cluster with one node of four on the new version, which waits for a reason.
func upgrading(reason string) *v1.SearchCluster {
	return &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "logs", UID: "first"},
		Spec:       v1.SearchClusterSpec{Engine: v1.OpenSearch, Version: "3.5.0"},
		Status: v1.SearchClusterStatus{
			Phase: v1.PhaseUpgrading, Health: v1.HealthYellow, Version: "2.19.1",
			NodeSets:     []v1.NodeSetStatus{{Name: "data", Desired: 4, Available: 3, Updated: 1}},
			Certificates: []v1.CertificateStatus{{Name: "http", NotAfter: metav1.Unix(86400, 0)}},
			Conditions: []metav1.Condition{
				{Type: v1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason},
				{Type: v1.ConditionReconciling, Status: metav1.ConditionTrue, Reason: reason},
			},
		},
	}
}

// scraped maps each series, as its short name and the values of its own labels, to its value.
func scraped(t *testing.T, c *collector) map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(c))
	gathered, err := registry.Gather()
	require.NoError(t, err)
	series := map[string]float64{}
	for _, family := range gathered {
		for _, metric := range family.GetMetric() {
			key := strings.TrimPrefix(family.GetName(), "shardwarden_cluster_")
			for _, label := range metric.GetLabel() {
				if expected, shared := map[string]string{"namespace": "team", "searchcluster": "logs"}[label.GetName()]; shared {
					assert.Equal(t, expected, label.GetValue())
				} else {
					key += " " + label.GetValue()
				}
			}
			series[key] = metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
		}
	}
	return series
}

func TestAnUpgradeShowsItsProgressAndWhatHeldItBack(t *testing.T) {
	clock := testingclock.NewFakeClock(time.Unix(0, 0))
	c := newCollector(clock)
	for _, reason := range []string{"ShardsRecovered", "ShardsRecovered", "PodStarting", "ShardsRecovered"} {
		c.OnUpdate(nil, upgrading(reason))
		clock.Step(10 * time.Second)
	}

	assert.Equal(t, map[string]float64{
		"info 3.5.0 OpenSearch Upgrading 2.19.1": 1,

		"health green": 0, "health yellow": 1, "health red": 0, "health unknown": 0,
		"condition Ready": 0, "condition Reconciling": 1, "condition Stalled": 0,
		"nodes data desired": 4, "nodes data available": 3, "nodes data updated": 1,
		"blocked_seconds_total ShardsRecovered": 30, "blocked_seconds_total PodStarting": 10,
		"waiting_seconds ShardsRecovered": 10, "upgrade_progress_ratio": 0.25,
		"certificate_expiry_timestamp_seconds http": 86400,
	}, scraped(t, c))

	done := upgrading("Running")
	done.Status.Version, done.Status.Conditions[0].Status = "3.5.0", metav1.ConditionTrue
	c.OnUpdate(nil, done)
	clock.Step(time.Hour)

	series := scraped(t, c)
	assert.Subset(t, series, map[string]float64{"upgrade_progress_ratio": 1, "blocked_seconds_total ShardsRecovered": 30})
	for _, gone := range []string{"waiting_seconds ShardsRecovered", "blocked_seconds_total Running",
		"info 3.5.0 OpenSearch Upgrading 2.19.1"} {
		assert.NotContains(t, series, gone)
	}
}

func TestAnUpgradeThatIsNotYetSeenDoesNotLookFinished(t *testing.T) {
	c, edited := newCollector(testingclock.NewFakeClock(time.Unix(0, 0))), upgrading("Running")
	edited.Generation, edited.Status.NodeSets[0].Updated = 1, 4
	c.OnAdd(edited, false)

	assert.NotContains(t, scraped(t, c), "upgrade_progress_ratio")
}

func TestAnUpgradeIsUnfinishedWhileItsLastNodeIsAway(t *testing.T) {
	c, stuck := newCollector(testingclock.NewFakeClock(time.Unix(0, 0))), upgrading("ImagePullFailed")
	stuck.Status.Version, stuck.Status.NodeSets[0].Updated = "3.5.0", 4
	stuck.Status.PendingNodes = []v1.PendingNode{{Name: "logs-data-0", Step: v1.StepJoin}}
	c.OnAdd(upgrading("ShardsRecovered"), true)
	c.OnUpdate(nil, stuck)

	assert.InDelta(t, 0.75, scraped(t, c)["upgrade_progress_ratio"], 0)
}

func TestADeletedClusterLeavesNoSeries(t *testing.T) {
	terminating := upgrading("LastCopy")
	terminating.DeletionTimestamp = new(metav1.Now())
	for name, remove := range map[string]func(*collector){
		"seen":                func(c *collector) { c.OnDelete(upgrading("LastCopy")) },
		"missed by the watch": func(c *collector) { c.OnDelete(toolscache.DeletedFinalStateUnknown{Key: "team/logs"}) },
		"held by a finalizer": func(c *collector) { c.OnUpdate(nil, terminating) },
	} {
		c := newCollector(testingclock.NewFakeClock(time.Unix(0, 0)))
		c.OnAdd(upgrading("LastCopy"), true)
		require.NotEmpty(t, scraped(t, c))
		remove(c)
		assert.Empty(t, scraped(t, c), name)
	}
}

// withSchedule adds an hourly one, whose last success ended at 00:10.
func withSchedule(cluster *v1.SearchCluster) *v1.SearchCluster {
	cluster.Spec.Snapshots = &v1.Snapshots{Schedules: []v1.SnapshotSchedule{{Name: "hourly", Schedule: "0 * * * *"}}}
	cluster.Status.SnapshotSchedules = []v1.SnapshotScheduleStatus{
		{Name: "hourly", Since: metav1.Unix(0, 0), LastSuccessTime: new(metav1.Unix(600, 0))},
	}
	return cluster
}

func TestASnapshotIsOverdueFromTheFirstRunThatIsOwed(t *testing.T) {
	clock := testingclock.NewFakeClock(time.Unix(3000, 0))
	c, cluster := newCollector(clock), withSchedule(upgrading("LastCopy"))
	c.OnAdd(cluster, true)
	assert.Subset(t, scraped(t, c), map[string]float64{
		"snapshot_last_success_timestamp_seconds hourly": 600, "snapshot_overdue_seconds hourly": 0,
	})

	clock.SetTime(time.Unix(9000, 0))
	assert.Subset(t, scraped(t, c), map[string]float64{"snapshot_overdue_seconds hourly": 5400})

	cluster.Status.SnapshotSchedules[0].LastSuccessTime = nil
	c.OnUpdate(nil, cluster)
	assert.Subset(t, scraped(t, c), map[string]float64{"snapshot_overdue_seconds hourly": 5400}, "one that never ran too")
}

func TestTheAlertsAndTheDashboardReadOnlyWhatIsExported(t *testing.T) {
	alerts, err := os.ReadFile(repo.Path("charts/shardwarden/files/alerts.yaml"))
	require.NoError(t, err)
	dashboard, err := os.ReadFile(repo.Path("charts/shardwarden/files/dashboard.json"))
	require.NoError(t, err)
	c := newCollector(testingclock.NewFakeClock(time.Unix(0, 0)))
	cluster := withSchedule(upgrading("LastCopy"))
	cluster.Status.Phase, cluster.Status.Notices = v1.PhaseHibernated, []v1.Notice{{Reason: "EvictionsHeld"}}
	c.OnAdd(cluster, true)
	exported := slices.Collect(maps.Keys(scraped(t, c)))

	read := regexp.MustCompile(`shardwarden_cluster_(\w+)(?:\{\w+="(\w+)"\})?`).
		FindAllStringSubmatch(string(alerts)+string(dashboard), -1)
	require.NotEmpty(t, read)
	for _, match := range read {
		assert.True(t, slices.ContainsFunc(exported, func(series string) bool {
			words := strings.Fields(series)
			return words[0] == match[1] && (match[2] == "" || slices.Contains(words[1:], match[2]))
		}), match[0])
	}
}

func TestANamesakeInheritsNoWaits(t *testing.T) {
	c, namesake := newCollector(testingclock.NewFakeClock(time.Unix(0, 0))), upgrading("PodCreating")
	namesake.UID = "second"
	c.OnAdd(upgrading("LastCopy"), true)
	c.OnUpdate(nil, namesake)

	assert.NotContains(t, scraped(t, c), "blocked_seconds_total LastCopy")
}
