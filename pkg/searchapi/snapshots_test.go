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

func TestARestoreTakesTheGlobalStateOnlyIfAsked(t *testing.T) {
	for expected, restore := range map[string]engine.Restore{
		`{"indices": ["logs"], "include_global_state": false}`: {Indices: []string{"logs"}},
		`{"indices": ["logs"], "include_global_state": true, "feature_states": ["kibana"]}`: {
			Indices: []string{"logs"}, GlobalState: true, Features: []string{"kibana"},
		},
	} {
		sent := make(chan string, 1)
		client := serve(t, v1.Elasticsearch, "8.19.4", func(response http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			sent <- string(body)
			_, _ = io.WriteString(response, `{"accepted": true}`)
		})
		require.NoError(t, client.Restore(t.Context(), engine.SnapshotRef{Repository: "backups", Name: "first"}, restore))
		assert.JSONEq(t, expected, <-sent)
	}
}
