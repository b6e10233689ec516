//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// newSecuredCluster prepares a cluster with the default security, and applies nothing yet. Its calls
// go through the client pod, which awaitGreen starts.
func newSecuredCluster(t testing.TB, engine v1.Engine, version string, sets ...v1.NodeSet) *cluster {
	t.Helper()
	c := newCluster(t, sets...)
	c.manifest.Spec.Engine, c.manifest.Spec.Version, c.manifest.Spec.Security = engine, version, v1.Security{}
	return c
}

// onBothEngines runs a test once for each engine, at the same time.
func onBothEngines(t *testing.T, test func(t *testing.T, engine v1.Engine, version string)) {
	for engine, version := range map[v1.Engine]string{v1.OpenSearch: "2.19.1", v1.Elasticsearch: "8.19.4"} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			test(t, engine, version)
		})
	}
}

func (c *cluster) secret(t require.TestingT, name string) *corev1.Secret {
	var secret corev1.Secret
	require.NoError(t, api.Get(c.t.Context(), client.ObjectKey{Namespace: c.namespace, Name: name}, &secret))
	return &secret
}

// putSecret sets keys of a Secret, which it makes if need be.
func (c *cluster) putSecret(name string, data map[string]string) {
	c.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: name}, StringData: data}
	if err := api.Create(c.t.Context(), secret.DeepCopy()); apierrors.IsAlreadyExists(err) {
		require.NoError(c.t, api.Patch(c.t.Context(), secret, client.Merge))
	} else {
		require.NoError(c.t, err)
	}
}

func (c *cluster) adminLogin(t require.TestingT) string {
	data := c.secret(t, names.AdminSecretOf(c.manifest.Name, &c.manifest.Spec)).Data
	return string(data["username"]) + ":" + string(data["password"])
}

// askAs calls a host of the namespace over TLS, trusting only <cluster>-ca. login is USER:PASSWORD, or empty.
func (c *cluster) askAs(login, host, method, path, body string) ([]byte, error) {
	host, port, _ := strings.Cut(host, ":")
	return c.proxy("pods", "traffic:8080", method, "/relay"+path, body,
		"X-Engine", host+"."+c.namespace+".svc:"+cmp.Or(port, "9200"), "X-Login", login)
}

// statusFor is the HTTP status of such a call, or 0 if there was none.
func (c *cluster) statusFor(login, host, method, path string) int {
	_, err := c.askAs(login, host, method, path, "")
	if refused, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return int(refused.Status().Code)
	} else if err != nil {
		return 0
	}
	return http.StatusOK
}

// assertNoLeak searches all logs, events, statuses and pods for these passwords, and for the keys and
// hashes of the Secrets.
func (c *cluster) assertNoLeak(passwords ...string) {
	c.t.Helper()
	var secrets corev1.SecretList
	require.NoError(c.t, api.List(c.t.Context(), &secrets, client.InNamespace(c.namespace)))
	needles := append([]string{"PRIVATE KEY", "$2a$"}, passwords...)
	for i := range secrets.Items {
		for key, value := range secrets.Items[i].Data {
			if strings.HasSuffix(key, "password") {
				needles = append(needles, string(value))
			} else if lines := strings.Split(string(value), "\n"); strings.HasSuffix(key, ".key") && len(lines) > 2 {
				needles = append(needles, lines[2])
			}
		}
	}
	require.Greater(c.t, len(needles), 5, "the Secrets were not found")
	for what, text := range map[string]string{
		"the objects": c.kubectl("get", "searchclusters,searchconfigs,events,pods,statefulsets,configmaps,pvc", "-o",
			"yaml"),
		"the nodes' logs": c.kubectl("logs", "-l", names.NodeSetLabel, "--all-containers", "--tail=-1"),
		"the operator's logs": kubectl(c.t, "-n", operatorNamespace, "logs",
			"-l", "app.kubernetes.io/component", "--tail=-1"),
	} {
		require.NotEmpty(c.t, text, what)
		for i, needle := range needles {
			//nolint:testifylint // NotContains would print it
			assert.False(c.t, strings.Contains(text, needle), "%s hold secret number %d", what, i)
		}
	}
}
