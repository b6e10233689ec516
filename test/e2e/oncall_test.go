//go:build e2e && long

package e2e

import (
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// One secured cluster goes through an operator's day, under traffic.
func TestOnCall(t *testing.T) {
	set := nodeSet("nodes", 3)
	// A frozen JVM takes the whole grace period to stop.
	set.PodTemplate = raw(`{"spec": {"terminationGracePeriodSeconds": 30}}`)
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", set)
	c.manifest.Spec.Recovery.After = "1m"
	c.start()
	c.createIndex("events", 3, 1)
	c.awaitGreen()
	uuid := c.uuid(t)
	c.startTraffic("events")

	for _, part := range []struct {
		name string
		run  func(*cluster)
	}{
		{"sole copies move before a restart", restartWithSoleCopies},
		{"a canary holds through evictions", holdCanary},
		{"a live node is replaced", replaceLiveNode},
		{"a frozen JVM is back without help", freezeJVM},
		{"a report holds no secret", writeReport},
		{"the cluster hibernates and wakes", hibernateAndWake},
	} {
		if !t.Run(part.name, func(t *testing.T) { part.run(c.in(t)) }) {
			return
		}
	}
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNothingLost()
	c.assertNoTrace()
}

// restartWithSoleCopies also leaves the StatefulSet with a change behind it, as the canary's would have in real life.
func restartWithSoleCopies(c *cluster) {
	t := c.t
	c.createIndex("bulk", 3, 0)
	c.awaitGreen()
	eventually(t, "the edit is warned of", func(t *assert.CollectT) {
		output, _ := c.tryApply(setAttribute("nodes", "once"), "--dry-run=server")
		assert.Contains(t, output, "[sole-copies]")
	})
	pods := c.watchPods()

	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Rollout.MoveSoleCopies = true
		setAttribute("nodes", "once")(spec)
	})

	for stopped := 1; stopped <= 3; stopped++ {
		eventually(t, "a node stops", func(t *assert.CollectT) { assert.Len(t, pods.stops(), stopped) })
		eventually(t, "the index stays green", func(collect *assert.CollectT) {
			var reply struct{ Status string }
			c.call(collect, http.MethodGet, "/_cluster/health/bulk", "", &reply)
			assert.Equal(t, "green", reply.Status)
			assert.Zero(t, c.shardsOn("bulk", pods.stops()[stopped-1]))
		})
	}
	c.awaitGreen()
	c.call(t, http.MethodDelete, "/bulk", "", nil)
}

func holdCanary(c *cluster) {
	t := c.t
	held := map[string]string{"logs-nodes-0": "2.19.1", "logs-nodes-1": "2.19.1", "logs-nodes-2": "3.4.0"}
	c.apply(func(spec *v1.SearchClusterSpec) { spec.Version, spec.Rollout.PauseAfter = "3.4.0", new(int32(1)) })
	c.awaitNotReady("PauseAfter")
	require.Equal(t, held, c.versions(t))

	for _, name := range []string{"logs-nodes-0", "logs-nodes-2"} {
		before := c.podUIDs()[name]
		eventually(t, name+" is evicted", func(t *assert.CollectT) {
			assert.NoError(t, clientset.CoreV1().Pods(c.namespace).EvictV1(c.t.Context(),
				&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: name}}))
		})
		eventually(t, name+" is back", func(t *assert.CollectT) {
			pod := c.pods(t)[name]
			require.True(t, podstate.Ready(pod) && pod.UID != before)
			assert.Len(t, c.versions(t), 3)
		})
		c.awaitNotReady("PauseAfter")
		require.Equal(t, held, c.versions(t))
	}

	c.apply(func(spec *v1.SearchClusterSpec) { spec.Rollout.PauseAfter = nil })
	c.awaitGreen()
	assert.Equal(t, "3.4.0", c.status(t).Version)
}

func replaceLiveNode(c *cluster) {
	t, before, pods := c.t, c.pvcUID("logs-nodes-1"), c.watchPods()

	_, err := c.plugin("replace", clusterName, "logs-nodes-1", "--yes")

	require.NoError(t, err)
	eventually(t, "the node stops", func(t *assert.CollectT) { assert.NotEmpty(t, pods.stops()) })
	c.awaitGreen()
	assert.Equal(t, []string{"logs-nodes-1"}, pods.stops())
	assert.NotEqual(t, before, c.pvcUID("logs-nodes-1"))
	c.assertVotersAreTheMembers()
}

// freezeScript runs on the pod's host, since the first process of a container ignores SIGSTOP from inside it.
const freezeScript = `for pid in $(pgrep -x java); do
  if grep -qzxF "SHARDWARDEN_POD_UID=$1" "/proc/$pid/environ"; then kill -STOP "$pid"; echo "froze $pid"; fi
done`

func freezeJVM(c *cluster) {
	t, pod := c.t, c.pods(c.t)["logs-nodes-0"]
	pods := c.watchPods()

	output, err := exec.CommandContext(t.Context(),
		"docker", "exec", pod.Spec.NodeName, "bash", "-c", freezeScript, "freeze", string(pod.UID)).CombinedOutput()
	require.NoError(t, err, string(output))
	require.Contains(t, string(output), "froze")
	frozen := time.Now()

	eventually(t, "the pod leaves the Service", func(t *assert.CollectT) {
		assert.False(t, podstate.Ready(c.pods(t)[pod.Name]))
	})
	t.Log("after", time.Since(frozen).Round(time.Second))
	eventually(t, "it is restarted", func(t *assert.CollectT) { assert.NotEmpty(t, pods.stops()) })
	c.awaitGreen()
	t.Log("back after", time.Since(frozen).Round(time.Second))
	assert.Equal(t, []string{pod.Name}, pods.stops())
}

func writeReport(c *cluster) {
	t := c.t
	file := filepath.Join(t.TempDir(), "report.tar.gz")

	output, err := c.plugin("report", clusterName, "--file", file)

	require.NoError(t, err)
	assert.NotContains(t, output, "left out")
	files := fixture.ReadReport(t, file)
	assert.Contains(t, files["engine/health.yaml"], "status: green")
	assert.Contains(t, files["engine/shards.txt"], "events")
	assert.Contains(t, files["logs/logs-nodes-1/engine.log"], "started")
	assert.Contains(t, files["kubernetes/events.txt"], "RestartingHungNode")
	all := strings.Join(slices.Collect(maps.Values(files)), "\n")
	assert.Contains(t, all, `"reason":"RestartingHungNode"`, "the controller's log")
	_, password, _ := strings.Cut(c.adminLogin(t), ":")
	assert.False(t, strings.Contains(all, password) || strings.Contains(all, "PRIVATE KEY"))
}

func hibernateAndWake(c *cluster) {
	t := c.t

	c.apply(func(spec *v1.SearchClusterSpec) { spec.Hibernate = true })
	c.awaitNotReady("Hibernated")
	assert.Empty(t, c.pods(t))
	assert.Equal(t, v1.PhaseHibernated, c.status(t).Phase)
	c.refused(setVersion("3.5.0"), "upgrade-while-hibernated")

	c.apply(func(spec *v1.SearchClusterSpec) { spec.Hibernate = false })
	c.awaitGreen()
	assert.Len(t, c.versions(t), 3)
}
