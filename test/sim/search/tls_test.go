package search_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/contract"
)

// securedDriver puts each node behind real TLS, with the certificates and users that the controller would give it.
type securedDriver struct {
	*driver
	access *credentials.Access
	urls   map[string]string
}

func (d securedDriver) Endpoint(node string) (http.RoundTripper, string) {
	return d.access, d.urls[node]
}

// No real build that runs here has the shutdown API, so this is its only run over TLS.
func TestModelKeepsTheContractOverTLS(t *testing.T) {
	d := securedDriver{driver: newDriver(t, v1.Elasticsearch, "9.1.0", false), urls: map[string]string{}}
	cluster := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "sim", Name: "c"}}
	var objects input.Objects
	prepared := credentials.Prepare(credentials.Input{
		Now: time.Now(), Cluster: cluster, Spec: &cluster.Spec, Release: d.release, Objects: &objects,
	})
	for _, action := range prepared.Steps[0].Actions {
		if create, ok := action.(step.Create); ok {
			objects.Secrets = append(objects.Secrets, *create.Object.(*corev1.Secret))
		}
	}
	files := objects.Secret("c-security").Data
	certificate, err := tls.X509KeyPair(files[engine.HTTPCertificateFile], files[engine.HTTPKeyFile])
	require.NoError(t, err)
	d.access, err = credentials.AccessFrom(objects.Secret("c-authority"))
	require.NoError(t, err)

	for _, name := range d.Nodes() {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			if !admits(string(files[engine.UsersFile]), request) {
				reply.WriteHeader(http.StatusUnauthorized)
				return
			}
			d.running[name].ServeHTTP(reply, request)
		}))
		server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
		server.StartTLS()
		t.Cleanup(server.Close)
		d.urls[name] = server.URL
	}
	contract.Run(t, d)
}

func admits(users string, request *http.Request) bool {
	user, password, _ := request.BasicAuth()
	for line := range strings.Lines(users) {
		if hash, found := strings.CutPrefix(strings.TrimSpace(line), user+":"); found {
			return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
		}
	}
	return false
}
