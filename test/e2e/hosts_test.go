//go:build e2e && long

package e2e

import (
	"context"
	"maps"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// onEveryHost spreads a node set evenly over the Kubernetes nodes that take pods.
func onEveryHost(set v1.NodeSet) v1.NodeSet {
	set.PodTemplate = raw(`{"spec": {"topologySpreadConstraints": [{
		"topologyKey": "kubernetes.io/hostname", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
		"nodeTaintsPolicy": "Honor", "labelSelector": {"matchLabels": {"shardwarden.dev/node-set": "` + set.Name + `"}}
	}]}}`)
	return set
}

// hosts lists the Kubernetes nodes that run the cluster's pods.
func (c *cluster) hosts(t require.TestingT) []string {
	hosts := map[string]bool{}
	for _, pod := range c.pods(t) {
		hosts[pod.Spec.NodeName] = true
	}
	return slices.Sorted(maps.Keys(hosts))
}

func TestDrainingEachHostInTurnLosesNoWrite(t *testing.T) {
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", onEveryHost(nodeSet("nodes", 3)))
	c.start()
	c.createIndex("events", 3, 1)
	c.awaitGreen()
	hosts, uuid := c.hosts(t), c.uuid(t)
	require.Len(t, hosts, 3)
	c.startTraffic("events")
	pods := c.watchPods()

	// Like a node pool's upgrade, this waits for nothing but the PodDisruptionBudgets.
	for _, host := range hosts {
		t.Cleanup(func() { kubectl(t, "uncordon", host) })
		kubectl(t, "drain", host, "--ignore-daemonsets", "--delete-emptydir-data", "--timeout="+patience.String())
		assert.NotContains(t, c.hosts(t), host)
		kubectl(t, "uncordon", host)
	}

	c.awaitGreen()
	assert.GreaterOrEqual(t, len(pods.stops()), 3)
	assert.Equal(t, 1, pods.mostDownAtOnce())
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNothingLost()
	c.assertNoTrace()
}

func TestANodeComesBackWithItsHost(t *testing.T) {
	set := onEveryHost(nodeSet("nodes", 3))
	set.Storage.StorageClassName = new("local")
	c := startCluster(t, set)
	c.createIndex("events", 3, 1)
	c.awaitGreen()
	c.startTraffic("events")
	before := c.podUIDs()
	// The controller has to be there to report it.
	controllers := slices.Collect(maps.Values(operatorPods(t.Context(), t, "controller")))
	require.Len(t, controllers, 1)
	lost := c.pods(t)["logs-nodes-1"]
	if lost.Spec.NodeName == controllers[0].Spec.NodeName {
		lost = c.pods(t)["logs-nodes-2"]
	}
	volume := c.kubectl("get", "pvc", "data-"+lost.Name, "-o", "jsonpath={.spec.volumeName}")
	require.Equal(t, lost.Spec.NodeName, kubectl(t, "get", "pv", volume, "-o", "jsonpath={.spec.nodeAffinity..values[*]}"),
		"the volume is bound to its host")

	t.Cleanup(func() { testCluster(t, "start-host", lost.Spec.NodeName) })
	testCluster(t, "stop-host", lost.Spec.NodeName)
	eventually(t, "the status names the host", func(t *assert.CollectT) {
		assert.Regexp(t, lost.Spec.NodeName+`\b`, c.status(t).WaitingFor)
	})
	t.Log(c.status(t).WaitingFor)
	testCluster(t, "start-host", lost.Spec.NodeName)

	c.awaitGreen()
	assert.Equal(t, before, c.podUIDs())
	c.assertNothingLost()
	c.assertNoTrace()
}

// testCluster runs hack/cluster to its end even if the test ends first, so that it can undo what it has begun.
func testCluster(t testing.TB, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(context.WithoutCancel(t.Context()), repo.Path("hack", "cluster"), arguments...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
}
