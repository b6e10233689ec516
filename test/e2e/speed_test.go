//go:build e2e && long

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/test/figure"
	"github.com/shardwarden/shardwarden/test/repo"
)

// driver is one way of taking three nodes through their life. Each step returns once the cluster is green.
type driver struct{ create, restart, upgrade func() }

type life struct {
	create, restart, upgrade time.Duration
	failed                   int
}

func (l life) seconds() float64 { return (l.create + l.restart + l.upgrade).Seconds() }

func BenchmarkSpeed(b *testing.B) {
	var floor, ours life
	// Whoever goes first reads the images from a cold disk, and that must not flatter the operator.
	require.True(b, b.Run("by the operator", func(b *testing.B) { ours = live(b, byOperator) }))
	require.True(b, b.Run("by hand", func(b *testing.B) { floor = live(b, byHand) }))

	for _, run := range []struct {
		who string
		life
	}{{"by hand", floor}, {"by the operator", ours}} {
		figure.Note(b, fmt.Sprintf("Speed: create, restart and upgrade %s (%.0f + %.0f + %.0f)",
			run.who, run.create.Seconds(), run.restart.Seconds(), run.upgrade.Seconds()), run.seconds(), "s")
	}
	figure.AtMost(b, "Speed: the operator's time against that by hand", ours.seconds()/floor.seconds(), 1.2, "times")
	figure.Note(b, "Speed: failed requests by hand", float64(floor.failed), "")
	figure.AtMost(b, "Speed: failed requests with the operator", float64(ours.failed), 0, "")
	assert.Zero(b, ours.failed)
}

func live(b *testing.B, drive func(*cluster) driver) (measured life) {
	c := newCluster(b, nodeSet("nodes", 3))
	steps := drive(c)
	measured.create = timed(steps.create)
	c.createIndex("events", 3, 1)
	c.awaitWhole()
	c.startTraffic("events")
	measured.restart, measured.upgrade = timed(steps.restart), timed(steps.upgrade)

	report := c.assertNothingLost()
	b.Log(report.Failures)
	measured.failed = report.Failed
	upgraded := map[string]string{"logs-nodes-0": "3.5.0", "logs-nodes-1": "3.5.0", "logs-nodes-2": "3.5.0"}
	assert.Equal(b, upgraded, c.versions(b))
	return measured
}

func timed(step func()) time.Duration {
	began := time.Now()
	step()
	return time.Since(began)
}

// awaitWhole waits until the cluster is green with three nodes.
func (c *cluster) awaitWhole() {
	eventually(c.t, "green with three nodes", func(t *assert.CollectT) {
		c.call(t, http.MethodGet, "/_cluster/health?wait_for_status=green&wait_for_nodes=3&timeout=5s", "", nil)
	})
}

func byOperator(c *cluster) driver {
	apply := func(change func(*v1.SearchClusterSpec)) {
		c.apply(change)
		c.awaitReady()
		c.awaitWhole()
	}
	return driver{
		create:  func() { apply(func(*v1.SearchClusterSpec) {}) },
		restart: c.restartAll,
		upgrade: func() { apply(setVersion("3.5.0")) },
	}
}

// restartAll changes a setting, since an annotation makes no new generation to wait for.
func (c *cluster) restartAll() {
	before := c.podUIDs()
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Config = raw(fmt.Sprintf(`{"node.attr.restarted": "%d"}`, time.Now().Unix()))
	})
	c.awaitReady()
	c.awaitWhole()
	for name, uid := range c.podUIDs() {
		require.NotEqual(c.t, before[name], uid, name)
	}
}

func byHand(c *cluster) driver {
	pods := []string{"logs-nodes-0", "logs-nodes-1", "logs-nodes-2"}
	get := func(t require.TestingT, name string) *corev1.Pod {
		var pod corev1.Pod
		require.NoError(t, api.Get(c.t.Context(), client.ObjectKey{Namespace: c.namespace, Name: name}, &pod))
		return &pod
	}
	allocate := func(value string) {
		eventually(c.t, "allocation: "+value, func(t *assert.CollectT) {
			settings := `{"persistent": {"cluster.routing.allocation.enable": ` + value + `}}`
			c.call(t, http.MethodPut, "/_cluster/settings", settings, nil)
		})
	}
	roll := func() {
		for _, name := range slices.Backward(pods) {
			allocate(`"primaries"`)
			old := get(c.t, name)
			require.NoError(c.t, api.Delete(c.t.Context(), old))
			eventually(c.t, name+" has rejoined", func(t *assert.CollectT) {
				pod := get(t, name)
				require.True(t, pod.UID != old.UID && podstate.Ready(pod))
				assert.Len(t, c.versions(t), 3)
			})
			allocate("null")
			c.awaitWhole()
		}
	}
	return driver{
		create: func() {
			c.kubectl("apply", "-f", repo.Path("test/e2e/testdata/floor.yaml"))
			eventually(c.t, "all pods are ready", func(t *assert.CollectT) {
				for _, name := range pods {
					require.True(t, podstate.Ready(get(t, name)))
				}
			})
			c.awaitWhole()
		},
		restart: roll,
		upgrade: func() {
			c.kubectl("set", "image", "statefulset/logs-nodes", "engine=opensearchproject/opensearch:3.5.0")
			roll()
		},
	}
}
