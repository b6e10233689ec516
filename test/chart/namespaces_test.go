package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnInstallForListedNamespaces(t *testing.T) {
	s := newSite(t, "search-operator")
	for _, namespace := range []string{"red", "blue", "other"} {
		s.kubectl("create", "namespace", namespace)
	}
	// With a default class, the only warning left would be about the install.
	s.feed(`{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "example.com/none",
		"metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}`,
		"create", "-f", "-")
	s.helm("helm", "install", "release", chart, "--create-namespace")
	webhook := s.startWebhook()
	s.awaitAdmission("other")
	s.feed(cluster("other", "master, data"), "apply", "-f", "-")
	s.kubectl("-n", "other", "patch", "searchcluster/logs", "--type=merge", "-p", `{"spec": {"deletionProtection": true}}`)
	webhook.stop()

	s.helm("helm", "upgrade", "release", chart, "--set", "namespaces={red,blue}")

	t.Log("elsewhere, no rights are left and no spec is stored, even with the webhook down")
	eventually(t, func(collect *assert.CollectT) {
		for _, component := range []string{"controller", "webhook"} {
			account := "--as=system:serviceaccount:search-operator:shardwarden-" + component
			assert.Contains(collect, s.kubectl("auth", "can-i", "--list", "-n", "red", account), "statefulsets")
			rights := s.kubectl("auth", "can-i", "--list", "-n", "other", account)
			assert.NotRegexp(collect, `(?m)^(pods|secrets|configmaps|statefulsets|searchclusters)`, rights)
		}
		for _, manifest := range []string{cluster("default", "master, data"), cluster("other", "master, data, ingest")} {
			_, err := s.tryKubectl(manifest, "apply", "--dry-run=server", "-f", "-")
			require.ErrorContains(collect, err, "Shardwarden does not serve this namespace")
			assert.ErrorContains(collect, err, "(Forbidden)", "a forced apply answers 422 with a delete")
		}
	})
	s.kubectl("-n", "other", "label", "searchcluster/logs", "team=search")
	_, err := s.tryKubectl("", "-n", "other", "delete", "searchcluster/logs")
	require.ErrorContains(t, err, "spec.deletionProtection")
	s.kubectl("-n", "other", "patch", "searchcluster/logs", "--type=merge",
		"-p", `{"spec": {"deletionProtection": false}}`)

	t.Log("the listed ones are validated and run")
	s.startWebhook()
	controller := s.start("controller")
	for _, namespace := range []string{"red", "blue"} {
		s.awaitAdmission(namespace)
		s.feed(cluster(namespace, "master, data"), "apply", "--warnings-as-errors", "-f", "-")
		s.awaitReason(namespace, "PodCreating")
	}
	assert.Equal(t, "blue red",
		s.kubectl("get", "statefulsets", "--all-namespaces", "-o", "jsonpath={.items[*].metadata.namespace}"))
	assert.NotRegexp(t, `(?i)forbidden|"level":"ERROR"`, strings.Join(controller.log(), "\n"))
	assert.NotContains(t, controller.metrics(t), `namespace="other"`)

	t.Log("a right that is missing in one of them is named")
	s.kubectl("-n", "blue", "patch", "role", "shardwarden-controller", "--type=json",
		"-p", `[{"op": "remove", "path": "/rules/2"}]`)
	const cause = "statefulsets.apps in namespace blue"
	s.awaitReason("blue", "PermissionMissing .*"+cause)
	eventually(t, func(collect *assert.CollectT) {
		assert.Contains(collect, s.kubectl("-n", "blue", "events"), cause)
		_, err := s.tryKubectl(cluster("blue", "master, data, ingest"),
			"apply", "--dry-run=server", "--warnings-as-errors", "-f", "-")
		require.ErrorContains(collect, err, cause)
	})
}
