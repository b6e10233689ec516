//go:build e2e && long

package e2e

import (
	"bytes"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/repo"
)

// The engines take turns, since the audit log has the writes for both.
func TestAClusterFromOneFolder(t *testing.T) {
	metrics := startPrometheus(t)
	for _, engine := range []v1.Engine{v1.OpenSearch, v1.Elasticsearch} {
		t.Run(string(engine), func(t *testing.T) {
			c := applyFolder(t, engine)
			writeAsTheTeam(c)
			eventually(t, "every query of the dashboard returns data", func(t *assert.CollectT) {
				for _, query := range c.dashboardQueries() {
					assert.Positive(t, metrics.series(t, query), query)
				}
			})
			c.apply(func(spec *v1.SearchClusterSpec) { spec.Snapshots.Schedules[0].Schedule = "0 0 1 1 *" })
			revertDrift(c)
			stayQuiet(c)
			refuseAnotherTeam(c)
			c.assertNoLeak()
			removeTheTeam(c)
		})
	}
}

// wholeImage takes the local suffix for a build with every module off, where the vendor's images run.
func wholeImage(text string) string {
	if os.Getenv("SHARDWARDEN_IMAGES") == "local" {
		return text
	}
	return strings.ReplaceAll(text, "-full", "")
}

func applyFolder(t *testing.T, engine v1.Engine) *cluster {
	c, folder := newCluster(t), repo.Path("test", "e2e", "testdata", "folders", string(engine))
	text, err := os.ReadFile(folder + "/cluster.yaml")
	require.NoError(t, err)
	if whole := []byte(wholeImage(string(text))); !bytes.Equal(whole, text) {
		copied := t.TempDir()
		require.NoError(t, os.CopyFS(copied, os.DirFS(folder)))
		require.NoError(t, os.WriteFile(copied+"/cluster.yaml", whole, 0o600))
		folder, text = copied, whole
	}
	c.manifest.Spec = v1.SearchClusterSpec{}
	require.NoError(t, yaml.UnmarshalStrict(text, c.manifest)) // which reads the first document

	c.kubectl("apply", "-f", folder)

	c.awaitGreen()
	c.kubectl("wait", "--for=condition=Ready", "searchconfig/orders", "--timeout="+patience.String())
	return c
}

func (c *cluster) askAsTeam(method, path, body string) ([]byte, error) {
	data := c.secret(c.t, "orders-app").Data
	return c.askAs(string(data["username"])+":"+string(data["password"]), names.HTTPService(clusterName), method, path,
		body)
}

// read is the reply to a GET.
func (c *cluster) read(t require.TestingT, path string) string {
	reply, err := c.ask(t, http.MethodGet, path, "")
	require.NoError(t, err)
	return string(reply)
}

func writeAsTheTeam(c *cluster) {
	_, err := c.askAsTeam(http.MethodPut, "/orders-1/_doc/1", `{"customer": "c-17"}`)
	require.NoError(c.t, err)
	stored, err := c.askAsTeam(http.MethodGet, "/orders-1/_doc/1", "")
	require.NoError(c.t, err)
	assert.Contains(c.t, string(stored), `"via":"the pipeline"`)
	assert.Contains(c.t, c.read(c.t, "/orders-1/_mapping"), `"customer":{"type":"keyword"}`)
	_, err = c.askAsTeam(http.MethodPut, "/billing/_doc/1", "{}")
	assert.True(c.t, apierrors.IsForbidden(err), "%v", err)

	if c.manifest.Spec.Engine == v1.Elasticsearch {
		eventually(c.t, "ILM has run the policy", func(t *assert.CollectT) {
			assert.Contains(t, c.read(t, "/orders-1/_settings?flat_settings=true"), `"index.priority":"7"`)
		})
	}
	exporter := names.ExporterAccount + ":" + string(c.secret(c.t, names.Exporter(clusterName)).Data["password"])
	assert.Equal(c.t, http.StatusForbidden,
		c.statusFor(exporter, names.HTTPService(clusterName), http.MethodGet, "/orders-1/_search"))
}

