package chart

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shardwarden/shardwarden/test/repo"
)

// binary builds a server, unless an earlier test has.
func binary(t *testing.T, component string) string {
	t.Helper()
	path := filepath.Join(binaries, component)
	if _, err := os.Stat(path); err != nil {
		// go test reuses a result unless a file that the test itself has looked at changes.
		for _, sources := range []string{"api", "charts", "cmd", "config", "internal", "pkg"} {
			require.NoError(t, filepath.Walk(repo.Path(sources), func(_ string, _ fs.FileInfo, err error) error { return err }))
		}
		run(t, "", "go", "build", "-ldflags=-s -w", "-o", path, repo.Path("cmd", component))
	}
	return path
}

// server is a binary that runs in place of its Deployment's pod.
type server struct {
	t                   *testing.T
	logFile, metricsURL string
	stop                func()
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

// start runs a component with the arguments and the account of its installed Deployment.
func (s *site) start(component string, more ...string) *server {
	t := s.t
	t.Helper()
	deployment := s.kubectl("-n", s.namespace, "get", "deployment", "shardwarden-"+component, "-o", "yaml")
	pod := parse(t, deployment).pod(t, component).Spec
	config, err := clientcmd.LoadFromFile(s.kubeconfig)
	require.NoError(t, err)
	for _, user := range config.AuthInfos {
		user.Impersonate = "system:serviceaccount:" + s.namespace + ":" + pod.ServiceAccountName
	}
	directory, address := t.TempDir(), fmt.Sprint("127.0.0.1:", freePort(t))
	kubeconfig := filepath.Join(directory, "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, kubeconfig))
	log, err := os.Create(filepath.Join(directory, "log"))
	require.NoError(t, err)

	local := []string{"--kubeconfig=" + kubeconfig, "--metrics-address=" + address, "--health-address=0"}
	arguments := slices.Concat(pod.Containers[0].Args, more, local)
	command := exec.CommandContext(t.Context(), binary(t, component), arguments...)
	command.Stdout, command.Stderr = log, log
	require.NoError(t, command.Start())
	started := &server{t: t, logFile: log.Name(), metricsURL: "http://" + address + "/metrics"}
	started.stop = sync.OnceFunc(func() { _, _, _ = command.Process.Signal(syscall.SIGTERM), command.Wait(), log.Close() })
	t.Cleanup(func() {
		if started.stop(); t.Failed() {
			t.Logf("the %s's log:\n%s", component, strings.Join(started.log(), "\n"))
		}
	})
	return started
}

func (s *site) startWebhook() *server {
	s.t.Helper()
	if s.webhookPort == 0 {
		s.webhookPort = freePort(s.t)
		// The install sets none of these fields, so it keeps all that it owns. macOS has only one loopback address.
		s.kubectl("-n", s.namespace, "patch", "service", "shardwarden-webhook", "--type=merge", "-p",
			`{"spec": {"type": "ExternalName", "externalName": "localhost"}}`)
		s.kubectl("-n", s.namespace, "patch", "service", "shardwarden-webhook", "--type=json", "-p",
			fmt.Sprintf(`[{"op": "add", "path": "/spec/ports/-", "value": {"name": "test", "port": %d}}]`, s.webhookPort))
		s.kubectl("patch", "validatingwebhookconfiguration/shardwarden", "mutatingwebhookconfiguration/shardwarden",
			"--type=json", "-p",
			fmt.Sprintf(`[{"op": "add", "path": "/webhooks/0/clientConfig/service/port", "value": %d}]`, s.webhookPort))
	}
	// The kubelet would mount the Secret here. Only its presence counts.
	mount := s.t.TempDir()
	require.NoError(s.t, os.WriteFile(filepath.Join(mount, "tls.crt"), nil, 0o600))
	return s.start("webhook", fmt.Sprint("--port=", s.webhookPort), "--cert-dir="+mount)
}

// log is the lines so far, each of which must be JSON.
func (s *server) log() []string {
	text, err := os.ReadFile(s.logFile)
	require.NoError(s.t, err)
	lines := strings.Split(string(text), "\n")
	lines = lines[:len(lines)-1]
	for _, line := range lines {
		assert.True(s.t, json.Valid([]byte(line)), line)
	}
	return lines
}

func (s *server) metrics(t require.TestingT) string {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.metricsURL, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(text))
	return string(text)
}

func TestTheServersKnowTheirVersionAndRefuseBadFlags(t *testing.T) {
	for _, component := range []string{"webhook", "controller"} {
		for _, asked := range []string{"--version", "version"} {
			assert.Regexp(t, `^shardwarden-`+component+` (dev|v\d\S+) \(go`, run(t, "", binary(t, component), asked))
		}
		for flag, complaint := range map[string]string{
			"--watch-namespaces=logs,":              "is not a namespace's name",
			"--registry-mirror=https://example.com": "is not a registry",
			"logs":                                  "unexpected argument",
		} {
			// The kubeconfig is so that a server which took the flag could not find a cluster.
			_, err := try(t, "", binary(t, component), "--kubeconfig="+os.DevNull, flag)
			assert.ErrorContains(t, err, complaint)
		}
	}
}
