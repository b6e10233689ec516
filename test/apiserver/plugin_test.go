package apiserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/overview"
	"github.com/shardwarden/shardwarden/internal/cli/plugin"
	"github.com/shardwarden/shardwarden/internal/record"
)

// runPlugin returns the exit code, and all that was printed.
func runPlugin(t *testing.T, namespace, input string, arguments ...string) (int, string) {
	t.Helper()
	var output bytes.Buffer
	code := plugin.Run(t.Context(), append(arguments, "--kubeconfig", kubeconfig, "-n", namespace),
		strings.NewReader(input), &output, &output)
	return code, output.String()
}

func assertPlugin(t *testing.T, wantCode int, namespace, input, arguments string, phrases ...string) string {
	t.Helper()
	code, output := runPlugin(t, namespace, input, strings.Fields(arguments)...)
	assert.Equal(t, wantCode, code, output)
	for _, phrase := range phrases {
		assert.Contains(t, output, phrase)
	}
	return output
}

// handWritten has none of the fields that Go's types would add.
func handWritten(metadata, spec, moreSets string) string {
	return fmt.Sprintf(`{apiVersion: shardwarden.dev/v1, kind: SearchCluster, metadata: {name: logs, %s},
  spec: {engine: OpenSearch, version: 2.19.1, security: {enabled: false}, %s
    nodeSets: [{name: masters, count: 3, roles: [master]}, {name: data, count: 2, roles: [data]}, %s]}}`,
		metadata, spec, moreSets)
}

func applyText(t *testing.T, namespace, manifest string, flags ...string) {
	t.Helper()
	output, err := runKubectl(t.Context(), "---\n"+manifest,
		append([]string{"-n", namespace, "apply", "-f", "-"}, flags...)...)
	require.NoError(t, err, output)
}

var byGitOps = []string{"--server-side", "--field-manager=gitops"}

func TestPluginPlan(t *testing.T) {
	namespace := newNamespace(t)
	cluster, stored := newCluster(namespace), handWritten("", "", "{name: spare, roles: [data]}")
	assertPlugin(t, 0, namespace, stored, "plan -f -", "is admitted:\n* adds logs-data-0, logs-data-1, logs-masters-0")
	assertPlugin(t, 2, namespace, "", "status logs", `has no SearchCluster "logs"`)

	applyText(t, namespace, stored, byGitOps...)
	stop := startController(t, namespace)
	awaitCondition(t, cluster.DeepCopy(), v1.ConditionReconciling, "PodCreating")
	stop()
	cluster = get[v1.SearchCluster](t, cluster, cluster.Name)
	class := addStorageClass(t, true)
	for _, set := range cluster.Spec.NodeSets {
		for ordinal := range int(set.Count) {
			addPod(t, cluster, set.Name, ordinal, "", running)
			addPVC(t, cluster, set.Name, ordinal, class, record.PVC{})
		}
	}

	assertPlugin(t, 0, namespace, stored, "plan -f -", "* the spec does not change\n")
	assertPlugin(t, 0, namespace, handWritten("", "", ""), "plan -f -",
		"* drains and removes logs-spare-0\n* nothing restarts\n")
	assertPlugin(t, 0, namespace, strings.Replace(stored, "2.19.1", "3.5.0", 1),
		"plan -f - -o json", `"restarts logs-`, `upgrading to 3.5.0"`)
	restarted := strings.Replace(stored, "name: logs,", "name: logs, annotations: {shardwarden.dev/restart: now}", 1)
	assertPlugin(t, 0, namespace, restarted, "plan -f -", "* restarts every node")
	assertPlugin(t, 1, namespace, strings.Replace(stored, "2.19.1", "2.18.0", 1),
		"plan -f -", "is refused:\n* spec.version: ", "[no-downgrade]")
	assertPlugin(t, 1, namespace, handWritten("", "pausd: true,", ""), "plan -f -", `unknown field "spec.pausd"`)
	assertPlugin(t, 1, namespace, handWritten("", "version: 3.5.0,", ""), "plan -f -", "given twice")
	assertPlugin(t, 2, namespace, handWritten("namespace: other", "", ""), "plan -f -", "leave out -n")
	assert.Equal(t, cluster.ResourceVersion, get[v1.SearchCluster](t, cluster, cluster.Name).ResourceVersion,
		"a plan changes nothing")

	assertPlugin(t, 0, namespace, "", "pause logs")
	assertPlugin(t, 0, namespace, handWritten("", "", ""), "plan -f -", "wait until spec.paused is false")
}

