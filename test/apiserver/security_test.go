package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func secured(c *v1.SearchCluster) { c.Spec.Security.Enabled = nil }

func addSecret(t *testing.T, namespace, name string, data map[string]string) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, StringData: data}
	require.NoError(t, api.Create(t.Context(), secret))
	return secret
}

// secretVersions maps each Secret of the namespace to its resource version.
func secretVersions(t require.TestingT, test *testing.T, namespace string) map[string]string {
	var list corev1.SecretList
	require.NoError(t, api.List(test.Context(), &list, client.InNamespace(namespace)))
	versions := map[string]string{}
	for _, secret := range list.Items {
		versions[secret.Name] = secret.ResourceVersion
	}
	return versions
}

func TestSecretsAreWrittenOnceAndGoWithThePVCs(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	secured(cluster)
	cluster.Spec.Engine, cluster.Spec.Version = v1.Elasticsearch, "8.19.4"
	cluster.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim
	require.NoError(t, api.Create(t.Context(), cluster))
	stop := startController(t, cluster.Namespace)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	first := secretVersions(t, t, cluster.Namespace)
	require.Len(t, first, 4)

	stop()
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count++ }))
	startController(t, cluster.Namespace)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	assert.Equal(t, first, secretVersions(t, t, cluster.Namespace))

	// There is no garbage collector here, so the PVC and the Secret that the cluster owns stay.
	pvc := addPVC(t, cluster, "data", 0, "standard", record.PVC{})
	require.NoError(t, api.Delete(t.Context(), cluster))
	release := client.RawPatch("application/merge-patch+json", []byte(`{"metadata": {"finalizers": null}}`))
	require.NoError(t, api.Patch(t.Context(), pvc, release))
	assert.Len(t, secretVersions(t, t, cluster.Namespace), 4)
	require.NoError(t, api.Delete(t.Context(), pvc))
	eventually(t, func(collect *assert.CollectT) {
		assert.Equal(collect, map[string]string{"logs-security": first["logs-security"]},
			secretVersions(collect, t, cluster.Namespace))
	})
}

func TestAnotherProgramsSecretIsNeverOverwritten(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	secured(cluster)
	theirs := addSecret(t, cluster.Namespace, "logs-ca", map[string]string{"tls.key": "their only copy"})
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "NameTaken"), "Secret logs-ca")
	assert.Equal(t, theirs.ResourceVersion, get[corev1.Secret](t, cluster, "logs-ca").ResourceVersion)
}

func TestAnIssuerWithoutCertManagerIsNamed(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.Security = v1.Security{HTTPCertificate: v1.HTTPCertificate{IssuerRef: &v1.IssuerRef{Name: "company"}}}
	})
	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "CertificateIssuing"),
		"cert-manager is not installed")
}

func TestSecureSettingsReachOnlyTheirNodeSet(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	revision := func(t require.TestingT, set string) string {
		return get[appsv1.StatefulSet](t, cluster, "logs-"+set).Annotations["shardwarden.dev/input-hash"]
	}
	masters, data := revision(t, "masters"), revision(t, "data")

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.NodeSets[1].SecureSettings = []v1.SecureSettings{{SecretName: "s3"}}
	}))
	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionReconciling, "SecretUnusable"),
		"the Secret s3 does not exist")
	assert.Equal(t, data, revision(t, "data"))

	secret := addSecret(t, cluster.Namespace, "s3", map[string]string{"s3.client.default.secret_key": "first"})
	for range 2 {
		eventually(t, func(collect *assert.CollectT) { assert.NotEqual(collect, data, revision(collect, "data")) })
		data = revision(t, "data")
		secret.StringData = map[string]string{"s3.client.default.secret_key": "second"}
		require.NoError(t, api.Update(t.Context(), secret))
	}
	assert.Equal(t, masters, revision(t, "masters"))
}

func TestSecurityCanBeTakenBackUntilANodeHasRun(t *testing.T) {
	cluster := storedCluster(t, newNamespace(t), secured)
	off := func(c *v1.SearchCluster) { c.Spec.Security.Enabled = new(false) }

	addPod(t, cluster, "masters", 0, "", cannotPull)
	assertVerdict(t, cluster, off, admitted)
	addPod(t, cluster, "masters", 1, "", running)
	assertVerdict(t, cluster, off, refused, "[same-security]")
}

func TestAHeldMasterKeepsThePluginsOfItsVersion(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.Plugins = []string{"https://example.com/a-2.19.1.zip"}
	})
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	held := get[appsv1.StatefulSet](t, cluster, "logs-masters").Spec.Template
	for _, set := range cluster.Spec.NodeSets {
		addPVC(t, cluster, set.Name, 0, "standard", record.PVC{
			ClusterUUID: "uuid", HighestVersion: engine.VersionOf("2.19.1"),
		})
	}
	// A master that is no part of the cluster gets every part of an edit that its version can take.
	addPod(t, cluster, "masters", 0, "", crashed)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.Version, c.Spec.Plugins = "2.19.2", []string{"https://example.com/a-2.19.2.zip"}
		c.Spec.Config = rawJSON(`{"node.attr.fixed": "yes"}`)
	}))

	eventually(t, func(collect *assert.CollectT) {
		template := get[appsv1.StatefulSet](collect, cluster, "logs-masters").Spec.Template
		assert.NotEqual(collect, held.Labels["shardwarden.dev/revision"], template.Labels["shardwarden.dev/revision"])
		assert.Equal(collect, "2.19.1", template.Labels["shardwarden.dev/version"])
		assert.Contains(collect, template.Annotations["shardwarden.dev/extensions"], "a-2.19.1.zip")
	})
}
