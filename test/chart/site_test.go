package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/shardwarden/shardwarden/test/repo"
)

// site is an empty API server of a test's own, since there is room for only one install in each.
type site struct {
	t *testing.T
	// namespace is the operator's.
	namespace, directory, kubeconfig, tools string
	webhookPort                             int
}

func newSite(t *testing.T, namespace string) *site {
	t.Helper()
	tools, err := repo.ControlPlane(t.Context())
	require.NoError(t, err)
	environment := &envtest.Environment{
		BinaryAssetsDirectory: tools, ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	// Every Service's address then leads to this machine.
	environment.ControlPlane.GetAPIServer().Configure().Set("service-cluster-ip-range", "127.0.0.0/29")
	_, err = environment.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, environment.Stop()) })

	s := &site{t: t, namespace: namespace, directory: t.TempDir(), tools: tools}
	s.kubeconfig = filepath.Join(s.directory, "kubeconfig")
	require.NoError(t, os.WriteFile(s.kubeconfig, environment.KubeConfig, 0o600))
	return s
}

func (s *site) tryKubectl(input string, arguments ...string) (string, error) {
	s.t.Helper()
	return try(s.t, input, filepath.Join(s.tools, "kubectl"),
		append([]string{"--kubeconfig", s.kubeconfig, "--cache-dir", filepath.Join(s.directory, "cache")}, arguments...)...)
}

func (s *site) kubectl(arguments ...string) string {
	s.t.Helper()
	return s.feed("", arguments...)
}

func (s *site) feed(input string, arguments ...string) string {
	s.t.Helper()
	output, err := s.tryKubectl(input, arguments...)
	require.NoError(s.t, err)
	return output
}

// helm runs one of the tools "helm" and "helm-3" in the operator's namespace.
func (s *site) helm(tool string, arguments ...string) string {
	s.t.Helper()
	output, err := s.tryHelm(tool, arguments...)
	require.NoError(s.t, err)
	return output
}

func (s *site) tryHelm(tool string, arguments ...string) (string, error) {
	s.t.Helper()
	s.t.Setenv("KUBECACHEDIR", filepath.Join(s.directory, "cache"))
	arguments = append(arguments, "--kubeconfig", s.kubeconfig, "--namespace", s.namespace)
	return try(s.t, "", repo.Tool(s.t, tool, "helm"), arguments...)
}

// versions lists the resource version of each object in a manifest.
func (s *site) versions(manifest string) []string {
	s.t.Helper()
	const format = `jsonpath={range .items[*]}{.kind}/{.metadata.name}@{.metadata.resourceVersion} {end}`
	return strings.Fields(s.feed(manifest, "get", "-f", "-", "-o", format))
}

// cluster is the manifest of a SearchCluster "logs".
func cluster(namespace, roles string) string {
	return fmt.Sprintf(`---
{apiVersion: shardwarden.dev/v1, kind: SearchCluster, metadata: {name: logs, namespace: %s},
 spec: {engine: OpenSearch, version: 2.19.1, security: {enabled: false},
  nodeSets: [{name: nodes, count: 3, roles: [%s]}]}}`, namespace, roles)
}

// awaitAdmission waits until the API server calls the webhook for a namespace, and trusts it.
func (s *site) awaitAdmission(namespace string) {
	s.t.Helper()
	eventually(s.t, func(collect *assert.CollectT) {
		_, err := s.tryKubectl(cluster(namespace, "data"), "apply", "--dry-run=server", "-f", "-")
		assert.ErrorContains(collect, err, "no node can be elected master")
	})
}

// awaitReason waits until the current spec of a namespace's cluster is unready for a reason.
func (s *site) awaitReason(namespace, reason string) {
	s.t.Helper()
	eventually(s.t, func(collect *assert.CollectT) {
		output, err := s.tryKubectl("", "-n", namespace, "get", "searchcluster/logs", "-o",
			`jsonpath={.metadata.generation} {.status.observedGeneration} `+
				`{.status.conditions[?(@.type=="Ready")].reason} {.status.waitingFor}`)
		require.NoError(collect, err)
		generation, _, _ := strings.Cut(output, " ")
		assert.Regexp(collect, "^"+generation+" "+generation+" "+reason, output)
	})
}
