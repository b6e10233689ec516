package podtemplate

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func engineOf(t *testing.T, product v1.Engine, version string, secured bool, setFields string) *corev1.Container {
	t.Helper()
	spec := specOf(t, setFields)
	spec.Engine, spec.Version, spec.Security.Enabled = product, version, &secured
	return ContainerNamed(podOfSpec(t, spec).Spec.Containers, "engine")
}

// A mesh's proxy passes every TCP probe, and one that asked for the cluster's health would keep the pods
// of a sick cluster out for ever.
func TestReadinessAsksOnlyAboutTheNode(t *testing.T) {
	for _, test := range []struct {
		engine           v1.Engine
		version          string
		secured          bool
		fields, expected string
	}{
		{v1.OpenSearch, "1.3.1", false, "", "HTTP /"},
		{v1.OpenSearch, "3.5.0", false, "roles: [master]", "HTTP /"},
		{v1.OpenSearch, "2.19.1", true, "", "HTTPS /_plugins/_security/health"},
		{v1.OpenSearch, "2.19.1", true, "roles: [master]", "HTTPS /_plugins/_security/health?mode=lenient"},
		{v1.Elasticsearch, "8.19.4", false, "", "OPTIONS http://127.0.0.1:9200/"},
		{v1.Elasticsearch, "8.19.4", true, "", "OPTIONS https://127.0.0.1:9200/"},
		{v1.Elasticsearch, "6.8.23", false, "", "OPTIONS http://127.0.0.1:9200/"},
	} {
		container := engineOf(t, test.engine, test.version, test.secured, test.fields)
		probe := container.ReadinessProbe
		require.Nil(t, probe.TCPSocket, test)
		if probe.HTTPGet != nil {
			assert.Equal(t, test.expected, string(probe.HTTPGet.Scheme)+" "+probe.HTTPGet.Path)
			assert.Nil(t, probe.Exec)
		} else {
			assert.Contains(t, probe.Exec.Command[2], test.expected)
		}
		assert.Nil(t, container.StartupProbe)
		assert.Nil(t, container.LivenessProbe)
	}
}

func TestTheProbeScriptNeedsAReplyButNoLogin(t *testing.T) {
	probe := engineOf(t, v1.Elasticsearch, "8.19.4", true, "").ReadinessProbe.Exec
	require.NotNil(t, probe)
	run := func(server *httptest.Server, variables ...string) error {
		_, port, err := net.SplitHostPort(server.Listener.Addr().String())
		require.NoError(t, err)
		command := exec.CommandContext(t.Context(), "bash", "-c", strings.ReplaceAll(probe.Command[2], "9200", port))
		command.Env = append(command.Environ(), variables...)
		return command.Run()
	}
	refusing := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer refusing.Close()
	hangingUp := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	defer hangingUp.Close()
	withoutCurl := "PATH=" + t.TempDir()

	require.NoError(t, run(refusing))
	require.NoError(t, run(refusing, "https_proxy="+hangingUp.URL, "no_proxy=", "NO_PROXY="))
	require.Error(t, run(hangingUp))
	require.NoError(t, run(refusing, withoutCurl))
	refusing.Close()
	require.Error(t, run(refusing))
	require.Error(t, run(refusing, withoutCurl))
}
