//go:build e2e && long

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/repo"
)

// argoUser keeps the operator and one cluster in Git.
type argoUser struct {
	t              *testing.T
	c              *cluster
	operator, logs *argoApplication
}

func TestArgoCD(t *testing.T) {
	const documents = 20
	kubectl(t, "delete", "--ignore-not-found", "-f", repo.Path("dist", "install.yaml"))
	t.Cleanup(func() {
		// The file has no part in the self-signed certificate, so it would leave those objects behind.
		kubectl(t, "delete", "-n", operatorNamespace, "secrets,roles,rolebindings,clusterroles,clusterrolebindings",
			"-l", "app.kubernetes.io/name=shardwarden")
		require.NoError(t, install(context.WithoutCancel(t.Context()), "install.yaml"))
	})
	argo := startArgoCD(t)
	u := argoUser{t: t, operator: argo.newApplication("shardwarden", operatorNamespace)}
	u.installTheChart()

	u.c = newCluster(t, nodeSet("nodes", 1))
	u.logs = argo.newApplication(clusterName, u.c.namespace)
	u.rollOut("2.19.1")
	u.c.createIndex("events", 1, 0)
	u.c.indexDocuments("events", documents)
	u.rollOut("3.5.0")

	before := u.identity()
	require.Contains(t, before, string(u.c.podUIDs()["logs-nodes-0"]))
	for _, step := range []struct {
		what string
		run  func()
	}{
		{"nothing differs at rest", u.compareAtRest},
		{"refused commits, with Force on", u.forceRefusedCommits},
		{"a template that strips the status subresource", u.stripTheCRD},
		{"the chart leaves Git", u.removeTheChart},
		{"a pod without an owner, with tracking by label", u.pruneAnOrphan},
	} {
		t.Log(step.what)
		step.run()
		require.Equal(t, before, u.identity(), step.what)
		require.Equal(t, documents, u.c.count("events"), step.what)
	}
}

// identity changes if the cluster, a pod or a PVC is deleted, or an engine restarts.
func (u argoUser) identity() string {
	return u.c.kubectl("get", "searchclusters", "-o", "jsonpath={.items[*].metadata['uid','deletionTimestamp']}") +
		u.c.kubectl("get", "pods,pvc", "-l", names.NodeSetLabel, "-o",
			"jsonpath={.items[*].metadata['uid','deletionTimestamp']} {.items[*].status.containerStatuses[*].restartCount}")
}

func (u argoUser) installTheChart() {
	charts, err := filepath.Glob(repo.Path("dist", "shardwarden-*.tgz"))
	require.NoError(u.t, err)
	require.Len(u.t, charts, 1, "`make chart` packages it")
	output, err := exec.CommandContext(u.t.Context(),
		"tar", "-xzf", charts[0], "-C", u.operator.directory, "--strip-components=1").CombinedOutput()
	require.NoError(u.t, err, string(output))
	u.operator.commit("Add the chart")
	u.operator.sync()
	u.operator.awaitHealthy()
}

// commit does not keep the edit, so the next commit undoes it.
func (u argoUser) commit(change func(*v1.SearchClusterSpec)) *v1.SearchCluster {
	edited := u.c.manifest.DeepCopy()
	change(&edited.Spec)
	manifest, err := yaml.Marshal(edited)
	require.NoError(u.t, err)
	u.logs.write("cluster.yaml", string(manifest))
	u.logs.commit("Edit the cluster")
	return edited
}

func (u argoUser) deploy(change func(*v1.SearchClusterSpec)) {
	u.t.Helper()
	u.c.manifest = u.commit(change)
	u.logs.sync()
}

func (u argoUser) rollOut(version string) {
	t := u.t
	u.deploy(setVersion(version))
	assert.Equal(t, []string{"Progressing", "Healthy"}, u.logs.awaitHealthy())

	status := u.c.status(t)
	require.True(t, meta.IsStatusConditionTrue(status.Conditions, v1.ConditionReady), "Healthy too early: %s",
		status.WaitingFor)
	require.Equal(t, version, status.Version)
	u.c.awaitGreen()
	assert.Equal(t, map[string]string{"logs-nodes-0": version}, u.c.versions(t))
}

// By now the webhook has filled its Secret and both CA bundles, and has annotated the cluster.
func (u argoUser) compareAtRest() {
	versions := func() string {
		return kubectl(u.t, "get", "-n", operatorNamespace, "secret/shardwarden-webhook-tls",
			"validatingwebhookconfiguration/shardwarden", "mutatingwebhookconfiguration/shardwarden",
			"-o", "jsonpath={.items[*].data} {.items[*].metadata.generation}") +
			kubectl(u.t, "get", "-n", operatorNamespace, "deployments", "-o", "jsonpath={.items[*].metadata.generation}") +
			u.c.kubectl("get", "searchcluster", clusterName, "-o", "jsonpath={.metadata['generation','annotations']}")
	}
	before := versions()
	require.Contains(u.t, before, "tls.crt")
	require.Contains(u.t, before, "shardwarden.dev/pod-order")
	for _, app := range []*argoApplication{u.operator, u.logs} {
		app.assertNoDiff()
		app.sync()
	}
	assert.Equal(u.t, before, versions(), "a second sync changes nothing")
	assert.Len(u.t, u.logs.report(u.t).Status.Resources, 1, "Argo CD takes nothing of the operator's for its own")
}

