//go:build e2e && long

package e2e

import (
	"net/http"
	"path"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/contract"
)

const contractSet = "all"

// TestEngineKeepsTheContract runs the suite that the simulator's engine model passes.
func TestEngineKeepsTheContract(t *testing.T) {
	runContract(t, startCluster(t, nodeSet(contractSet, 3)))
}

// The vendor's image also runs the clause on the shutdown API, which a minimal build can only be seen to lack.
func TestElasticsearchKeepsTheContract(t *testing.T) {
	for _, version := range []string{"8.19.4", "6.8.23"} {
		t.Run(version, func(t *testing.T) { runContract(t, startElasticsearch(t, version, nodeSet(contractSet, 3))) })
	}
}

func runContract(t *testing.T, c *cluster) {
	// The controller would undo the suite's settings and bring stopped nodes back.
	stopOperator(t, "controller")
	release, err := engine.Lookup(c.manifest.Spec.Engine, c.manifest.Spec.Version)
	require.NoError(t, err)
	transport, err := rest.TransportFor(restConfig)
	require.NoError(t, err)
	contract.Run(t, podDriver{c, release, transport})
}

// podDriver stops and starts nodes by scaling their StatefulSet.
type podDriver struct {
	*cluster
	release   engine.Release
	transport http.RoundTripper
}

func (d podDriver) Release() engine.Release { return d.release }

func (d podDriver) Nodes() []string {
	return []string{
		names.Pod(clusterName, contractSet, 0),
		names.Pod(clusterName, contractSet, 1),
		names.Pod(clusterName, contractSet, 2),
	}
}

func (d podDriver) Endpoint(node string) (http.RoundTripper, string) {
	proxy := clientset.CoreV1().RESTClient().Get().Namespace(d.namespace).
		Resource("pods").Name(node + ":" + strconv.Itoa(names.HTTPPort)).URL()
	proxy.Path = path.Join(proxy.Path, "proxy")
	return d.transport, proxy.String()
}

func (d podDriver) scale(t *testing.T, count int) {
	kubectl(t, "-n", d.namespace, "scale", "statefulset", names.StatefulSet(clusterName, contractSet),
		"--replicas="+strconv.Itoa(count))
}

func (d podDriver) Stop(t *testing.T, nodes ...string) {
	remaining := slices.Index(d.Nodes(), nodes[0])
	d.scale(t, remaining)
	eventually(t, "the pods are gone", func(t *assert.CollectT) { assert.Len(t, d.pods(t), remaining) })
}

func (d podDriver) Start(t *testing.T, _ ...string) { d.scale(t, len(d.Nodes())) }

func (d podDriver) Eventually(t *testing.T, what string, check func(assert.TestingT)) {
	t.Helper()
	eventually(t, what, func(t *assert.CollectT) { check(t) })
}
