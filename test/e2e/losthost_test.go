//go:build e2e && long

package e2e

import (
	"net/http"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// plugin runs the built plugin in the cluster's namespace, and returns all that it prints.
func (c *cluster) plugin(arguments ...string) (string, error) {
	command := exec.CommandContext(c.t.Context(), repo.Path("bin", "kubectl-shardwarden"),
		append(arguments, "-n", c.namespace)...)
	output, err := command.CombinedOutput()
	c.t.Log(string(output))
	return string(output), err
}

func (c *cluster) pvcUID(pod string) string {
	return c.kubectl("get", "pvc", "data-"+pod, "-o", "jsonpath={.metadata.uid}")
}

func (c *cluster) podOn(host string) string {
	for name, pod := range c.pods(c.t) {
		if pod.Spec.NodeName == host {
			return name
		}
	}
	require.FailNow(c.t, "no pod is on "+host)
	return ""
}

// onLocalVolumes is three nodes, which the default template has to spread over the three hosts.
func onLocalVolumes(t *testing.T) *cluster {
	set := nodeSet("nodes", 3)
	set.Storage.StorageClassName = new("local")
	c := newCluster(t, set)
	c.manifest.Spec.Recovery.After = "1m"
	c.start()
	require.Len(t, c.hosts(t), 3)
	return c
}

// Two clusters lose the same host. One has a replica of everything, and the other has not.
func TestALostHostIsReplacedUnlessItHasASoleCopy(t *testing.T) {
	safe, risky := onLocalVolumes(t), onLocalVolumes(t)
	safe.createIndex("events", 3, 1)
	risky.createIndex("orders", 3, 0)
	safe.awaitGreen()
	risky.awaitGreen()
	safe.startTraffic("events")
	risky.startTraffic("orders")
	hosts := safe.hosts(t)
	for _, controller := range operatorPods(t.Context(), t, "controller") {
		hosts = slices.DeleteFunc(hosts, func(host string) bool { return host == controller.Spec.NodeName })
	}
	host, uuid := hosts[0], safe.uuid(t)
	replaced, kept := safe.podOn(host), risky.podOn(host)
	replacedPVC, keptPVC := safe.pvcUID(replaced), risky.pvcUID(kept)

	t.Cleanup(func() { testCluster(t, "start-host", host) })
	testCluster(t, "stop-host", host)
	stopped := time.Now()
	eventually(t, "the status names the host, and what to do", func(t *assert.CollectT) {
		assert.Contains(t, safe.status(t).WaitingFor, "kubectl delete node "+host+",")
	})
	t.Logf("after %s: %s", time.Since(stopped).Round(time.Second), safe.status(t).WaitingFor)
	kubectl(t, "delete", "node", host)

	safe.awaitGate("HostGone")
	safe.awaitGreen()
	assert.Len(t, safe.versions(t), 3)
	assert.NotEqual(t, replacedPVC, safe.pvcUID(replaced))
	assert.Equal(t, uuid, safe.uuid(t))
	safe.assertNothingLost()
	safe.assertNoTrace()
	safe.assertVotersAreTheMembers()
	eventually(t, "no host has both copies of a shard", func(t *assert.CollectT) { safe.assertSpread(t, "events") })
	assert.True(t, slices.ContainsFunc(safe.status(t).Notices, func(notice v1.Notice) bool {
		return notice.Reason == "MastersTogether"
	}))

	assert.Contains(t, risky.awaitStalled("DataElsewhere"), "orders")
	output, err := risky.plugin("replace", clusterName, kept, "--yes")
	require.Error(t, err)
	assert.Contains(t, output, "orders")
	assert.Equal(t, keptPVC, risky.pvcUID(kept))
	assert.Empty(t, risky.kubectl("get", "pvc", "data-"+kept, "-o", "jsonpath={.metadata.deletionTimestamp}"))

	t.Log("the host returns, and with it the sole copy")
	testCluster(t, "start-host", host)
	risky.awaitGreen()
	risky.assertNothingLost()
}

func (c *cluster) assertVotersAreTheMembers() {
	var members []struct{ ID string }
	c.call(c.t, http.MethodGet, "/_cat/nodes?format=json&h=id&full_id=true", "", &members)
	var state struct {
		Metadata struct {
			Coordination struct {
				Voters []string `json:"last_committed_config"`
			} `json:"cluster_coordination"`
		}
	}
	c.call(c.t, http.MethodGet, "/_cluster/state/metadata?filter_path=metadata.cluster_coordination", "", &state)
	var ids []string
	for _, member := range members {
		ids = append(ids, member.ID)
	}
	assert.ElementsMatch(c.t, ids, state.Metadata.Coordination.Voters)
}

func (c *cluster) assertSpread(t *assert.CollectT, index string) {
	var copies []struct{ Shard, State, Node string }
	c.call(t, http.MethodGet, "/_cat/shards/"+index+"?format=json&h=shard,state,node", "", &copies)
	pods, places := c.pods(t), map[[2]string]bool{}
	for _, held := range copies {
		require.Equal(t, "STARTED", held.State)
		places[[2]string{held.Shard, pods[held.Node].Spec.NodeName}] = true
	}
	assert.Len(t, places, len(copies))
}
