//go:build e2e && long

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/test/repo"
)

type fields = map[string]any

// prometheus is the real server, as a process beside the test.
type prometheus struct {
	t  testing.TB
	at address
}

// startPrometheus finds and scrapes pods through the API server, as the shipped PodMonitors say.
func startPrometheus(t testing.TB) prometheus {
	t.Helper()
	target, err := url.Parse(restConfig.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(restConfig)
	require.NoError(t, err)
	apiServer := httptest.NewServer(proxy)
	t.Cleanup(apiServer.Close)

	monitors, err := os.ReadFile(repo.Path("config", "monitoring", "podmonitor.yaml"))
	require.NoError(t, err)
	var jobs []fields
	for monitor := range strings.SplitSeq(string(monitors), "\n---\n") {
		jobs = append(jobs, scrapeJob(t, monitor, apiServer.Listener.Addr().String()))
	}
	config, err := yaml.Marshal(fields{"global": fields{"scrape_interval": "5s"}, "scrape_configs": jobs})
	require.NoError(t, err)
	home, p := t.TempDir(), prometheus{t, freeAddress(t)}
	require.NoError(t, os.WriteFile(filepath.Join(home, "prometheus.yml"), config, 0o600))
	startProcess(t, "prometheus", home, []string{"PATH=/usr/bin:/bin"},
		[]string{repo.Tool(t, "prometheus", "prometheus"), "--web.listen-address=" + p.at.String()})
	awaitListener(t, "Prometheus listens", p.at)
	return p
}

// scrapeJob does for a PodMonitor what the Prometheus operator does.
func scrapeJob(t testing.TB, podMonitor, apiServer string) fields {
	var monitor struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Selector            metav1.LabelSelector
			NamespaceSelector   struct{ Any bool }
			PodMetricsEndpoints []struct {
				Port        string
				HonorLabels bool
				Relabelings []struct {
					SourceLabels []string
					TargetLabel  string
				}
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(podMonitor), &monitor))
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	discovery := fields{
		"role": "pod", "api_server": "http://" + apiServer,
		"selectors": []fields{{"role": "pod", "label": metav1.FormatLabelSelector(&monitor.Spec.Selector)}},
	}
	if !monitor.Spec.NamespaceSelector.Any {
		discovery["namespaces"] = fields{"names": []string{monitor.Metadata.Namespace}}
	}
	const namespace, pod = "__meta_kubernetes_namespace", "__meta_kubernetes_pod_name"
	rules := []fields{
		{"source_labels": []string{"__meta_kubernetes_pod_container_port_name"}, "regex": endpoint.Port, "action": "keep"},
		{"source_labels": []string{namespace}, "target_label": "namespace"},
		{"source_labels": []string{pod}, "target_label": "pod"},
		{"source_labels": []string{"__address__"}, "target_label": "instance"},
		{
			"source_labels": []string{namespace, pod, "__meta_kubernetes_pod_container_port_number"}, "regex": "(.+);(.+);(.+)",
			"target_label": "__metrics_path__", "replacement": "/api/v1/namespaces/${1}/pods/${2}:${3}/proxy/metrics",
		},
		{"target_label": "__address__", "replacement": apiServer},
	}
	for _, rule := range endpoint.Relabelings {
		rules = append(rules, fields{"source_labels": rule.SourceLabels, "target_label": rule.TargetLabel})
	}
	return fields{
		"job_name": monitor.Metadata.Name, "honor_labels": endpoint.HonorLabels,
		"kubernetes_sd_configs": []fields{discovery}, "relabel_configs": rules,
	}
}

// series counts the results of a query.
func (p prometheus) series(t require.TestingT, query string) int {
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet,
		"http://"+p.at.String()+"/api/v1/query?query="+url.QueryEscape(query), nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(body))
	var reply struct{ Data struct{ Result []any } }
	require.NoError(t, json.Unmarshal(body, &reply))
	return len(reply.Data.Result)
}

// dashboardQueries has those of every panel, as Grafana would send them for the cluster.
func (c *cluster) dashboardQueries() (queries []string) {
	text, err := os.ReadFile(repo.Path("charts", "shardwarden", "files", "dashboard.json"))
	require.NoError(c.t, err)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(c.t, json.Unmarshal(text, &dashboard))
	variables := strings.NewReplacer("$namespace", c.namespace, "$cluster", clusterName, "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	require.NotEmpty(c.t, queries)
	return queries
}
