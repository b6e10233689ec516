package apiserver

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/test/repo"
)

// deletingData is a secured cluster that takes its data along. Its users are in a Secret, where a test can see them.
func deletingData(t *testing.T) *v1.SearchCluster {
	cluster := newCluster(newNamespace(t))
	secured(cluster)
	cluster.Spec.Engine, cluster.Spec.Version = v1.Elasticsearch, "8.19.4"
	cluster.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim
	return cluster
}

func awaitAdminPassword(t *testing.T, cluster *v1.SearchCluster, password string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		const prefix, hashBytes = "admin:", 60
		users := get[corev1.Secret](collect, cluster, "logs-security").Data["users"]
		require.Regexp(collect, "^"+prefix, string(users))
		assert.NoError(collect, bcrypt.CompareHashAndPassword(users[len(prefix):][:hashBytes], []byte(password)))
	})
}

// deleteWithSecrets returns once the controller has deleted the last of the Secrets that go with the cluster.
func deleteWithSecrets(t *testing.T, cluster *v1.SearchCluster) {
	t.Helper()
	require.NoError(t, api.Delete(t.Context(), cluster))
	eventually(t, func(collect *assert.CollectT) {
		assert.NotContains(collect, secretVersions(collect, t, cluster.Namespace), cluster.Name+"-ca")
	})
}

func TestAnAdminSecretMadeBeforehandIsUsedAndLeftAlone(t *testing.T) {
	cluster := deletingData(t)
	theirs := addSecret(t, cluster.Namespace, "logs-admin", map[string]string{"password": "first"})
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)
	awaitAdminPassword(t, cluster, "first")
	require.Equal(t, theirs.ResourceVersion, get[corev1.Secret](t, cluster, "logs-admin").ResourceVersion)

	theirs.StringData = map[string]string{"password": "second"}
	require.NoError(t, api.Update(t.Context(), theirs))
	awaitAdminPassword(t, cluster, "second")

	deleteWithSecrets(t, cluster)
	assert.Equal(t, theirs.ResourceVersion, get[corev1.Secret](t, cluster, "logs-admin").ResourceVersion)
}

func TestAnotherProgramsAdminSecretIsNamedAndLeftAlone(t *testing.T) {
	cluster := deletingData(t)
	theirs := addSecret(t, cluster.Namespace, "logs-admin", map[string]string{"admin-password": "theirs"})
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)
	eventually(t, func(collect *assert.CollectT) { get[corev1.Secret](collect, cluster, "logs-security") })
	require.Equal(t, theirs.ResourceVersion, get[corev1.Secret](t, cluster, "logs-admin").ResourceVersion)
	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "NameTaken"), "Secret logs-admin")

	deleteWithSecrets(t, cluster)
	assert.Equal(t, theirs.ResourceVersion, get[corev1.Secret](t, cluster, "logs-admin").ResourceVersion)
}

// restoreObject creates an object again as a backup tool does: with a new UID, and without owners.
func restoreObject(t *testing.T, object client.Object) {
	t.Helper()
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetOwnerReferences(nil)
	require.NoError(t, api.Create(t.Context(), object))
}

func TestRestoredSecretsOutliveTheirDeletedCluster(t *testing.T) {
	cluster := deletingData(t)
	witness := cluster.DeepCopy()
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	var backup []*corev1.Secret
	for _, name := range []string{"logs-admin", "logs-authority", "logs-ca"} {
		backup = append(backup, get[corev1.Secret](t, cluster, name))
	}
	deleteWithSecrets(t, cluster)

	backup[0].Annotations["shardwarden.dev/delete-with"] = cluster.Namespace + "/logs" // as the first release wrote it
	for _, secret := range backup {
		restoreObject(t, secret)
	}
	// The one worker gets to this cluster's Secrets after it has seen the restored ones.
	witness.Name = "witness"
	require.NoError(t, api.Create(t.Context(), witness))
	awaitCondition(t, witness, v1.ConditionReconciling, "PodCreating")
	deleteWithSecrets(t, witness)
	for _, secret := range backup {
		require.Contains(t, secretVersions(t, t, cluster.Namespace), secret.Name)
	}

	t.Log("they go with the restored cluster, as its policy says")
	// There is no garbage collector here.
	output, err := runKubectl(t.Context(), "", "delete", "statefulsets,configmaps,services,poddisruptionbudgets",
		"--namespace", cluster.Namespace, "--selector", v1.ClusterLabel+"=logs")
	require.NoError(t, err, output)
	restoreObject(t, cluster)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	assert.Equal(t, backup[0].Data, get[corev1.Secret](t, cluster, "logs-admin").Data)
	deleteWithSecrets(t, cluster)
	assert.NotContains(t, secretVersions(t, t, cluster.Namespace), "logs-admin")
}

func installCertificateKind(t *testing.T) {
	t.Helper()
	repo.InstallCRDs(t, runKubectl, "-", certificateKind)
	t.Cleanup(func() {
		output, err := runKubectl(context.WithoutCancel(t.Context()), certificateKind, "delete", "-f", "-")
		assert.NoError(t, err, output)
	})
}

func issuedCluster(t *testing.T) (*v1.SearchCluster, *unstructured.Unstructured) {
	installCertificateKind(t)
	cluster := newCluster(newNamespace(t))
	cluster.Spec.Security = v1.Security{HTTPCertificate: v1.HTTPCertificate{IssuerRef: &v1.IssuerRef{Name: "vault"}}}
	certificate := &unstructured.Unstructured{}
	certificate.SetGroupVersionKind(credentials.CertificateKind)
	certificate.SetNamespace(cluster.Namespace)
	certificate.SetName("logs-http-tls")
	return cluster, certificate
}

func TestCertManagerIsNotSentToAnotherProgramsSecret(t *testing.T) {
	cluster, certificate := issuedCluster(t)
	addSecret(t, cluster.Namespace, "logs-http-tls", map[string]string{"tls.key": "their only copy"})
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "NameTaken"), "Secret logs-http-tls")
	assert.True(t, apierrors.IsNotFound(api.Get(t.Context(), client.ObjectKeyFromObject(certificate), certificate)))
}

func TestARestoredCertificateIsAdopted(t *testing.T) {
	cluster, certificate := issuedCluster(t)
	certificate.SetLabels(map[string]string{v1.ClusterLabel: cluster.Name})
	require.NoError(t, api.Create(t.Context(), certificate))
	issued := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: cluster.Namespace, Name: certificate.GetName(), Labels: certificate.GetLabels(),
	}}
	require.NoError(t, api.Create(t.Context(), issued))
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionReconciling, "CertificateIssuing"), "has yet to issue")
	require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(certificate), certificate))
	for _, object := range []client.Object{certificate, get[corev1.Secret](t, cluster, issued.Name)} {
		require.Len(t, object.GetOwnerReferences(), 1)
		assert.Equal(t, cluster.UID, object.GetOwnerReferences()[0].UID)
	}
}
