package searchapi

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// The contract tests check the replies of healthy engines. These check what is made of bad ones.

const routingPath = "/_cluster/state/master_node"

var goodReplies = map[string]string{
	"/_cluster/health": `{"status": "yellow"}`,
	"/_cluster/settings": `{"transient": {"cluster.routing.allocation.exclude._name": ["a", "b"]}, ` +
		`"persistent": {"remote.password": "secret"}}`,
	"/_cluster/state/metadata": `{"metadata": {"cluster_coordination": {"last_committed_config": ["A"], ` +
		`"last_accepted_config": ["B", "A"]}}}`,
	routingPath: `{"cluster_uuid": "U", "master_node": "A", ` +
		`"routing_table": {"indices": {"i": {"shards": {"0": [{"state": "STARTED", "primary": true, "node": "A"}]}}}},
		"nodes": {"A": {"name": "a", "attributes": {"shardwarden_pod": "1"}}, ` +
		`"B": {"name": "b", "attributes": {"shardwarden_pod": "2"}}}}`,
	"/_nodes": `{"nodes": {"A": {"version": "2.19.1-SNAPSHOT", "attributes": {"shardwarden_pod": "1"}}, ` +
		`"B": {"version": "3.5.0", "attributes": {"shardwarden_pod": "3"}}}}`,
}

func serve(t *testing.T, product v1.Engine, version string, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	release, err := engine.Lookup(product, version)
	require.NoError(t, err)
	return New(server.Client().Transport, server.URL, release)
}

func stateFrom(t *testing.T, changed map[string]string) (*engine.State, error) {
	t.Helper()
	replies := maps.Clone(goodReplies)
	maps.Copy(replies, changed)
	return serve(t, v1.OpenSearch, "2.19.1", func(response http.ResponseWriter, request *http.Request) {
		for prefix, reply := range replies {
			if strings.HasPrefix(request.URL.Path, prefix) {
				_, _ = io.WriteString(response, reply)
			}
		}
	}).State(t.Context())
}

func TestState(t *testing.T) {
	state, err := stateFrom(t, nil)
	require.NoError(t, err)
	assert.Equal(t, &engine.State{
		ClusterUUID: "U", Health: v1.HealthGreen, MasterID: "A", Voters: []string{"A", "B"},
		// b's version came from its next pod, so it is not credited to this one.
		Nodes: []engine.Node{
			{ID: "A", Name: "a", PodUID: "1", Version: engine.VersionOf("2.19.1")}, {ID: "B", Name: "b", PodUID: "2"},
		},
		Shards: []engine.Shard{
			{ShardID: engine.ShardID{Index: "i"}, Copies: []engine.Copy{{Primary: true, State: engine.Started, NodeID: "A"}}},
		},
		Transient: map[string]string{"cluster.routing.allocation.exclude._name": "a,b"}, Persistent: map[string]string{},
	}, state)
}

func TestAPartialReplyIsAnErrorAndNeverAnEmptyCluster(t *testing.T) {
	for _, path := range []string{"/_cluster/health", "/_cluster/settings", "/_cluster/state/metadata", routingPath} {
		for _, reply := range []string{"", "{}", "null", "<html>", goodReplies[path][:12]} {
			state, err := stateFrom(t, map[string]string{path: reply})
			require.Error(t, err, "%s: %s", path, reply)
			assert.Nil(t, state)
		}
	}
	_, err := stateFrom(t, map[string]string{
		routingPath: `{"cluster_uuid": "U", "master_node": "A", "nodes": {"A": {}}, "routing_table": {}, ` +
			`"blocks": {"global": {"1": {}}}}`,
	})
	assert.ErrorContains(t, err, "not recovered")
}

func TestRefusals(t *testing.T) {
	for reply, expected := range map[string]string{
		`{"error": {"type": "master_not_discovered_exception"}}`:          ErrNoMaster.Error(),
		`{"error": {"type": "cluster_manager_not_discovered_exception"}}`: ErrNoMaster.Error(),
		`{"error": {"type": "circuit_breaking_exception", "reason": "too much"}}`: "HTTP 503, " +
			"circuit_breaking_exception: too much",
		`upstream connect error`: "HTTP 503",
	} {
		_, err := serve(t, v1.OpenSearch, "2.19.1", func(response http.ResponseWriter, _ *http.Request) {
			http.Error(response, reply, http.StatusServiceUnavailable)
		}).State(t.Context())
		require.EqualError(t, err, "GET /_cluster/health: "+expected)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	requests := 0
	_, err := serve(t, v1.OpenSearch, "2.19.1", func(response http.ResponseWriter, request *http.Request) {
		requests++
		http.Redirect(response, request, "/elsewhere", http.StatusFound)
	}).State(t.Context())
	require.ErrorContains(t, err, "HTTP 302")
	assert.Equal(t, 1, requests)
}

func TestAnOversizedReplyIsCutOff(t *testing.T) {
	_, err := serve(t, v1.OpenSearch, "2.19.1", func(response http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(response, strings.Repeat(" ", maxReplyBytes)+goodReplies["/_cluster/health"])
	}).State(t.Context())
	assert.ErrorContains(t, err, "GET /_cluster/health: unreadable reply")
}

func TestVotersAreNamedAsEachVersionWants(t *testing.T) {
	for version, expected := range map[string]string{
		"7.7.1": "/_cluster/voting_config_exclusions/a%2Fb&c?timeout=5s",
		"7.8.0": "/_cluster/voting_config_exclusions?node_names=a%2Fb%26c&timeout=5s",
	} {
		var target string
		api := serve(t, v1.Elasticsearch, version, func(_ http.ResponseWriter, request *http.Request) {
			target = request.RequestURI
		})
		require.NoError(t, api.ExcludeVoter(t.Context(), "a/b&c"))
		assert.Equal(t, expected, target)
	}
}

func TestAClosedIndexWithoutRoutingIsNamed(t *testing.T) {
	blocks := `{"blocks": {"indices": {"i": {"4": {}}, "closed": {"4": {"description": "index closed"}}, ` +
		`"read-only": {"5": {}}}},`
	state, err := stateFrom(t, map[string]string{routingPath: blocks + goodReplies[routingPath][1:]})
	require.NoError(t, err)
	assert.Equal(t, []string{"closed"}, state.Unrouted)
}
