package chart

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const crd = "crd/searchclusters.shardwarden.dev"

// olderChart is a copy of the chart whose CRD lacks the field zone.
func olderChart(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	require.NoError(t, os.CopyFS(directory, os.DirFS(chart)))
	file := filepath.Join(directory, "files/crd.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, []byte(strings.Replace(string(text), " zone:\n", " region:\n", 1)), 0o600))
	return directory
}

// Helm 4 applies on the server side, and Helm 3 merges in the client.
func TestAReleaseFromInstallToUninstall(t *testing.T) {
	for _, helm := range []string{"helm", "helm-3"} {
		t.Run(helm, func(t *testing.T) {
			s := newSite(t, "search-operator")
			hasZone := func() bool { return strings.Contains(s.kubectl("get", crd, "-o", "jsonpath={.spec}"), `"zone":`) }
			s.helm(helm, "install", "release", olderChart(t), "--create-namespace")
			s.startWebhook()
			s.awaitAdmission("default")
			require.False(t, hasZone())

			s.helm(helm, "upgrade", "release", chart)
			assert.True(t, hasZone(), "the CRD is upgraded")

			manifest := s.helm(helm, "get", "manifest", "release")
			before := s.versions(manifest)
			s.helm(helm, "upgrade", "release", chart)
			assert.Equal(t, before, s.versions(manifest), "the same chart changes nothing")

			assertHelmIsValidated(s, helm)

			s.feed(cluster("default", "master, data"), "apply", "-f", "-")
			s.helm(helm, "uninstall", "release")
			assert.Equal(t, "searchcluster.shardwarden.dev/logs\n",
				s.kubectl("-n", "default", "get", "searchclusters", "-o", "name"))
			assert.Equal(t, "customresourcedefinition.apiextensions.k8s.io/searchclusters.shardwarden.dev\n"+
				"customresourcedefinition.apiextensions.k8s.io/searchconfigs.shardwarden.dev\n",
				s.feed(manifest, "get", "-f", "-", "--ignore-not-found", "-o", "name"), "nothing else is left")

			s.helm(helm, "install", "release", chart)
		})
	}
}

// assertHelmIsValidated shrinks the volumes of a cluster that is part of a user's chart.
func assertHelmIsValidated(s *site, helm string) {
	t, theirs := s.t, s.t.TempDir()
	manifest := strings.Replace(cluster(s.namespace, "master, data"),
		"count: 3,", "count: 3, storage: {size: {{ .Values.size }} },", 1)
	require.NoError(t, os.CopyFS(theirs, fstest.MapFS{
		"Chart.yaml":             {Data: []byte("{apiVersion: v2, name: shop, version: 1.0.0}")},
		"templates/cluster.yaml": {Data: []byte(manifest)},
	}))
	s.helm(helm, "install", "shop", theirs, "--set", "size=20Gi")

	_, err := s.tryHelm(helm, "upgrade", "shop", theirs, "--set", "size=10Gi")

	require.ErrorContains(t, err, "[no-volume-shrink]")
	assert.Equal(t, "20Gi",
		s.kubectl("-n", s.namespace, "get", "searchcluster/logs", "-o", "jsonpath={.spec.nodeSets[0].storage.size}"))
}

func TestApplyingTheSingleFileAgainChangesNothing(t *testing.T) {
	for name, flags := range map[string][]string{
		"client side": {"-f", "-"},
		"server side": {"-f", "-", "--server-side", "--field-manager=gitops"},
	} {
		t.Run(name, func(t *testing.T) {
			s, manifest := newSite(t, "shardwarden-system"), kustomize(t, "install/self-signed")
			s.feed(manifest, append([]string{"apply"}, flags...)...)
			s.startWebhook()
			s.awaitAdmission("default")
			before := s.versions(manifest)

			s.feed(manifest, append([]string{"diff"}, flags...)...)
			s.feed(manifest, append([]string{"apply"}, flags...)...)
			assert.Equal(t, before, s.versions(manifest))

			s.feed(cluster("default", "master, data"), "apply", "-f", "-")
			s.feed(manifest, "delete", "-f", "-", "-l", "app.kubernetes.io/component in (controller,webhook)")
			assert.Empty(t, s.kubectl("get", "validatingwebhookconfigurations,deployments", "--all-namespaces", "-o", "name"))
			assert.Equal(t, "customresourcedefinition.apiextensions.k8s.io/searchclusters.shardwarden.dev\n"+
				"namespace/shardwarden-system\n",
				s.kubectl("get", crd, "namespace/shardwarden-system", "-o", "name"))
			assert.Empty(t, s.kubectl("get", crd, "namespace/shardwarden-system",
				"-o", "jsonpath={.items[*].metadata.deletionTimestamp}"))
			s.kubectl("-n", "default", "get", "searchcluster/logs")

			s.helm("helm", "install", "release", chart, "--take-ownership")
			s.helm("helm", "upgrade", "release", olderChart(t), "--force-conflicts")
			s.helm("helm", "upgrade", "release", chart)
		})
	}
}
