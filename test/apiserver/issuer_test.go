package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/repo"
)

// certificateKind is as much of cert-manager as the controller talks to.
const certificateKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: certificates.cert-manager.io}
spec:
  group: cert-manager.io
  names: {kind: Certificate, plural: certificates}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func TestRemovingCertManagerIsNamed(t *testing.T) {
	kubectl := func(input string, arguments ...string) string {
		output, err := runKubectl(t.Context(), input, arguments...)
		require.NoError(t, err, output)
		return output
	}
	repo.InstallCRDs(t, runKubectl, "-", certificateKind)
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.Security = v1.Security{HTTPCertificate: v1.HTTPCertificate{IssuerRef: &v1.IssuerRef{Name: "vault"}}}
	})
	awaitCondition(t, cluster, v1.ConditionReconciling, "CertificateIssuing")
	path := "/apis/cert-manager.io/v1/namespaces/" + cluster.Namespace + "/certificates"
	assert.Contains(t, kubectl("", "get", "--raw", path), `"commonName":"logs-http"`)

	t.Log("an edit of our fields is put back, and a field that a policy has added stays")
	kubectl("", "-n", cluster.Namespace, "patch", "certificates.cert-manager.io", names.IssuedSecret("logs"),
		"--type=merge",
		"-p", `{"spec": {"commonName": "other", "ipAddresses": ["10.0.0.1"], "duration": "24h"}}`)
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.ChangeBudget.MaxSurge = new(int32(7)) }))
	awaitCondition(t, cluster, v1.ConditionReconciling, "CertificateIssuing")
	stored := kubectl("", "get", "--raw", path)
	assert.Contains(t, stored, `"commonName":"logs-http"`)
	assert.Contains(t, stored, `"duration":"24h"`)
	assert.NotContains(t, stored, "10.0.0.1")

	kubectl(certificateKind, "delete", "-f", "-")
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count = 3 }))
	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "CertificateIssuing"),
		"cert-manager is not installed")
}
