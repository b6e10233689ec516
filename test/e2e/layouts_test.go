//go:build e2e && long

package e2e

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

const oldPassword, oldDocuments = "Xq7!zebra-kettle-Moon", 500

// layout is a file in test/layouts, with what a user of it knows.
type layout struct {
	file, target, service string
	// admin is empty where there is no security.
	admin string
	nodes int
	// next is the version to upgrade to.
	next string
}

var (
	elasticChart    = layout{"elastic-chart", "statefulset/logs-master", "logs-master", "elastic", 3, "9.1.4"}
	openSearchChart = layout{"opensearch-chart", "statefulset/logs-master", "logs-master", "admin", 1, "3.4.0"}
	bitnamiChart    = layout{"bitnami-chart", "statefulset/logs-data", "logs", "", 3, "9.1.4"}
	eckLayout       = layout{"eck", "elasticsearch/logs", "logs-es-http", "elastic", 1, "9.1.4"}
	operatorLayout  = layout{"opensearch-operator", "opensearchcluster/logs", "search", "admin", 1, "3.4.0"}
	byHandLayout    = layout{"by-hand", "statefulset/logs", "search", "", 1, "3.4.0"}
)

// oldCluster is one that somebody else has made, as its clients see it.
type oldCluster struct {
	*cluster
	layout
	// base has the Service's address, which must never change.
	base string
	// identity is its UUID and its volumes.
	identity string
}

// startOld returns a green cluster with documents. replace is pairs of texts.
func startOld(t testing.TB, l layout, replace ...string) *oldCluster {
	o := &oldCluster{cluster: newCluster(t), layout: l}
	kubectl(t, "label", "namespace", o.namespace, "--overwrite", "pod-security.kubernetes.io/enforce=baseline")
	t.Cleanup(func() { // the adoption retains them
		for volume := range strings.FieldsSeq(o.kubectl("get", "pvc", "-o", "jsonpath={.items[*].spec.volumeName}")) {
			kubectl(t, "patch", "pv", volume, "-p", `{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}`)
		}
	})
	text, err := os.ReadFile(repo.Path("test/layouts", l.file+".yaml"))
	require.NoError(t, err)
	hash, err := bcrypt.GenerateFromPassword([]byte(oldPassword), bcrypt.DefaultCost)
	require.NoError(t, err)
	replace = append(replace, ": PASSWORD", `: "`+oldPassword+`"`, "HASH", string(hash))
	manifests := strings.NewReplacer(replace...).Replace(string(text))
	if resource, rest, _ := strings.Cut(manifests, "\n---\n"); strings.Contains(rest, "[OWNER]") {
		repo.InstallCRDs(t, runKubectl, repo.Path("test/layouts/definitions.yaml"), "")
		o.feed(resource)
		reference := o.kubectl("get", l.target, "-o", "go-template={apiVersion: {{.apiVersion}}, kind: {{.kind}}, "+
			"name: logs, uid: {{.metadata.uid}}, controller: true}")
		manifests = strings.ReplaceAll(rest, "OWNER", reference)
		t.Cleanup(func() { _, _ = o.unfinalize() })
	}
	o.feed(manifests)
	o.base = map[bool]string{true: "http://", false: "https://"}[l.admin == ""] +
		o.kubectl("get", "service", l.service, "-o", "jsonpath={.spec.clusterIP}") + ":9200"

	o.awaitAllNodes()
	o.mustSend(t, http.MethodPut, "/orders", `{"settings": {"number_of_shards": 2, "auto_expand_replicas": "0-1"}}`)
	o.mustSend(t, http.MethodPut, "/closed", `{"settings": {"number_of_replicas": 0}}`)
	o.mustSend(t, http.MethodPost, "/closed/_close", "")
	// They are neither refreshed nor flushed.
	o.mustSend(t, http.MethodPost, "/orders/_bulk", strings.Repeat(`{"index": {}}`+"\n"+`{"a": 1}`+"\n", oldDocuments))
	o.awaitAllNodes()
	o.identity = o.currentIdentity(t)
	return o
}

func (o *oldCluster) unfinalize() (string, error) {
	return runKubectl(context.WithoutCancel(o.t.Context()), "", "-n", o.namespace, "patch", o.target, "--type=merge",
		"-p", `{"metadata": {"finalizers": null}}`)
}

var visitor = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
	DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	DialContext: (&net.Dialer{Timeout: 500 * time.Millisecond}).DialContext,
}}

