//go:build e2e && long

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const argoRefresh = "argocd.argoproj.io/refresh"

// argoApplication is an Application with a Git repository of its own. It syncs only when it is told to.
type argoApplication struct {
	t    *testing.T
	argo *argoCD
	name string
	// directory is the part of the working tree that is deployed, and revision the last commit.
	directory, revision string
}

// argoReport is what the tests read of an Application.
type argoReport struct {
	Metadata  struct{ Annotations map[string]string }
	Operation map[string]any
	Status    struct {
		Sync           struct{ Status, Revision string }
		Health         argoHealth
		Conditions     []struct{ Type, Message string }
		Resources      []argoResource
		OperationState argoOutcome
	}
}

type argoHealth struct{ Status, Message string }

type argoResource struct {
	Kind, Name, Status string
	Health             argoHealth
	RequiresPruning    bool
}

type argoOutcome struct{ Phase, Message string }

func (r argoReport) resource(t require.TestingT, kind string) argoResource {
	i := slices.IndexFunc(r.Status.Resources, func(resource argoResource) bool { return resource.Kind == kind })
	require.GreaterOrEqual(t, i, 0, "no %s in %+v", kind, r.Status)
	return r.Status.Resources[i]
}

func (a *argoCD) newApplication(name, namespace string) *argoApplication {
	t, tree := a.t, a.t.TempDir()
	app := &argoApplication{t: t, argo: a, name: name, directory: filepath.Join(tree, "deploy")}
	app.empty()
	app.git("init", "--initial-branch=main", tree)
	app.commit("Start")
	server := httptest.NewServer(&cgi.Handler{
		Path: filepath.Join(a.programs, "git"), Args: []string{"http-backend"},
		Env: append(a.environment(), "GIT_PROJECT_ROOT="+tree, "GIT_HTTP_EXPORT_ALL=1"),
	})
	t.Cleanup(server.Close)

	output, err := runKubectl(t.Context(), fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: %s}
spec:
  project: default
  source: {repoURL: %q, targetRevision: main, path: deploy}
  destination: {name: in-cluster, namespace: %s}
`, name, argoNamespace, server.URL+"/.git", namespace), "create", "-f", "-")
	require.NoError(t, err, output)
	return app
}

func (app *argoApplication) git(arguments ...string) string {
	app.t.Helper()
	command := exec.CommandContext(app.t.Context(), filepath.Join(app.argo.programs, "git"), arguments...)
	command.Dir, command.Env = app.directory, app.argo.environment()
	output, err := command.CombinedOutput()
	require.NoError(app.t, err, string(output))
	return strings.TrimSpace(string(output))
}

func (app *argoApplication) write(file, text string) {
	require.NoError(app.t, os.WriteFile(filepath.Join(app.directory, file), []byte(text), 0o600))
}

// empty leaves nothing to deploy, but a directory that Git keeps.
func (app *argoApplication) empty() {
	require.NoError(app.t, os.RemoveAll(app.directory))
	require.NoError(app.t, os.Mkdir(app.directory, 0o700))
	app.write(".keep", "")
}

func (app *argoApplication) commit(subject string) {
	app.t.Helper()
	app.git("add", "--all")
	app.git("-c", "user.name=Test", "-c", "user.email=test@shardwarden.test", "commit", "--message", subject)
	app.revision = app.git("rev-parse", "HEAD")
}

func (app *argoApplication) object() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": map[string]any{"name": app.name, "namespace": argoNamespace},
	}}
}

func (app *argoApplication) patch(t require.TestingT, format string, values ...any) {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, values...))
	require.NoError(t, api.Patch(app.t.Context(), app.object(), patch))
}

func (app *argoApplication) report(t require.TestingT) (report argoReport) {
	object := app.object()
	require.NoError(t, api.Get(app.t.Context(), client.ObjectKeyFromObject(object), object))
	text, err := runtime.Encode(unstructured.UnstructuredJSONScheme, object)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &report))
	return report
}

// refresh makes Argo CD fetch, render and compare anew, as `argocd app get --hard-refresh` does.
func (app *argoApplication) refresh() (report argoReport) {
	app.t.Helper()
	app.patch(app.t, `{"metadata": {"annotations": {%q: "hard"}}}`, argoRefresh)
	eventually(app.t, app.name+" is refreshed", func(t *assert.CollectT) {
		report = app.report(t)
		require.NotContains(t, report.Metadata.Annotations, argoRefresh)
	})
	require.Equal(app.t, app.revision, report.Status.Sync.Revision, "%+v", report.Status.Conditions)
	return report
}

// refreshUntil is for changes that Argo CD would otherwise notice only after minutes.
func (app *argoApplication) refreshUntil(what string, check func(*assert.CollectT, argoReport)) {
	app.t.Helper()
	eventually(app.t, what, func(t *assert.CollectT) {
		app.patch(t, `{"metadata": {"annotations": {%q: "normal"}}}`, argoRefresh)
		check(t, app.report(t))
	})
}

// trySync does what `argocd app sync --prune` does, with or without --force.
func (app *argoApplication) trySync(force bool) (outcome argoOutcome) {
	app.t.Helper()
	app.refresh()
	app.patch(app.t, `{"status": {"operationState": null}, "operation": {"sync": {"revision": %q, "prune": true,
		"syncOptions": ["CreateNamespace=true"], "syncStrategy": {"hook": {"force": %t}}}}}`, app.revision, force)
	eventually(app.t, "the sync of "+app.name+" has ended", func(t *assert.CollectT) {
		report := app.report(t)
		outcome = report.Status.OperationState
		require.Nil(t, report.Operation, "%+v", report.Status)
	})
	return outcome
}

func (app *argoApplication) sync() {
	app.t.Helper()
	outcome := app.trySync(false)
	require.Equal(app.t, "Succeeded", outcome.Phase, outcome.Message)
}

// awaitHealthy lists each health that the last commit has on its way. It asks for no refresh: Argo CD has to notice.
func (app *argoApplication) awaitHealthy() (healths []string) {
	app.t.Helper()
	eventually(app.t, app.name+" is Synced and Healthy", func(t *assert.CollectT) {
		status := app.report(t).Status
		require.Equal(t, "Synced "+app.revision, status.Sync.Status+" "+status.Sync.Revision, "%+v", status)
		healths = slices.Compact(append(healths, status.Health.Status))
		require.Equal(t, "Healthy", status.Health.Status, "%+v", status.Resources)
	})
	return healths
}

// assertNoDiff compares in both of Argo CD's ways: by itself, and by a dry run that passes through the webhooks.
func (app *argoApplication) assertNoDiff() {
	app.t.Helper()
	for _, options := range []string{"ServerSideDiff=true,IncludeMutationWebhook=true", "ServerSideDiff=false"} {
		app.patch(app.t, `{"metadata": {"annotations": {"argocd.argoproj.io/compare-options": %q}}}`, options)
		status := app.refresh().Status
		assert.Empty(app.t, status.Conditions, options)
		assert.NotEmpty(app.t, status.Resources, options)
		for _, resource := range status.Resources {
			assert.Equal(app.t, "Synced", resource.Status, "%s: %+v", options, resource)
		}
	}
}
