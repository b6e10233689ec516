package credentials

import (
	"crypto/x509"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const day = 24 * time.Hour

// ends is how long each certificate in the status has left.
func (w *world) ends() map[string]time.Duration {
	left := map[string]time.Duration{}
	for _, certificate := range w.settle().Certificates {
		left[certificate.Name] = certificate.NotAfter.Sub(w.now)
	}
	return left
}

func TestLifetimesDecideWhenCertificatesEnd(t *testing.T) {
	for name, test := range map[string]struct {
		security v1.Security
		ca, leaf time.Duration
	}{
		"the defaults":         {v1.Security{}, 3650 * day, 365 * day},
		"days and hours":       {v1.Security{CALifetime: "100d", CertificateLifetime: "36h"}, 100 * day, 36 * time.Hour},
		"minutes":              {v1.Security{CertificateLifetime: "90m"}, 3650 * day, 90 * time.Minute},
		"none outlives its CA": {v1.Security{CALifetime: "30d"}, 30 * day, 30 * day},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, v1.OpenSearch, "2.19.1")
			w.cluster.Spec.Security = test.security

			assert.Equal(t, map[string]time.Duration{
				"ca": test.ca, "transport": test.leaf, "controller": test.leaf, "http": test.leaf,
			}, w.ends())
			assert.Equal(t, test.ca, readCertificates(w.data("logs-ca")["ca.crt"])[0].NotAfter.Sub(w.now))
			assert.Equal(t, test.leaf, w.servedCertificate().NotAfter.Sub(w.now))
		})
	}
}

func TestAnotherLifetimeReplacesTheCA(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	w.cluster.Spec.Security.CALifetime = "1000d"
	end := w.now.Add(1000 * day)
	for range 4 {
		w.settle()
		w.reloadAll()
		w.now = w.now.Add(clientGrace)
	}

	published := readCertificates(w.data("logs-ca")["ca.crt"])
	require.Len(t, published, 1)
	assert.Equal(t, end.UTC(), published[0].NotAfter)
	assert.NoError(t, w.servedCertificate().CheckSignatureFrom(published[0]))
}

func (w *world) servedCertificate() *x509.Certificate {
	return readCertificates(w.data("logs-security")["http.crt"])[0]
}

func TestExtraNamesComeAndGoWithTheSpec(t *testing.T) {
	w := newWorld(t, v1.OpenSearch, "2.19.1")
	extra := []string{"search.example.com", "192.0.2.7"}
	for _, listed := range [][]string{nil, extra, nil} {
		w.cluster.Spec.Security.HTTPCertificate.ExtraNames = listed
		w.settle()

		require.NoError(t, w.servedCertificate().VerifyHostname("logs-http.team.svc"))
		for _, name := range extra {
			assert.Equal(t, listed != nil, w.servedCertificate().VerifyHostname(name) == nil, name)
		}
	}
}
