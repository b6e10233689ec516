//go:build e2e && long

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

func startElasticsearch(t testing.TB, version string, sets ...v1.NodeSet) *cluster {
	t.Helper()
	c := newCluster(t, sets...)
	c.manifest.Spec.Engine, c.manifest.Spec.Version = v1.Elasticsearch, version
	c.start()
	return c
}

type desiredNodes struct {
	History string `json:"history_id"`
	Version int64
	Nodes   []desiredNode
}

type desiredNode struct {
	Settings struct {
		Node struct {
			Name  string
			Roles []string
		}
	}
	Processors      struct{ Min float64 } `json:"processors_range"`
	Memory, Storage string
}

func (c *cluster) awaitDesiredNodes(count int) (latest desiredNodes) {
	eventually(c.t, "the engine has the desired nodes", func(t *assert.CollectT) {
		c.call(t, http.MethodGet, "/_internal/desired_nodes/_latest", "", &latest)
		require.Len(t, latest.Nodes, count)
	})
	slices.SortFunc(latest.Nodes, func(a, b desiredNode) int {
		return strings.Compare(a.Settings.Node.Name, b.Settings.Node.Name)
	})
	return latest
}

func TestElasticsearchIsToldItsDesiredNodes(t *testing.T) {
	c := startElasticsearch(t, "8.19.4", nodeSet("nodes", 1))
	assert.Contains(t, c.status(t).Capabilities, v1.CapabilityDesiredNodes)
	first := c.awaitDesiredNodes(1)
	assert.Equal(t, "logs-nodes-0", first.Nodes[0].Settings.Node.Name)
	assert.Equal(t, []string{"data", "ingest", "master"}, first.Nodes[0].Settings.Node.Roles)
	assert.Equal(t, []string{"1.5gb", "1gb"}, []string{first.Nodes[0].Memory, first.Nodes[0].Storage})

	c.apply(func(spec *v1.SearchClusterSpec) { spec.ChangeBudget.MaxUnavailable = new(int32(2)) })
	c.awaitReady()
	assert.Equal(t, first, c.awaitDesiredNodes(1), "an edit that changes no node sends nothing")

	data := nodeSet("data", 1, "data")
	data.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")}
	c.apply(func(spec *v1.SearchClusterSpec) { spec.NodeSets = append(spec.NodeSets, data) })
	second := c.awaitDesiredNodes(2)
	assert.Equal(t, first.History, second.History)
	assert.Greater(t, second.Version, first.Version)
	assert.InDelta(t, 0.1, second.Nodes[0].Processors.Min, 0.0001)
	c.awaitGreen()
	assert.Equal(t, second, c.awaitDesiredNodes(2), "a node that joins sends nothing")

	c.apply(func(spec *v1.SearchClusterSpec) { spec.Orchestration.DesiredNodes = new(false) })
	eventually(t, "the desired nodes are gone", func(t *assert.CollectT) {
		_, err := c.proxy("services", names.HTTPService(clusterName)+":9200", http.MethodGet,
			"/_internal/desired_nodes/_latest", "")
		assert.ErrorContains(t, err, "resource_not_found_exception")
	})
}

func (c *cluster) transientQuorum(t require.TestingT) string {
	var settings struct{ Transient map[string]string }
	c.call(t, http.MethodGet, "/_cluster/settings?flat_settings=true", "", &settings)
	return settings.Transient[engine.QuorumSetting]
}

// startedQuorum is the value that a node read from its config file.
func (c *cluster) startedQuorum(t require.TestingT, node string) string {
	var reply struct {
		Nodes map[string]struct{ Settings map[string]any }
	}
	c.call(t, http.MethodGet, "/_nodes/"+node+"/settings?flat_settings=true", "", &reply)
	require.Len(t, reply.Nodes, 1)
	var value string
	for _, found := range reply.Nodes {
		value, _ = found.Settings[engine.QuorumSetting].(string)
	}
	return value
}

func (c *cluster) assertQuorum(expected string) {
	c.t.Helper()
	assert.Equal(c.t, expected, c.transientQuorum(c.t))
	published := c.kubectl("get", "configmap", names.QuorumConfigMap(clusterName),
		"-o", "jsonpath={.data."+podtemplate.QuorumKey+"}")
	assert.Equal(c.t, expected, published)
}

func TestElasticsearch6ChangesMasters(t *testing.T) {
	c := startElasticsearch(t, "6.8.23", nodeSet("masters", 3, "master"), nodeSet("data", 1, "data"))
	c.assertQuorum("2")
	c.createIndex("events", 1, 0)
	uuid := c.uuid(t)
	c.startTraffic("events")
	pods := c.watchPods()

	c.apply(setCount("masters", 1))
	c.awaitGreen()
	c.assertQuorum("1")

	t.Log("the last master started with 2, and has to come back alone without the operator")
	assert.Equal(t, "2", c.startedQuorum(t, "logs-masters-0"))
	restoreController := stopOperator(t, "controller")
	c.kubectl("exec", "logs-masters-0", "--", "bash", "-c", "kill 1")
	eventually(t, "the same pod leads again", func(t *assert.CollectT) {
		assert.Equal(t, "1", c.startedQuorum(t, "logs-masters-0"))
		assert.Equal(t, "green", c.health(t))
	})
	restoreController()

	c.apply(setCount("masters", 3))
	c.awaitGreen()
	c.assertQuorum("2")
	assert.Equal(t, "2", c.startedQuorum(t, "logs-masters-1"), "a new master must not be a majority alone")

	assert.Equal(t, []string{"logs-masters-2", "logs-masters-1"}, pods.stops())
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNoTrace()
	c.assertNothingLost()
}

func TestElasticsearch6UpgradesToVoting(t *testing.T) {
	for name, count := range map[string]int32{"three masters": 3, "one master": 1} {
		t.Run(name, func(t *testing.T) {
			c := startElasticsearch(t, "6.8.23", nodeSet("nodes", count))
			c.createIndex("events", 2, min(1, int(count)-1))
			c.awaitGreen()
			uuid := c.uuid(t)
			c.startTraffic("events")

			c.apply(setVersion("7.17.28"))
			c.awaitGreen()

			versions := c.versions(t)
			assert.Len(t, versions, int(count))
			for node, version := range versions {
				assert.Equal(t, "7.17.28", version, node)
			}
			eventually(t, "each master has a vote", func(t *assert.CollectT) { assert.Len(t, c.voters(t), int(count)) })
			assert.Equal(t, uuid, c.uuid(t))
			assert.Empty(t, c.transientQuorum(t))
			eventually(t, "only the record and the revision are left", func(t *assert.CollectT) {
				assert.Len(t, strings.Fields(c.kubectl("get", "configmaps", "-l", v1.ClusterLabel, "-o", "name")), 2)
			})
			c.assertNoTrace()
			c.assertNothingLost()
		})
	}
}