func TestPluginEditsSurviveAnApplyAndCauseNoConflict(t *testing.T) {
	for name, flags := range map[string][]string{"gitops": byGitOps, "kubectl apply": nil} {
		t.Run(name, func(t *testing.T) {
			namespace := newNamespace(t)
			stored := func() *v1.SearchCluster { return get[v1.SearchCluster](t, newCluster(namespace), "logs") }
			applyText(t, namespace, handWritten("", "", ""), flags...)

			assertPlugin(t, 0, namespace, "", "pause logs --dry-run", "is paused (dry run)")
			assertPlugin(t, 0, namespace, "", "resume logs", "is not paused")
			assertPlugin(t, 0, namespace, "", "pause searchcluster/logs", "is paused\n")
			assertPlugin(t, 0, namespace, "", "restart logs", "will restart\n", "Warning: the cluster is paused")
			first := stored().Annotations[v1.RestartAnnotation]
			applyText(t, namespace, handWritten("", "", ""), flags...)
			assert.True(t, stored().Spec.Paused)
			assert.NotEmpty(t, first)
			assert.Equal(t, first, stored().Annotations[v1.RestartAnnotation])

			assertPlugin(t, 0, namespace, "", "resume logs -o json", `"changed": true`)
			assertPlugin(t, 0, namespace, "", "restart logs")
			assert.False(t, stored().Spec.Paused)
			assert.NotEqual(t, first, stored().Annotations[v1.RestartAnnotation])

			// The manifest takes both fields over, without --force-conflicts.
			declared := handWritten("annotations: {shardwarden.dev/restart: once}", "paused: true,", "")
			applyText(t, namespace, declared, flags...)
			assertPlugin(t, 1, namespace, "", "resume logs", "the manifest applied by "+name+" sets spec.paused", "--force")
			assertPlugin(t, 1, namespace, "", "restart logs", "sets the annotation shardwarden.dev/restart")
			assert.True(t, stored().Spec.Paused)

			assertPlugin(t, 0, namespace, "", "resume logs --force", "Warning: the manifest", "is resumed")
			assert.False(t, stored().Spec.Paused)
			applyText(t, namespace, declared, flags...)
			assert.True(t, stored().Spec.Paused)
		})
	}
}

func TestPluginRestartWarnsOfDowntime(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), dataCount(1))

	assertPlugin(t, 0, cluster.Namespace, "", "restart logs --dry-run",
		"Warning: this restarts the only data node, which means downtime\n")
	assert.NotContains(t, get[v1.SearchCluster](t, cluster, "logs").Annotations, v1.RestartAnnotation)
}

func TestPluginStatus(t *testing.T) {
	namespace := newNamespace(t)
	assertPlugin(t, 0, namespace, "", "status", "No SearchCluster in namespace")
	cluster := storedCluster(t, namespace, unchanged)
	assertPlugin(t, 0, namespace, "", "status", "has not yet reported", "masters   0/3")
	startController(t, namespace)
	awaitCondition(t, cluster.DeepCopy(), v1.ConditionReconciling, "PodCreating")

	var summary overview.Cluster
	require.NoError(t, json.Unmarshal([]byte(assertPlugin(t, 0, namespace, "", "status logs -o json")), &summary))
	assert.Len(t, summary.Nodes, 5)
	assert.Equal(t, "PodCreating", summary.Blocker.Reason)
	assertPlugin(t, 0, "default", "", "status -A", namespace+"/logs: OpenSearch 2.19.1", "0 of 5 nodes")

	output, err := runKubectl(t.Context(), "", "-n", namespace, "create", "role", "viewer",
		"--verb=get", "--resource=searchclusters")
	require.NoError(t, err, output)
	output, err = runKubectl(t.Context(), "", "-n", namespace, "create", "rolebinding", "viewer",
		"--role=viewer", "--user=viewer")
	require.NoError(t, err, output)
	eventually(t, func(collect *assert.CollectT) {
		_, output := runPlugin(t, namespace, "", "status", "logs", "--as=viewer")
		assert.Regexp(collect, `logs-data-0 +- +\? `, output, "the right to list pods is not needed")
	})

	var offered bytes.Buffer
	complete := []string{"__complete", "--kubeconfig", kubeconfig, "-n", namespace, "pause", "lo"}
	plugin.Run(t.Context(), complete, nil, &offered, &bytes.Buffer{})
	assert.Equal(t, "logs\n:4\n", offered.String())
}

type sharedBuffer struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (b *sharedBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(data)
}

func (b *sharedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}

func TestPluginWatchPrintsEachChangeOnceUntilTheClusterIsGone(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), unchanged)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output, ended := &sharedBuffer{}, make(chan int, 1)
	go func() {
		watch := []string{"status", "logs", "--watch", "--kubeconfig", kubeconfig, "-n", cluster.Namespace}
		ended <- plugin.Run(ctx, watch, nil, output, output)
	}()
	await := func(phrase string) {
		eventually(t, func(collect *assert.CollectT) { assert.Contains(collect, output.String(), phrase) })
	}

	await("NODE SET")
	addPod(t, cluster, "data", 0, "", running)
	await("logs-data-0  2.19.1")
	require.NoError(t, api.Delete(t.Context(), cluster))
	await(`has no SearchCluster "logs"`)

	assert.Equal(t, 2, <-ended)
	assert.Equal(t, 2, strings.Count(output.String(), "NODE SET"), output.String())
	assert.NotContains(t, output.String(), "\x1b")
}
