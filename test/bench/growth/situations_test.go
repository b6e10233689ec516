package growth

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// situation is a state in which a cluster can be held.
type situation struct {
	name    string
	product v1.Engine
	arrange func(*cluster)
	// reason is that of the condition Ready, which shows that the passes do the work that is meant.
	reason string
}

var (
	failing = situation{
		"every data pod failing, every shard unassigned, every index old", v1.OpenSearch,
		(*cluster).fail, "ContainerCrashing",
	}
	masterless = situation{"no master, and every pod outdated", v1.OpenSearch, (*cluster).loseMaster, "NoMaster"}

	situations = []situation{
		{"at rest", v1.Elasticsearch, func(*cluster) {}, "Running"},
		{"upgrade", v1.OpenSearch, func(c *cluster) { c.upgrade(1) }, "PodStopping"},
		{"upgrade of a tenth at once", v1.Elasticsearch, func(c *cluster) { c.upgrade(c.nodes / 10) }, "NodeShutdown"},
		{"upgrade of a tenth at once, with a node away", v1.OpenSearch, func(c *cluster) {
			c.upgrade(c.nodes / 10)
			c.leave(c.dataNodes()[c.nodes-masters-1])
		}, "NodeJoining"},
		{"upgrade, with no place for one index's replicas", v1.OpenSearch, func(c *cluster) {
			c.upgrade(1)
			c.strand(shardsPerIndex)
		}, "PodStopping"},
		{"drain of a tenth, by filter", v1.OpenSearch, (*cluster).drain, "Drained"},
		{"drain of a tenth, by the shutdown API", v1.Elasticsearch, (*cluster).drain, "Drained"},
		failing,
		masterless,
	}

	// stranded stands apart, since the engine's own replies grow with the square of the cluster: each
	// such replica needs an explanation, and each explanation lists every node.
	stranded = situation{"upgrade, with no place for one replica in 100", v1.OpenSearch, func(c *cluster) {
		c.upgrade(1)
		c.strand(len(c.search.shards) / 100)
	}, "PodStopping"}
)

func (s situation) at(tb testing.TB, of size) *cluster {
	c := runningCluster(tb, s.product, of)
	s.arrange(c)
	c.settleAnew()
	ready := meta.FindStatusCondition(c.stored().Status.Conditions, v1.ConditionReady)
	require.Equal(tb, s.reason, ready.Reason, "%s: %s", s.name, ready.Message)
	return c
}

// rollOut has the controller take an edit up, and gives it to the upper third of the data nodes.
func (c *cluster) rollOut(change func(*v1.SearchClusterSpec)) {
	c.edit(change)
	c.pass()
	nodes := c.dataNodes()
	c.replace(nodes[len(nodes)*2/3:])
}

func (c *cluster) upgrade(maxUnavailable int) {
	c.rollOut(func(spec *v1.SearchClusterSpec) {
		spec.Version, spec.ChangeBudget.MaxUnavailable = versions[spec.Engine].next, new(int32(maxUnavailable))
	})
}

func reconfigure(spec *v1.SearchClusterSpec) {
	spec.Config = &runtime.RawExtension{Raw: []byte(`{"indices.queries.cache.size":"5%"}`)}
}

func (c *cluster) strand(replicas int) {
	for i := range replicas {
		c.search.shards[i][1] = ""
	}
}

func (c *cluster) drain() {
	nodes := c.dataNodes()
	c.search.draining = nodes[len(nodes)-c.nodes/10:]
	c.edit(func(spec *v1.SearchClusterSpec) {
		spec.ChangeBudget.MaxUnavailable = new(int32(c.nodes / 10))
		for _, zone := range zones {
			spec.NodeSet(zone).Count -= int32(c.nodes / 10 / len(zones))
		}
	})
}

func (c *cluster) fail() {
	c.rollOut(reconfigure)
	c.search.oldIndices = true
	for i, name := range c.dataNodes() {
		if i%len(zones) == 0 {
			c.setStatus(name, crashing)
		} else {
			c.setStatus(name, unschedulable)
		}
	}
	c.wait()
}

func (c *cluster) loseMaster() {
	c.edit(reconfigure)
	c.search.masterless = true
}
