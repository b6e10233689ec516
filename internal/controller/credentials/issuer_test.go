package credentials

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
)

func TestTheCertificateNamesTheIssuerAndEveryName(t *testing.T) {
	for issuer, expected := range map[v1.IssuerRef]map[string]any{
		{Name: "team"}:                           {"name": "team", "kind": "Issuer", "group": "cert-manager.io"},
		{Name: "company", Kind: "ClusterIssuer"}: {"name": "company", "kind": "ClusterIssuer", "group": "cert-manager.io"},
		{Name: "vault", Kind: "ExternalIssuer", Group: "example.com"}: {
			"name": "vault", "kind": "ExternalIssuer", "group": "example.com",
		},
	} {
		w := newWorld(t, v1.OpenSearch, "2.19.1")
		w.cluster.Spec.Security.HTTPCertificate = v1.HTTPCertificate{
			IssuerRef: &issuer, ExtraNames: []string{"search.example.com", "192.0.2.7"},
		}
		input := w.input()
		input.CertManager = true

		spec := createdCertificate(t, Prepare(input)).Object["spec"].(map[string]any)

		assert.Equal(t, expected, spec["issuerRef"])
		assert.Subset(t, spec["dnsNames"], []any{"logs-http.team.svc", "search.example.com"})
		assert.Equal(t, []any{"192.0.2.7"}, spec["ipAddresses"])
	}
}

func createdCertificate(t *testing.T, result input.Security) *unstructured.Unstructured {
	t.Helper()
	for _, planned := range result.Steps {
		for _, action := range planned.Actions {
			if create, ok := action.(step.Create); ok && create.Object.GetObjectKind().GroupVersionKind() == CertificateKind {
				return create.Object.(*unstructured.Unstructured)
			}
		}
	}
	require.FailNow(t, "no Certificate is created")
	return nil
}
