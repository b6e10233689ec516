//go:build e2e && long

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func everyMinute(spec *v1.SearchClusterSpec) {
	spec.Snapshots.Schedules = []v1.SnapshotSchedule{
		{Name: "often", Schedule: "* * * * *", Repository: "backups", Retention: v1.SnapshotRetention{MaxCount: 2}},
	}
}

// snapshots lists those in the repository "backups" that have succeeded.
func (c *cluster) snapshots(t require.TestingT) (found []string) {
	var reply struct {
		Snapshots []struct{ Snapshot, State string }
	}
	c.call(t, http.MethodGet, "/_snapshot/backups/_all", "", &reply)
	for _, snapshot := range reply.Snapshots {
		if snapshot.State == "SUCCESS" {
			found = append(found, snapshot.Snapshot)
		}
	}
	slices.Sort(found)
	return found
}

// awaitScheduledSnapshot returns the first that begins from now on.
func (c *cluster) awaitScheduledSnapshot() (name string) {
	c.t.Helper()
	now := time.Now().UTC().Format("20060102-1504")
	eventually(c.t, "the schedule has run", func(t *assert.CollectT) {
		schedules := c.status(t).SnapshotSchedules
		require.Len(t, schedules, 1)
		name = strings.TrimPrefix(schedules[0].LastSuccess, "backups/")
		assert.Greater(t, name, "logs-often-"+now+"~", schedules[0].Message)
	})
	return name
}

// restoreLatest loses the cluster and its volumes, and starts another from the repository.
func (c *cluster) restoreLatest() {
	c.t.Helper()
	c.deleteAndWait(true)
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Snapshots.Restore = &v1.Restore{Repository: "backups", Latest: true}
	})
	c.awaitServing()
}

func TestASchedulePrunesAcrossACrashAndItsLatestRestores(t *testing.T) {
	clusters := []*cluster{
		newSecuredCluster(t, v1.OpenSearch, "2.19.1", nodeSet("nodes", 1)).withRepository(),
		newSecuredCluster(t, v1.Elasticsearch, "8.19.4", nodeSet("nodes", 1)).withRepository(),
	}
	for _, c := range clusters {
		c.apply(everyMinute)
	}
	for _, c := range clusters {
		c.awaitServing()
		c.createIndex("logs", 2, 0)
		c.indexDocuments("logs", 500)
		output, err := c.plugin("snapshot", clusterName, "--name", "by-hand")
		require.NoError(t, err, output)
	}
	first := []string{clusters[0].awaitScheduledSnapshot(), clusters[1].awaitScheduledSnapshot()}

	time.Sleep(time.Until(time.Now().Truncate(time.Minute).Add(58 * time.Second))) // so that a run is due meanwhile
	leader, _ := controllerLease(t.Context(), t)
	crash(t, operatorPods(t.Context(), t, "controller")[leader])
	due := time.Now().Round(time.Minute).UTC()
	// A pod takes no second container of that name.
	t.Cleanup(func() { stopOperator(t, "controller")() })

	// A new leader takes over within a minute, so that very run has to be made up.
	for _, c := range clusters {
		eventually(t, "the run that was due is taken", func(t *assert.CollectT) {
			assert.Contains(t, c.kubectl("events"), "Taking snapshot backups/logs-often-"+due.Format("20060102-1504"))
		})
	}
	for i, c := range clusters {
		c.createIndex("later", 1, 0)
		c.indexDocuments("later", 50)
		eventually(t, "the retention holds", func(t *assert.CollectT) {
			kept := c.snapshots(t)
			require.Len(t, kept, 3)
			assert.Equal(t, "by-hand", kept[0])
			assert.Greater(t, kept[1], first[i])
		})
	}
	for _, c := range clusters {
		c.awaitScheduledSnapshot()
		logs, later := c.documents("logs"), c.documents("later")
		c.restoreLatest()
		assert.Contains(t, c.status(t).Snapshots.RestoredFrom, "backups/logs-often-")
		assert.Len(t, logs, 500)
		assert.Equal(t, logs, c.documents("logs"))
		assert.Equal(t, later, c.documents("later"))
	}
}
