package status

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestCapabilitiesAreWhatEveryNodeHas(t *testing.T) {
	full := func(version string) engine.Node {
		return engine.Node{Version: engine.VersionOf(version), Modules: []string{"x-pack-security", "x-pack-shutdown"}}
	}
	minimal := engine.Node{Version: engine.VersionOf("8.19.4"), Modules: []string{"x-pack-security"}}
	const desired, shutdown, accounts = v1.CapabilityDesiredNodes, v1.CapabilityNodeShutdown, v1.CapabilityServiceAccounts
	for name, test := range map[string]struct {
		nodes    []engine.Node
		secured  bool
		expected []v1.Capability
	}{
		"all":               {[]engine.Node{full("8.3.0")}, true, []v1.Capability{desired, shutdown, accounts}},
		"security off":      {[]engine.Node{full("8.3.0")}, false, []v1.Capability{desired, shutdown}},
		"one minimal build": {[]engine.Node{full("8.19.4"), minimal}, true, []v1.Capability{desired, accounts}},
		"one older node": {
			[]engine.Node{full("8.19.4"), full("7.15.2")}, true, []v1.Capability{shutdown, accounts},
		},
		"before the shutdown API":   {[]engine.Node{full("7.15.1")}, true, []v1.Capability{accounts}},
		"before service accounts":   {[]engine.Node{full("7.12.1")}, true, nil},
		"one node does not answer":  {[]engine.Node{full("8.3.0"), {}}, false, []v1.Capability{desired, shutdown}},
		"no node gives its version": {[]engine.Node{{}}, true, nil},
	} {
		cluster := &v1.SearchCluster{Spec: v1.SearchClusterSpec{
			Engine: v1.Elasticsearch, Version: "8.19.4", Security: v1.Security{Enabled: &test.secured},
		}}
		reported := func(state *engine.State) []v1.Capability {
			m, wait := model.Build(&input.Observation{Cluster: cluster, Engine: state})
			require.Nil(t, wait)
			return capabilities(m)
		}
		assert.Equal(t, test.expected, reported(&engine.State{Nodes: test.nodes}), name)

		cluster.Status.Capabilities = test.expected
		assert.Equal(t, test.expected, reported(nil), "%s, while the engine does not answer", name)
	}
}
