package credentials

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// serve starts a node that shows a certificate, asks for one, and passes on each login that it gets.
func serve(t *testing.T, shown *pair, cas certificates) (*httptest.Server, chan string) {
	logins := make(chan string, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		user, password, _ := request.BasicAuth()
		logins <- request.TLS.PeerCertificates[0].Subject.CommonName + " " + user + ":" + password
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{shown.forTLS()}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: cas.pool(),
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, logins
}

func TestTheControllerTalksOnlyToItsOwnCluster(t *testing.T) {
	w, other := runningWorld(t, v1.Elasticsearch, "8.19.4"), runningWorld(t, v1.Elasticsearch, "8.19.4")
	access, err := AccessFrom(w.own["logs-authority"])
	require.NoError(t, err)
	ca := pairIn(w.data("logs-authority"), caKey)
	named := func(name string, lifetime time.Duration) *pair {
		return sign(request{
			subject: "x", names: []string{name}, uses: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		}.template(), ca, time.Now(), lifetime)
	}
	for refusal, shown := range map[string]*pair{
		"":                              pairIn(w.data("logs-security"), "http"),
		"is not this cluster's":         pairIn(other.data("logs-security"), "http"),
		"is not for logs-http.team.svc": named("other.team.svc", time.Hour),
		"its certificate ended at":      named("logs-http.team.svc", -time.Minute),
	} {
		server, logins := serve(t, shown, ca.chain)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		require.NoError(t, err)

		response, err := access.RoundTrip(request)

		if refusal != "" {
			require.ErrorContains(t, err, refusal)
			assert.Empty(t, logins)
			continue
		}
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t,
			"shardwarden-controller shardwarden-controller:"+string(w.data("logs-authority")["controller-password"]), <-logins)
	}
}

func TestAHandshakeShowsWhatANodeHasLoaded(t *testing.T) {
	w, other := runningWorld(t, v1.OpenSearch, "2.19.1"), runningWorld(t, v1.OpenSearch, "2.19.1")
	access, err := AccessFrom(w.own["logs-authority"])
	require.NoError(t, err)
	files := w.data("logs-security")
	web, _ := serve(t, pairIn(files, "http"), nil)
	inspect := func(cas []byte) Seen {
		transport, _ := serve(t, pairIn(files, "transport"), readCertificates(cas))
		return access.Inspect(t.Context(), transport.Listener.Addr().String(), web.Listener.Addr().String())
	}

	assert.True(t, inspect(files["ca.crt"]).Current(w.own["logs-security"]))
	assert.False(t, inspect(other.data("logs-security")["ca.crt"]).Current(w.own["logs-security"]))
	web.Close()
	assert.Contains(t, inspect(files["ca.crt"]).Problem, "no handshake on port")
}
