// Package contract is what the controller relies on an engine to do. The simulator's model and real
// engines run the same suite, so that what holds in simulation says something about them.
package contract

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// Driver controls a green cluster of three nodes, each with the master and data roles, the
// operator's node attributes and a lasting volume. No controller acts on it.
type Driver interface {
	Nodes() []string
	Release() engine.Release
	// Endpoint says how to reach one node's REST API.
	Endpoint(node string) (transport http.RoundTripper, base string)
	// Stop returns once the nodes' processes have ended. Start brings them back, in new pods.
	Stop(t *testing.T, nodes ...string)
	Start(t *testing.T, nodes ...string)
	// Eventually lets time pass until check passes, and fails the test if it never does.
	Eventually(t *testing.T, what string, check func(assert.TestingT))
}

// Run runs every clause in turn. Each leaves the cluster as it found it.
func Run(t *testing.T, driver Driver) {
	if s := (suite{t, driver, driver.Nodes()}); s.awaitWhole().Zen {
		// The config files have the same value, and the clauses expect no stored setting.
		s.setTransient(engine.QuorumSetting, "")
	}
	for _, clause := range clauses {
		if !t.Run(clause.name, func(t *testing.T) { clause.check(suite{t, driver, driver.Nodes()}) }) {
			return
		}
	}
}

type suite struct {
	*testing.T
	driver Driver
	nodes  []string
}

func (s suite) client(node string) *searchapi.Client {
	transport, base := s.driver.Endpoint(node)
	return searchapi.New(transport, base, s.driver.Release())
}

// await returns the first state, as the first node tells it, that passes check.
func (s suite) await(what string, check func(assert.TestingT, *engine.State)) (state *engine.State) {
	s.Helper()
	s.driver.Eventually(s.T, what, func(t assert.TestingT) {
		var err error
		if state, err = s.client(s.nodes[0]).State(s.Context()); assert.NoError(t, err) {
			check(t, state)
		}
	})
	return state
}

// awaitWhole waits for a green cluster of three masters in which no shard moves.
func (s suite) awaitWhole() *engine.State {
	s.Helper()
	return s.await("the cluster is whole", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, v1.HealthGreen, state.Health)
		assert.Len(t, state.Nodes, len(s.nodes))
		assert.Equal(t, !s.driver.Release().Has(engine.Voting), state.Zen)
		if !state.Zen {
			assert.Len(t, state.Voters, len(s.nodes))
		}
		for _, shard := range state.Shards {
			for _, held := range shard.Copies {
				assert.Equal(t, engine.Started, held.State)
			}
		}
	})
}

// awaitOutlook waits until the explanation of a copy comes to an outlook, for a decider.
func (s suite) awaitOutlook(ref engine.CopyRef, outlook engine.Outlook, decider string) {
	s.Helper()
	s.driver.Eventually(s.T, "the copy is explained by "+decider, func(t assert.TestingT) {
		explanation, err := s.client(s.nodes[0]).Explain(s.Context(), ref)
		gotOutlook, gotDecider := explanation.Outlook()
		assert.Equal(t, []any{outlook, decider, nil}, []any{gotOutlook, gotDecider, err}, "%+v", explanation)
	})
}

// send makes a call that a user would make, and the controller never does.
func (s suite) send(method, path string, body any) {
	s.Helper()
	var payload io.Reader
	if body != nil {
		text, err := json.Marshal(body)
		require.NoError(s, err)
		payload = strings.NewReader(string(text))
	}
	transport, base := s.driver.Endpoint(s.nodes[0])
	request, err := http.NewRequestWithContext(s.Context(), method, base+path, payload)
	require.NoError(s, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := transport.RoundTrip(request)
	require.NoError(s, err)
	defer func() { _ = response.Body.Close() }()
	reply, _ := io.ReadAll(response.Body)
	require.Contains(s, []int{http.StatusOK, http.StatusCreated}, response.StatusCode, "%s %s: %s", method, path, reply)
}

const index = "contract"

// createIndex takes further settings as pairs, and returns a function that deletes the index.
func (s suite) createIndex(shards, replicas int, pairs ...string) (remove func()) {
	s.Helper()
	settings := map[string]string{
		"index.number_of_shards": fmt.Sprint(shards), "index.number_of_replicas": fmt.Sprint(replicas),
	}
	for i := 0; i < len(pairs); i += 2 {
		settings[pairs[i]] = pairs[i+1]
	}
	// A master of Elasticsearch 6 can be busy for 30 s with calling a pod that has gone.
	s.send(http.MethodPut, "/"+index+"?master_timeout=2m", map[string]any{"settings": settings})
	return func() { s.send(http.MethodDelete, "/"+index, nil) }
}

// setTransient resets the setting if the value is empty, as setPersistent does.
func (s suite) setTransient(key, value string) {
	s.Helper()
	require.NoError(s, s.client(s.nodes[0]).SetTransient(s.Context(), key, orNil(value)))
}

func (s suite) setPersistent(key, value string) {
	s.Helper()
	s.send(http.MethodPut, "/_cluster/settings", map[string]any{"persistent": map[string]*string{key: orNil(value)}})
}

func orNil(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}

func member(state *engine.State, name string) engine.Node {
	for _, node := range state.Nodes {
		if node.Name == name {
			return node
		}
	}
	return engine.Node{}
}

// copiesOn lists the copies of the suite's index that are on a node, or moving to it.
// The empty ID gives the unassigned ones.
func copiesOn(state *engine.State, id string) (refs []engine.CopyRef) {
	for _, shard := range state.Shards {
		for _, held := range shard.Copies {
			if shard.Index == index && (held.NodeID == id || id != "" && held.RelocatingTo == id) {
				refs = append(refs, engine.CopyRef{ShardID: shard.ShardID, Primary: held.Primary, NodeID: id})
			}
		}
	}
	return refs
}
