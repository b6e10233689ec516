package searchapi

import (
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestARoutingTableIsReadAgainUnlessTheStateIsTheSame(t *testing.T) {
	const versionPath = "/_cluster/state/version"
	for reply, expected := range map[string]v1.Health{
		`{"state_uuid": "1", "master_node": "A"}`:  v1.HealthGreen,
		`{"state_uuid": "2", "master_node": "A"}`:  v1.HealthRed,
		`{"state_uuid": "1", "master_node": null}`: v1.HealthRed,
		`{}`: v1.HealthRed,
	} {
		replies := maps.Clone(goodReplies)
		replies[routingPath] = `{"state_uuid": "1", ` + replies[routingPath][1:]
		client := serve(t, v1.OpenSearch, "2.19.1", func(response http.ResponseWriter, request *http.Request) {
			for prefix, reply := range replies {
				if strings.HasPrefix(request.URL.Path, prefix) {
					_, _ = io.WriteString(response, reply)
				}
			}
		})
		ctx := WithMemo(t.Context(), &Memo{})
		first, err := client.State(ctx)
		require.NoError(t, err)

		replies[versionPath], replies["/_nodes"] = reply, `{"nodes": {}}`
		replies[routingPath] = strings.Replace(replies[routingPath], "STARTED", "UNASSIGNED", 1)
		second, err := client.State(ctx)
		require.NoError(t, err)
		assert.Equal(t, expected, second.Health, reply)
		assert.True(t, first.Nodes[0].Version.Known())
		assert.False(t, second.Nodes[0].Version.Known(), "what nodes say of themselves is no part of the state")

		replies[versionPath] = "<html>"
		_, err = client.State(ctx)
		require.Error(t, err)
	}
}