func (u argoUser) forceRefusedCommits() {
	t := u.t
	assertRefused := func(version, phrase string) {
		t.Helper()
		u.commit(setVersion(version))
		outcome := u.logs.trySync(true)
		t.Log(outcome.Message)
		assert.Equal(t, "Failed", outcome.Phase)
		assert.Contains(t, outcome.Message, phrase)
		status := u.logs.refresh().Status
		assert.Equal(t, "OutOfSync Healthy", status.Sync.Status+" "+status.Health.Status)
	}
	assertRefused("2.19.1", "[no-downgrade]")

	// Only a delete meets the protection, so its refusal also shows that Force is on.
	t.Cleanup(func() {
		if t.Failed() {
			_, _ = runKubectl(context.WithoutCancel(t.Context()), "", "-n", u.c.namespace, "patch", "searchcluster",
				clusterName, "--type=merge", "-p", `{"spec": {"deletionProtection": false}}`)
		}
	})
	u.deploy(func(spec *v1.SearchClusterSpec) { spec.DeletionProtection = true })
	u.logs.awaitHealthy()
	assertRefused("latest", "spec.deletionProtection")

	u.deploy(func(spec *v1.SearchClusterSpec) { spec.DeletionProtection = false })
	u.logs.awaitHealthy()
}

func (u argoUser) stripTheCRD() {
	const template, cause = "templates/crd.yaml", "has lost its status subresource"
	t := u.t
	original, err := os.ReadFile(filepath.Join(u.operator.directory, template))
	require.NoError(t, err)
	u.operator.write(template, `{{ .Files.Get "files/crd.yaml" | replace "subresources:\n      status: {}" "" }}`)
	u.operator.commit("Drop empty maps")
	u.operator.sync()

	// Argo CD sees nothing wrong, since the last status is still stored.
	u.operator.refreshUntil("the chart is Synced and Healthy", func(t *assert.CollectT, report argoReport) {
		assert.Equal(t, "Synced Healthy", report.Status.Sync.Status+" "+report.Status.Health.Status)
	})
	eventually(t, "an event of the cluster names the cause", func(collect *assert.CollectT) {
		assert.Contains(collect, u.c.kubectl("events", "--for", "searchcluster/"+clusterName), cause)
	})
	assert.Equal(t, "Healthy", u.logs.refresh().Status.Health.Status)

	u.deploy(func(spec *v1.SearchClusterSpec) { spec.ChangeBudget.MaxSurge = new(int32(5)) })
	eventually(t, "the edit is Progressing", func(collect *assert.CollectT) {
		health := u.logs.report(collect).resource(collect, v1.Kind).Health
		assert.Equal(collect, "Progressing", health.Status)
		assert.Contains(collect, health.Message, "see the cluster's events")
	})

	u.operator.write(template, string(original))
	u.operator.commit("Keep empty maps")
	assert.Equal(t, "OutOfSync", u.operator.refresh().resource(t, "CustomResourceDefinition").Status)
	assert.Equal(t, "Progressing", u.logs.refresh().Status.Health.Status)
	u.operator.sync()
	u.logs.awaitHealthy()
}

func (u argoUser) removeTheChart() {
	u.operator.empty()
	u.operator.commit("Remove the chart")
	u.operator.sync()
	u.operator.refreshUntil("the operator is pruned", func(t *assert.CollectT, report argoReport) {
		assert.Empty(t, report.Status.Resources)
	})
	kubectl(u.t, "-n", operatorNamespace, "wait", "--for=delete", "pods", "--all", "--timeout=5m")
	assert.Empty(u.t, kubectl(u.t, "get", "crd", names.CRD, "-o", "jsonpath={.metadata.deletionTimestamp}"))
}

// pruneAnOrphan needs the controller gone, which would give the pod an owner again at once.
func (u argoUser) pruneAnOrphan() {
	u.logs.argo.patchSettings("-p", `{"data": {"application.resourceTrackingMethod": "label"}}`)
	u.c.kubectl("delete", "statefulsets", "--all", "--cascade=orphan")
	u.logs.refreshUntil("Argo CD takes the pod for its own", func(t *assert.CollectT, report argoReport) {
		assert.True(t, report.resource(t, "Pod").RequiresPruning)
	})
	u.logs.sync()
	u.logs.awaitHealthy()
}
