//go:build e2e && long

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/repo"
)

const argoNamespace = "e2e-argocd"

// argoCD is the application controller, the repo server and Redis, as processes beside the test. They act as the
// test's own user. Argo CD's API server is left out: all that it does for a sync is to edit the Application.
type argoCD struct {
	t *testing.T
	// programs is the directory of the tool, and home the one that takes all that they write.
	programs, home string
}

func startArgoCD(t *testing.T) *argoCD {
	t.Helper()
	a := &argoCD{t: t, programs: repo.Tool(t, "argocd", ""), home: t.TempDir()}
	a.configure()

	redis, repoServer := freeAddress(t), freeAddress(t)
	a.start("redis-server", "redis-server", "--bind", redis.host, "--port", redis.port, "--save", "")
	awaitListener(t, "Redis listens", redis)
	a.start("argocd-repo-server", "argocd", "--redis", redis.String(),
		"--address", repoServer.host, "--port", repoServer.port, "--metrics-address", repoServer.host, "--metrics-port=0")
	awaitListener(t, "the repo server listens", repoServer)
	a.start("argocd-application-controller", "argocd", "--redis", redis.String(), "--repo-server", repoServer.String(),
		"--namespace", argoNamespace, "--metrics-port=0", "--persist-resource-health")
	return a
}

// configure gives Argo CD its stock settings, and our health check in the way that the docs describe.
func (a *argoCD) configure() {
	t, stock, ours := a.t, repo.Path("bin", "test", "argocd"), repo.Path("test", "e2e", "testdata", "argocd.yaml")
	require.DirExists(t, stock, "hack/neighbours/argocd/build makes it")
	remove := func() {
		kubectl(t, "delete", "namespace", argoNamespace, "--ignore-not-found")
		kubectl(t, "-n", argoNamespace, "delete", "--ignore-not-found", "-f", stock)
	}
	remove() // what a run that was killed left behind
	t.Cleanup(remove)
	kubectl(t, "create", "namespace", argoNamespace)
	kubectl(t, "-n", argoNamespace, "create", "-f", stock)
	eventually(t, "Argo CD's CRDs are served", func(collect *assert.CollectT) {
		for _, arguments := range [][]string{{"apply", "-f", ours}, {"get", "applications.argoproj.io"}} {
			output, err := runKubectl(t.Context(), "", append(arguments, "-n", argoNamespace)...)
			require.NoError(collect, err, output)
		}
	})
	a.patchSettings("--patch-file", repo.Path("config", "argocd", "argocd-cm.yaml"))
}

func (a *argoCD) patchSettings(flags ...string) {
	kubectl(a.t, append([]string{"-n", argoNamespace, "patch", "configmap", "argocd-cm"}, flags...)...)
}

// environment has none of the user's settings for Git, Helm or a proxy.
func (a *argoCD) environment() []string {
	return []string{
		"PATH=" + a.programs + ":/usr/bin:/bin", "HOME=" + a.home, "TMPDIR=" + a.home,
		"KUBECONFIG=" + os.Getenv("KUBECONFIG"), "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
		"ARGOCD_ASK_PASS_SOCK=ask-pass.sock", "ARGOCD_PLUGINSOCKFILEPATH=" + a.home, "ARGOCD_APP_CONF_PATH=" + a.home,
	}
}

// start runs a server until the test ends. The program argocd becomes the server that it is told to be.
func (a *argoCD) start(server, program string, arguments ...string) {
	environment := append(a.environment(), "ARGOCD_BINARY_NAME="+server)
	startProcess(a.t, server, a.home, environment, append([]string{filepath.Join(a.programs, program)}, arguments...))
}