func (o *oldCluster) sendAs(user, password, method, path, body string) (string, error) {
	request, err := http.NewRequestWithContext(o.t.Context(), method, o.base+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	if user != "" {
		request.SetBasicAuth(user, password)
	}
	response, err := visitor.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, reply)
	}
	return string(reply), err
}

func (o *oldCluster) mustSend(t require.TestingT, method, path, body string) string {
	reply, err := o.sendAs(o.admin, oldPassword, method, path, body)
	require.NoError(t, err)
	return reply
}

func (o *oldCluster) awaitAllNodes() {
	o.t.Helper()
	eventually(o.t, "every node, and green", func(t *assert.CollectT) {
		assert.JSONEq(t, fmt.Sprintf(`{"status": "green", "number_of_nodes": %d}`, o.nodes),
			o.mustSend(t, http.MethodGet, "/_cluster/health/ord*,clo*?filter_path=status,number_of_nodes", ""))
	})
}

// currentIdentity has the volumes that pods mount, whatever their PVCs are called.
func (o *oldCluster) currentIdentity(t require.TestingT) string {
	var volumes []string
	for pvc := range strings.FieldsSeq(o.kubectl("get", "pods", "-o", "jsonpath={..persistentVolumeClaim.claimName}")) {
		volumes = append(volumes, o.kubectl("get", "pvc", pvc, "-o", "jsonpath={.spec.volumeName} {.status.phase}"))
	}
	slices.Sort(volumes)
	uuid := o.mustSend(t, http.MethodGet, "/_cluster/state/version?filter_path=cluster_uuid", "")
	return uuid + strings.Join(volumes, ", ")
}

// assertSame asks at the old address, with the old password.
func (o *oldCluster) assertSame() {
	o.t.Helper()
	o.awaitAllNodes()
	assert.Equal(o.t, o.identity, o.currentIdentity(o.t))
	o.mustSend(o.t, http.MethodPost, "/orders/_refresh", "")
	var reply struct{ Count int }
	require.NoError(o.t, json.Unmarshal([]byte(o.mustSend(o.t, http.MethodGet, "/orders/_count", "")), &reply))
	assert.Equal(o.t, oldDocuments, reply.Count)
	assert.NotContains(o.t, o.mustSend(o.t, http.MethodGet, "/_cluster/settings?flat_settings", ""), "allocation.enable")
}

// adopt returns the standard error. With killAfter, the process is killed as it reports that step.
func (o *oldCluster) adopt(killAfter string, flags ...string) (said string, code int) {
	o.t.Helper()
	command := exec.CommandContext(o.t.Context(), repo.Path("bin", "kubectl-shardwarden"),
		append([]string{"adopt", o.target, "-n", o.namespace, "--yes", "--timeout", patience.String()}, flags...)...)
	var printed strings.Builder
	command.Stdout = &printed
	progress, err := command.StderrPipe()
	require.NoError(o.t, err)
	require.NoError(o.t, command.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if said += lines.Text() + "\n"; lines.Text() == "Done: "+killAfter {
			require.NoError(o.t, command.Process.Kill())
		}
		o.t.Log(time.Now().Format(time.TimeOnly), lines.Text())
	}
	_ = command.Wait() // the exit code says it
	if printed.Len() > 0 {
		o.t.Log(printed.String())
		o.manifest = &v1.SearchCluster{}
		require.NoError(o.t, yaml.UnmarshalStrict([]byte(printed.String()), o.manifest))
	}
	assert.NotContains(o.t, said+printed.String(), oldPassword)
	return said, command.ProcessState.ExitCode()
}

func (o *oldCluster) mustAdopt(flags ...string) string {
	o.t.Helper()
	said, code := o.adopt("", flags...)
	require.Zero(o.t, code)
	return said
}

// upgrade applies the manifest that was printed, as it would come from Git.
func (o *oldCluster) upgrade() {
	o.t.Helper()
	o.refused(setVersion(map[v1.Engine]string{v1.OpenSearch: "2.18.0",
		v1.Elasticsearch: "8.18.0"}[o.manifest.Spec.Engine]),
		"[no-downgrade]")
	o.apply(setVersion(o.next))
	o.awaitReady()
	o.assertSame()
	assert.Equal(o.t, strings.Repeat(o.next+"\n", o.nodes), o.mustSend(o.t, http.MethodGet, "/_cat/nodes?h=version", ""))
	said, code := o.adopt("", "--undo")
	assert.Equal(o.t, 1, code, said)
}
