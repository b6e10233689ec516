//go:build e2e && long

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/distribution/reference"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/repo"
)

// loadUIs gives the local test cluster stand-ins under the vendors' names. With published images, the real ones run.
func loadUIs(t testing.TB, product v1.Engine, versions ...string) {
	if os.Getenv("SHARDWARDEN_IMAGES") != "local" {
		return
	}
	for _, version := range versions {
		release, err := engine.Lookup(product, version)
		require.NoError(t, err)
		image, err := reference.ParseNormalizedNamed(engine.UIImage(release.UI().Repository, release.Version()))
		require.NoError(t, err)
		program := filepath.Join(t.TempDir(), path.Base(release.UI().Home)+"@"+version)
		require.NoError(t, os.Symlink(repo.Path("bin", "test", "e2e-helper"), program))
		output, err := exec.CommandContext(t.Context(), repo.Path("hack", "image"), image.String(), program, program+".tar").
			CombinedOutput()
		require.NoError(t, err, string(output))
		testCluster(t, "load", program+".tar")
	}
}

// awaitUI logs in as the admin, through the UI's Service.
func (c *cluster) awaitUI(version string) {
	c.t.Helper()
	eventually(c.t, "the admin logs in to the UI on "+version, func(t *assert.CollectT) {
		require.Equal(t, &v1.DashboardsStatus{DeploymentStatus: v1.DeploymentStatus{Ready: true}, Version: version},
			c.status(t).Dashboards)
		reply, err := c.askAs(c.adminLogin(t), "logs-dashboards:5601", http.MethodGet, "/api/status", "")
		require.NoError(t, err)
		assert.Contains(t, string(reply), `"number":"`+version+`"`)
	})
	// Kibana answers a stranger too, but tells only how it is.
	reply, _ := c.askAs("admin:wrong", "logs-dashboards:5601", http.MethodGet, "/api/status", "")
	assert.NotContains(c.t, string(reply), `"number"`)
}

func (c *cluster) uiPods(t require.TestingT) []corev1.Pod {
	var list corev1.PodList
	require.NoError(t, api.List(c.t.Context(), &list, client.InNamespace(c.namespace),
		client.HasLabels{names.DashboardsLabel}))
	return list.Items
}

func TestDashboardsFollowAnUpgradeAndARotation(t *testing.T) {
	onBothEngines(t, func(t *testing.T, product v1.Engine, version string) {
		upgraded := map[v1.Engine]string{v1.OpenSearch: "3.4.0", v1.Elasticsearch: "9.1.4"}[product]
		loadUIs(t, product, version, upgraded)
		c := newSecuredCluster(t, product, version, nodeSet("master", 1, "master"), nodeSet("data", 1, "data", "ingest"))
		c.manifest.Spec.Dashboards = &v1.Dashboards{}
		c.start()
		c.awaitUI(version)
		keys := c.secret(t, "logs-dashboards").Data
		account := map[v1.Engine]string{v1.OpenSearch: "kibanaserver", v1.Elasticsearch: "shardwarden-kibana"}[product]
		assert.Equal(t, http.StatusForbidden,
			c.statusFor(account+":"+string(keys["password"]), "logs-http", http.MethodPut, "/orders"))

		c.apply(setVersion(upgraded))
		c.assertUIComesLast(upgraded)
		c.awaitGreen()
		c.awaitUI(upgraded)

		oldCA := c.certificates(t, names.CASecret(clusterName), "ca.crt")[0]
		c.kubectl("annotate", "searchcluster", clusterName, v1.RotateCAAnnotation+"=now")
		eventually(t, "only the new CA is left", func(t *assert.CollectT) {
			cas := c.certificates(t, names.CASecret(clusterName), "ca.crt")
			require.Len(t, cas, 1)
			require.False(t, cas[0].Equal(oldCA))
		})
		c.kubectl("delete", "pod", "traffic") // so that it trusts only that one at once
		c.hasClient = false
		c.awaitGreen()
		c.awaitUI(upgraded)
		assert.Equal(t, keys["encryption-key"], c.secret(t, "logs-dashboards").Data["encryption-key"])
		c.assertNoLeak(string(keys["encryption-key"]))

		t.Log("a UI that cannot start holds nothing back")
		c.apply(func(spec *v1.SearchClusterSpec) { spec.Dashboards.Config = raw(`{"no.such.setting": 1}`) })
		eventually(t, "the status says why", func(t *assert.CollectT) {
			assert.Contains(t, c.status(t).Dashboards.Message, "pod logs-dashboards-")
		})
		c.awaitReady()
	})
}

// assertUIComesLast follows an upgrade until the UI has a pod of the new version.
func (c *cluster) assertUIComesLast(version string) {
	var ui []corev1.Pod
	isNew := func(pod corev1.Pod) bool { return strings.HasSuffix(pod.Spec.Containers[0].Image, ":"+version) }
	eventually(c.t, "the UI's image changes", func(t *assert.CollectT) {
		ui = c.uiPods(t)
		require.True(t, slices.ContainsFunc(ui, isNew))
	})
	assert.Len(c.t, ui, 1, "no old pod runs beside the migration")
	for name, node := range c.pods(c.t) {
		require.True(c.t, isNew(*node), name)
		assert.True(c.t, podstate.Engine(node).State.Running.StartedAt.Before(&ui[0].CreationTimestamp), name)
	}
}