func revertDrift(c *cluster) {
	pods := c.podUIDs()
	c.call(c.t, http.MethodPut, "/_ingest/pipeline/orders", `{"processors": []}`, nil)
	c.call(c.t, http.MethodPut, "/_cluster/settings", `{"persistent": {"search.max_buckets": 5}}`, nil)

	const promised = 2 * time.Minute
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		assert.Contains(t, c.read(t, "/_ingest/pipeline/orders"), "the pipeline")
		assert.Contains(t, c.read(t, "/_cluster/settings?flat_settings=true"), `"search.max_buckets":"20000"`)
		assert.Contains(t, c.kubectl("events", "--for", "searchconfig/orders"), "DriftReverted")
	}, promised, time.Second)

	c.apply(func(spec *v1.SearchClusterSpec) { spec.ClusterSettings = raw(`{"action.auto_create_index": true}`) })
	c.awaitReady()
	assert.NotContains(c.t, c.read(c.t, "/_cluster/settings"), "max_buckets")
	assert.Equal(c.t, pods, c.podUIDs())
}

// stayQuiet spans at least one pass of each controller.
func stayQuiet(c *cluster) {
	// Accounts are documents, and all else that we write is in the cluster state.
	engineWrites := func() string {
		return c.read(c.t, "/_cluster/state/version") + c.read(c.t,
			"/_nodes/stats/indices/indexing?filter_path=nodes.*.indices.indexing.index_total")
	}
	time.Sleep(10 * time.Second) // the last events and statuses
	began, before := time.Now(), engineWrites()

	time.Sleep(70 * time.Second)

	assert.Empty(c.t, operatorWrites(c.t, began))
	assert.Equal(c.t, before, engineWrites())
}

func refuseAnotherTeam(c *cluster) {
	apply := func(pipelines string) (string, error) {
		return runKubectl(c.t.Context(), `{"apiVersion": "shardwarden.dev/v1", "kind": "SearchConfig",
			"metadata": {"name": "billing"}, "spec": {"cluster": "logs", "ingestPipelines": `+pipelines+`}}`,
			"-n", c.namespace, "apply", "-f", "-")
	}
	output, err := apply(`{"orders": {"processors": []}}`)
	require.Error(c.t, err)
	assert.Contains(c.t, output, "SearchConfig orders")

	output, err = apply(`{"good": {"processors": []}, "bad": {"processors": [{"sett": {}}]}}`)
	require.NoError(c.t, err, output)
	eventually(c.t, "the engine's reason is in the status", func(t *assert.CollectT) {
		status := c.kubectl("get", "searchconfig/billing", "-o", "jsonpath={.status.applied} {.status.problems}")
		assert.True(t, strings.HasPrefix(status, "1/2 "), status)
		assert.Contains(t, status, "No processor type exists with name [sett]")
	})
	c.kubectl("wait", "--for=condition=Ready", "searchconfig/orders", "searchcluster/logs", "--timeout=0")
}

func removeTheTeam(c *cluster) {
	c.kubectl("delete", "searchconfigs", "--all")

	eventually(c.t, "the user and the template are gone", func(t *assert.CollectT) {
		_, err := c.askAsTeam(http.MethodGet, "/orders-1/_doc/1", "")
		assert.True(t, apierrors.IsUnauthorized(err), "%v", err)
		assert.NotContains(t, c.read(t, "/_cat/templates"), "orders")
	})
	assert.Contains(c.t, c.read(c.t, "/_ingest/pipeline"), "good", "whenRemoved is Retain by default")
	assert.Contains(c.t, c.read(c.t, "/orders-1/_doc/1"), "c-17")
	c.call(c.t, http.MethodPut, "/orders-1/_doc/2", "{}", nil) // its pipeline is still there
}
