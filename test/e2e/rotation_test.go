//go:build e2e && long

package e2e

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func (c *cluster) certificates(t require.TestingT, secret, key string) []*x509.Certificate {
	parsed, err := cert.ParseCertsPEM(c.secret(t, secret).Data[key])
	require.NoError(t, err)
	return parsed
}

func TestSecureRotationUnderTraffic(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine v1.Engine, version string) {
		c := newSecuredCluster(t, engine, version, nodeSet("nodes", 1), nodeSet("data", 1, "data"))
		c.start()
		c.createIndex("events", 2, 1)
		c.awaitGreen()
		c.startTraffic("events")
		before, oldCA := c.podUIDs(), c.certificates(t, names.CASecret(clusterName), "ca.crt")[0]

		t.Log("the certificates are renewed; the status shows the earliest expiry that a node serves")
		c.apply(func(spec *v1.SearchClusterSpec) {
			spec.Security.CertificateLifetime = "500d"
			spec.Security.HTTPCertificate.ExtraNames = []string{"alias." + c.namespace + ".svc"}
		})
		c.awaitReady()
		for _, certificate := range c.status(t).Certificates {
			assert.Greater(t, time.Until(certificate.NotAfter.Time), 499*24*time.Hour, certificate.Name)
		}
		c.kubectl("expose", "service", names.HTTPService(clusterName), "--name=alias", "--labels=made-by=test")
		eventually(t, "the extra name verifies", func(t *assert.CollectT) {
			assert.Equal(t, http.StatusOK, c.statusFor(c.adminLogin(t), "alias", http.MethodGet, "/_cluster/health"))
		})

		t.Log("the CA is replaced")
		c.kubectl("annotate", "searchcluster", clusterName, v1.RotateCAAnnotation+"=now")
		eventually(t, "only the new CA is left", func(t *assert.CollectT) {
			for _, secret := range []string{names.CASecret(clusterName), names.NodeSecret(clusterName)} {
				cas := c.certificates(t, secret, "ca.crt")
				require.Len(t, cas, 1)
				require.False(t, cas[0].Equal(oldCA))
			}
		})
		c.awaitGreen()
		c.rotatePasswordAfterTraffic()
		assert.Equal(t, before, c.podUIDs(), "nothing has restarted")

		t.Log("a node that starts afresh joins one that has only reloaded")
		c.assertNoLeak()
		c.kubectl("delete", "pod", "logs-data-0")
		c.awaitGreen()
		eventually(t, "it is back", func(t *assert.CollectT) { assert.Len(t, c.versions(t), 2) })
	})
}

// rotatePasswordAfterTraffic ends the traffic first, whose mounted password would lag.
func (c *cluster) rotatePasswordAfterTraffic() {
	c.assertUndisturbed()
	c.rotatePassword(func() { c.kubectl("delete", "secret", names.AdminSecret(clusterName)) })
}

const companyIssuer = `
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: root}, spec: {selfSigned: {}}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: company}
spec: {isCA: true, commonName: company, secretName: company, issuerRef: {name: root}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: company}, spec: {ca: {secretName: company}}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: mine}
spec:
  secretName: mine
  commonName: mine
  dnsNames: [logs-http, logs-http.%[1]s.svc, alias.%[1]s.svc]
  issuerRef: {name: company}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: impostor}
spec:
  secretName: impostor
  commonName: shardwarden-controller
  usages: [client auth, digital signature]
  issuerRef: {name: company}
`

func TestSecureCertificatesFromOutside(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine v1.Engine, version string) {
		c := newSecuredCluster(t, engine, version, nodeSet("nodes", 1))
		output, err := runKubectl(t.Context(), fmt.Sprintf(companyIssuer, c.namespace), "-n", c.namespace, "apply", "-f", "-")
		require.NoError(t, err, output)
		c.putSecret(names.AdminSecret(clusterName), map[string]string{"username": "admin", "password": "chosen ahead"})

		c.manifest.Spec.Security.HTTPCertificate.IssuerRef = &v1.IssuerRef{Name: "company"}
		c.start()
		assert.Equal(t, "admin:chosen ahead", c.adminLogin(t))
		assert.Equal(t, c.certificates(t, "company", "tls.crt"), c.certificates(t, names.CASecret(clusterName), "ca.crt"))
		c.createIndex("events", 1, 0)
		c.startTraffic("events")
		before := c.podUIDs()

		t.Log("a certificate with the controller's name, from the company's CA, opens nothing")
		impostor := c.secret(t, "impostor").Data
		output, _ = runKubectl(t.Context(), string(impostor["tls.crt"])+string(impostor["tls.key"]),
			"-n", c.namespace, "exec", "-i", "logs-nodes-0", "-c", "engine", "--", "bash", "-c",
			"cat >/tmp/impostor.pem; curl -sk -o /dev/null -w 'status %{http_code}' "+
				"--cert /tmp/impostor.pem https://localhost:9200/_cluster/health")
		assert.Regexp(t, "status (000|401)", output)

		t.Log("the user's own Secret takes over, and what was issued is removed")
		c.apply(func(spec *v1.SearchClusterSpec) {
			spec.Security.HTTPCertificate = v1.HTTPCertificate{SecretName: "mine"}
		})
		c.awaitReady()
		c.kubectl("expose", "service", names.HTTPService(clusterName), "--name=alias", "--labels=made-by=test")
		eventually(t, "it is served", func(t *assert.CollectT) {
			assert.Equal(t, http.StatusOK, c.statusFor(c.adminLogin(t), "alias", http.MethodGet, "/_cluster/health"))
			assert.NotContains(t, c.kubectl("get", "certificates,secrets", "-o", "name"), names.IssuedSecret(clusterName))
		})
		c.assertUndisturbed()
		assert.Equal(t, before, c.podUIDs())
	})
}
