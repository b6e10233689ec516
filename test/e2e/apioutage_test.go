//go:build e2e && long

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/figure"
)

// outageSeconds outlasts the 12 s after which the controller gives up its lease.
const outageSeconds = "20"

func TestAvailabilityOfAnUpgradeWhenTheAPIServerRestarts(t *testing.T) {
	figure.Outcome(t, "Availability: an upgrade whose API server is away for "+outageSeconds+" s ends")
	c := startCluster(t, nodeSet("nodes", 3))
	c.createIndex("events", 2, 1)
	c.awaitGreen()
	uuid, original := c.uuid(t), c.podUIDs()
	controllerRestarts := restarts(operatorPods(t.Context(), t, "controller"))
	webhookRestarts := restarts(operatorPods(t.Context(), t, "webhook"))
	c.startTraffic("events")
	early := c.watchPods()

	c.apply(setVersion("3.5.0"))
	eventually(t, "the first node starts on 3.5.0", func(t *assert.CollectT) {
		require.NotEmpty(t, early.stops())
		pod := c.pods(t)[early.stops()[0]]
		require.NotNil(t, pod)
		require.NotEqual(t, original[pod.Name], pod.UID)
		require.NotEmpty(t, pod.Status.ContainerStatuses)
		assert.NotNil(t, pod.Status.ContainerStatuses[0].State.Running)
	})
	testCluster(t, "restart-api", outageSeconds)
	t.Log(time.Now().Format(time.TimeOnly), "the API server is back")
	// The first watch is backing off, and could miss a deletion.
	stoppedEarly, late := early.stops(), c.watchPods()
	require.Len(t, stoppedEarly, 1)

	c.refused(setVersion("2.19.1"), stoppedEarly[0]+" has already run 3.5.0")
	c.awaitGreen()

	upgraded := map[string]string{"logs-nodes-0": "3.5.0", "logs-nodes-1": "3.5.0", "logs-nodes-2": "3.5.0"}
	assert.Equal(t, upgraded, c.versions(t))
	assert.Equal(t, uuid, c.uuid(t))
	stopped := slices.Concat(stoppedEarly, late.stops())
	assert.ElementsMatch(t, []string{"logs-nodes-0", "logs-nodes-1", "logs-nodes-2"}, stopped)
	assert.Zero(t, restarts(c.pods(t)))
	assert.Equal(t, 1, late.mostDownAtOnce())
	c.assertUndisturbed()
	c.assertNoTrace()
	assert.Greater(t, restarts(operatorPods(t.Context(), t, "controller")), controllerRestarts,
		"a controller that loses its lease exits")
	assert.Equal(t, webhookRestarts, restarts(operatorPods(t.Context(), t, "webhook")), "the webhook outlasts the outage")
}
