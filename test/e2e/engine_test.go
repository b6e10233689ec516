//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// proxy calls a pod or Service through the API server, the one road that every kind of cluster has.
// headers is names and values in turn.
func (c *cluster) proxy(resource, target, method, path, body string, headers ...string) ([]byte, error) {
	parsed, err := url.Parse(path)
	if err != nil {
		return nil, err
	}
	request := clientset.CoreV1().RESTClient().Verb(method).Namespace(c.namespace).Resource(resource).Name(target).
		SubResource("proxy").Suffix(parsed.Path).SetHeader("Accept", "application/json").MaxRetries(0)
	for key, values := range parsed.Query() {
		request = request.Param(key, values[0])
	}
	for header := range slices.Chunk(headers, 2) {
		request = request.SetHeader(header[0], header[1])
	}
	if body != "" {
		request = request.SetHeader("Content-Type", "application/json").Body([]byte(body))
	}
	reply, err := request.DoRaw(c.t.Context())
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %.500s", method, path, err, reply)
	}
	return reply, nil
}

// ask calls the client Service, as the admin if the cluster is secured.
func (c *cluster) ask(t require.TestingT, method, path, body string) ([]byte, error) {
	if c.manifest.Spec.Security.IsEnabled() {
		return c.askAs(c.adminLogin(t), names.HTTPService(clusterName), method, path, body)
	}
	return c.proxy("services", names.HTTPService(clusterName)+":9200", method, path, body)
}

// call asks the engine through the client Service, and decodes the reply into result unless that is nil.
func (c *cluster) call(t require.TestingT, method, path, body string, result any) {
	reply, err := c.ask(t, method, path, body)
	require.NoError(t, err)
	if result != nil {
		require.NoError(t, json.Unmarshal(reply, result))
	}
}

func (c *cluster) createIndex(name string, shards, replicas int) {
	settings := fmt.Sprintf(`{"settings": {"number_of_shards": %d, "number_of_replicas": %d}}`, shards, replicas)
	c.call(c.t, http.MethodPut, "/"+name, settings, nil)
}

func (c *cluster) health(t require.TestingT) string {
	var reply struct{ Status string }
	c.call(t, http.MethodGet, "/_cluster/health", "", &reply)
	return reply.Status
}

// uuid reads the metadata, which is the only place where Elasticsearch 6.2 has it.
func (c *cluster) uuid(t require.TestingT) string {
	var reply struct {
		Metadata struct {
			UUID string `json:"cluster_uuid"`
		}
	}
	c.call(t, http.MethodGet, "/_cluster/state/metadata?filter_path=metadata.cluster_uuid", "", &reply)
	require.NotEmpty(t, reply.Metadata.UUID)
	return reply.Metadata.UUID
}

// versions maps each node in the cluster to the version that it runs.
func (c *cluster) versions(t require.TestingT) map[string]string {
	var reply []struct{ Name, Version string }
	c.call(t, http.MethodGet, "/_cat/nodes?format=json&h=name,version", "", &reply)
	versions := map[string]string{}
	for _, node := range reply {
		versions[node.Name] = node.Version
	}
	return versions
}

func (c *cluster) electedMaster(t require.TestingT) string {
	var reply []struct{ Node string }
	c.call(t, http.MethodGet, "/_cat/master?format=json", "", &reply)
	require.Len(t, reply, 1)
	return reply[0].Node
}

// assertNoTrace checks that no allocation setting and no voting configuration exclusion is left in the engine.
func (c *cluster) assertNoTrace() {
	c.t.Helper()
	var settings map[string]map[string]any
	c.call(c.t, http.MethodGet, "/_cluster/settings?flat_settings=true", "", &settings)
	for scope, stored := range settings {
		for key := range stored {
			// The awareness of hosts stands for as long as data pods share one.
			standing := key == engine.AwarenessSetting && c.dataPodsShareHost()
			assert.False(c.t, strings.HasPrefix(key, "cluster.routing.") && !standing,
				"%s setting %s is left behind", scope, key)
		}
	}
	var exclusions map[string]any
	path := "/_cluster/state/metadata?filter_path=metadata.cluster_coordination.voting_config_exclusions.node_name"
	c.call(c.t, http.MethodGet, path, "", &exclusions)
	assert.Empty(c.t, exclusions)
}

func (c *cluster) dataPodsShareHost() bool {
	hosts, pods := map[string]bool{}, 0
	for _, pod := range c.pods(c.t) {
		if pod.Labels[names.DataLabel] == "true" {
			hosts[pod.Spec.NodeName] = true
			pods++
		}
	}
	return len(hosts) < pods
}

func (c *cluster) indexDocuments(index string, count int) {
	var bulk strings.Builder
	for i := range count {
		fmt.Fprintf(&bulk, `{"create": {"_id": "%d"}}`+"\n"+`{"@timestamp": "2030-01-01", "text": "%s %d"}`+"\n", i, index, i)
	}
	var reply struct{ Errors bool }
	c.call(c.t, http.MethodPost, "/"+index+"/_bulk?refresh=true", bulk.String(), &reply)
	require.False(c.t, reply.Errors)
}

// documents maps each ID to its text.
func (c *cluster) documents(index string) map[string]string {
	var reply struct {
		Hits struct {
			Hits []struct {
				ID     string                `json:"_id"`
				Source struct{ Text string } `json:"_source"`
			}
		}
	}
	c.call(c.t, http.MethodGet, "/"+index+"/_search?size=10000", "", &reply)
	texts := map[string]string{}
	for _, hit := range reply.Hits.Hits {
		texts[hit.ID] = hit.Source.Text
	}
	return texts
}
