//go:build e2e && long

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// helmUser works in an empty directory, with nothing of the checkout's but the packaged chart.
type helmUser struct {
	t       testing.TB
	program string
}

const packagedChart = "shardwarden.tgz"

func newHelmUser(t testing.TB) helmUser {
	t.Helper()
	charts, err := filepath.Glob(repo.Path("dist", "shardwarden-*.tgz"))
	require.NoError(t, err)
	require.Len(t, charts, 1, "`make chart` packages it")
	chart, err := os.ReadFile(charts[0])
	require.NoError(t, err)
	user := helmUser{t: t, program: repo.Tool(t, "helm", "helm")}
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile(packagedChart, chart, 0o600))
	return user
}

// try always waits, which Helm does by kstatus. It also works in a clean-up.
func (u helmUser) try(namespace string, arguments ...string) (string, error) {
	arguments = append(arguments, "--namespace", namespace, "--wait", "--timeout", patience.String())
	output, err := exec.CommandContext(context.WithoutCancel(u.t.Context()), u.program, arguments...).CombinedOutput()
	return string(output), err
}

func (u helmUser) run(namespace string, arguments ...string) {
	u.t.Helper()
	output, err := u.try(namespace, arguments...)
	require.NoError(u.t, err, output)
	u.t.Log("helm", strings.Join(arguments, " "))
}

// writeChart makes the user's own chart "logs", which holds the cluster and takes its version as a value.
func (u helmUser) writeChart(c *cluster) {
	manifest, err := yaml.Marshal(c.manifest)
	require.NoError(u.t, err)
	require.NoError(u.t, os.MkdirAll("logs/templates", 0o700))
	for file, text := range map[string]string{
		"logs/Chart.yaml":             "apiVersion: v2\nname: logs\nversion: 1.0.0\n",
		"logs/templates/cluster.yaml": strings.Replace(string(manifest), c.manifest.Spec.Version, "{{ .Values.version }}", 1),
	} {
		require.NoError(u.t, os.WriteFile(file, []byte(text), 0o600))
	}
}

func TestThePackagedChart(t *testing.T) {
	const documents = 20
	helm, file := newHelmUser(t), repo.Path("dist", "install.yaml")
	reinstall := func() {
		helm.run(operatorNamespace, "uninstall", "shardwarden", "--ignore-not-found")
		require.NoError(t, install(context.WithoutCancel(t.Context()), "install.yaml"))
	}
	t.Cleanup(func() {
		if t.Failed() {
			reinstall()
		}
	})
	kubectl(t, "delete", "--ignore-not-found", "-f", file)
	helm.run(operatorNamespace, "install", "shardwarden", packagedChart, "--create-namespace")

	c := newCluster(t, nodeSet("nodes", 1))
	helm.writeChart(c)
	deploy := func(version string) {
		helm.run(c.namespace, "upgrade", "--install", "logs", "./logs", "--set", "version="+version)
		status := c.status(t)
		require.True(t, meta.IsStatusConditionTrue(status.Conditions, v1.ConditionReady), "Helm has waited for it: %s",
			status.WaitingFor)
		require.Equal(t, version, status.Version)
	}
	deploy("2.19.1")
	eventually(t, "the Service routes", func(t *assert.CollectT) { c.health(t) })
	c.createIndex("events", 1, 0)
	for id := range documents {
		c.call(t, http.MethodPut, fmt.Sprintf("/events/_doc/%d?refresh=true", id), `{"kept": true}`, nil)
	}

	output, err := helm.try(c.namespace, "upgrade", "logs", "./logs", "--set", "version=2.18.0")
	require.Error(t, err, output)
	assert.Contains(t, output, "cannot downgrade to 2.18.0")

	deploy("3.5.0")
	c.awaitGreen()
	assert.Equal(t, map[string]string{"logs-nodes-0": "3.5.0"}, c.versions(t))
	ours := fmt.Sprintf(`namespace="%s",`, c.namespace)
	assert.Subset(t, strings.Split(controllerMetrics(c), "\n"), []string{
		`shardwarden_cluster_health{health="green",` + ours + `searchcluster="logs"} 1`,
		`shardwarden_cluster_upgrade_progress_ratio{` + ours + `searchcluster="logs"} 1`,
	})
	assert.Contains(t, controllerMetrics(c), `shardwarden_cluster_blocked_seconds_total{`+ours+`reason="ImageProven"`)

	describe := func() string {
		return c.kubectl("get", "pods,pvc,statefulsets", "-l", "shardwarden.dev/node-set", "-o",
			"jsonpath={.items[*].metadata['uid','generation','deletionTimestamp']} "+
				"{.items[*].status.containerStatuses[*].restartCount}")
	}
	before := describe()
	require.Contains(t, before, string(c.podUIDs()["logs-nodes-0"]))
	assertUntouched := func() {
		t.Helper()
		var reply struct{ Count int }
		c.call(t, http.MethodGet, "/events/_count", "", &reply)
		assert.Equal(t, documents, reply.Count)
		assert.Equal(t, before, describe())
	}
	// An edit that restarts nothing shows that the new controller has been over the cluster.
	awaitAPass := func(maxSurge int) {
		patch := fmt.Sprintf(`{"spec": {"changeBudget": {"maxSurge": %d}}}`, maxSurge)
		c.kubectl("patch", "searchcluster", clusterName, "--type=merge", "-p", patch)
		c.awaitReady()
	}

	helm.run(operatorNamespace, "upgrade", "shardwarden", packagedChart, "--set", "namespaces={"+c.namespace+"}")
	eventually(t, "the old pods of the operator are gone", func(collect *assert.CollectT) {
		assert.Len(collect, strings.Fields(kubectl(t, "-n", operatorNamespace, "get", "pods", "-o", "name")), 3)
	})
	awaitAPass(5)
	assertTheOperatorIsQuiet(c)
	assertUntouched()

	helm.run(operatorNamespace, "uninstall", "shardwarden")
	kubectl(t, "-n", operatorNamespace, "wait", "--for=delete", "pods", "--all", "--timeout=5m")
	assertUntouched()

	t.Log("the single file takes the cluster over, and then differs in nothing from what cert-manager has completed")
	reinstall()
	awaitAPass(6)
	assertUntouched()
	kubectl(t, "diff", "-f", file)
	kubectl(t, "apply", "--server-side", "--dry-run=server", "--field-manager=gitops", "-f", file)
}

// assertTheOperatorIsQuiet waits for two passes over a cluster that is at rest.
func assertTheOperatorIsQuiet(c *cluster) {
	t := c.t
	logs := func() []string {
		text := kubectl(t, "-n", operatorNamespace, "logs", "-l", "app.kubernetes.io/name=shardwarden", "--tail=-1")
		return strings.Split(text, "\n")
	}
	passes := func() int {
		requeues := regexp.MustCompile(`reconcile_total\{controller="searchcluster",result="requeue_after"\} (\d+)`)
		match := requeues.FindStringSubmatch(controllerMetrics(c))
		require.NotNil(t, match)
		count, err := strconv.Atoi(match[1])
		require.NoError(t, err)
		return count
	}
	first := passes()
	before := logs()
	eventually(t, "two more passes", func(collect *assert.CollectT) { assert.GreaterOrEqual(collect, passes(), first+2) })
	assert.ElementsMatch(t, before, logs())
}
