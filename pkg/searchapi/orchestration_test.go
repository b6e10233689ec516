package searchapi

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestShutdownsAreNeverTakenForNoneUnlessTheEngineSaysSo(t *testing.T) {
	const noList = "the reply has no list of records"
	for _, test := range []struct {
		status   int
		reply    string
		expected engine.State
	}{
		{http.StatusOK, `{"nodes": []}`, engine.State{}},
		{http.StatusOK, `{"_nodes": {"total": 0}, "nodes": {}}`, engine.State{}},
		{http.StatusOK, `{"nodes": [{"node_id": "A", "type": "REMOVE", "reason": "r", "status": "STALLED"}]}`,
			engine.State{Shutdowns: []engine.Shutdown{{NodeID: "A", Type: engine.Remove, Reason: "r", Stalled: true}}}},
		{http.StatusOK, `{}`, engine.State{ShutdownsProblem: noList}},
		{http.StatusOK, `{"nodes": null}`, engine.State{ShutdownsProblem: noList}},
		{http.StatusOK, `{"nodes": [{"node_id": 1}]}`, engine.State{ShutdownsProblem: noList}},
		{http.StatusOK, `<html>`, engine.State{ShutdownsProblem: "there is no usable reply"}},
		{http.StatusForbidden, `{"error": {"type": "cluster_block_exception", "reason": "read-only"}}`,
			engine.State{ShutdownsProblem: "HTTP 403, cluster_block_exception: read-only", ShutdownsRefused: true}},
	} {
		var state engine.State
		require.NoError(t, serve(t, v1.Elasticsearch, "8.19.4", func(response http.ResponseWriter, _ *http.Request) {
			response.WriteHeader(test.status)
			_, _ = io.WriteString(response, test.reply)
		}).readShutdowns(t.Context(), &state))
		assert.Equal(t, test.expected, state, test.reply)
	}
}

func TestDesiredNodesThatCannotBeReadAreNotKnown(t *testing.T) {
	byStatus := map[int]*engine.DesiredID{http.StatusNotFound: {}, http.StatusForbidden: nil, http.StatusOK: nil}
	for status, expected := range byStatus {
		var state engine.State
		require.NoError(t, serve(t, v1.Elasticsearch, "8.19.4", func(response http.ResponseWriter, _ *http.Request) {
			http.Error(response, "{}", status)
		}).readDesired(t.Context(), &state))
		assert.Equal(t, expected, state.Desired, status)
	}
}
