//go:build e2e

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

var readerRoles = map[v1.Engine]string{
	v1.OpenSearch:    "reader: {index_permissions: [{index_patterns: [events], allowed_actions: [read]}]}",
	v1.Elasticsearch: "reader: {indices: [{names: [events], privileges: [read]}]}",
}

func TestSecureByDefault(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine v1.Engine, version string) {
		c := newSecuredCluster(t, engine, version, v1.NodeSet{Name: "nodes", Count: 1})
		c.start()
		service := names.HTTPService(clusterName)
		status := func(login, method, path string) int { return c.statusFor(login, service, method, path) }
		before := c.podUIDs()

		t.Log("only the admin gets in")
		logins := []string{
			"", "admin:wrong", "admin:admin", "kibanaserver:kibanaserver", "readall:readall", "elastic:changeme",
		}
		for _, login := range logins {
			assert.Equal(t, http.StatusUnauthorized, status(login, http.MethodGet, "/_cluster/health"), login)
		}
		_, err := c.proxy("services", service+":9200", http.MethodGet, "/", "")
		require.Error(t, err, "plain HTTP")
		assert.Len(t, c.secret(t, names.CASecret(clusterName)).Data, 1)
		assert.Len(t, c.status(t).Certificates, 4)

		t.Log("users and roles come from Secrets")
		const password = `p@ss "$(word)": ${x}`
		c.createIndex("events", 1, 0)
		c.call(t, http.MethodPut, "/events/_doc/1?refresh=true", `{"kept": true}`, nil)
		c.putSecret("app", map[string]string{"username": "app", "password": password, "roles": "reader"})
		c.putSecret("roles", map[string]string{"roles.yml": readerRoles[engine]})
		c.apply(func(spec *v1.SearchClusterSpec) {
			spec.Security.Users = []v1.SecretSource{{SecretName: "app"}}
			spec.Security.Roles = []v1.SecretSource{{SecretName: "roles"}}
		})
		eventually(t, "the user can read", func(t *assert.CollectT) {
			assert.Equal(t, http.StatusOK, status("app:"+password, http.MethodGet, "/events/_search"))
		})
		assert.Equal(t, http.StatusForbidden, status("app:"+password, http.MethodDelete, "/events"))
		if engine == v1.OpenSearch {
			c.putSecret("app", map[string]string{"roles": "raeder"})
			assert.Contains(t, c.awaitStalled("AccountRefused"), "the user app")
		}
		c.apply(func(spec *v1.SearchClusterSpec) { spec.Security.Users = nil })
		eventually(t, "the user is gone", func(t *assert.CollectT) {
			assert.Equal(t, http.StatusUnauthorized, status("app:"+password, http.MethodGet, "/events/_search"))
		})

		first := c.adminLogin(t)
		c.rotatePassword(func() {
			c.putSecret(names.AdminSecret(clusterName), map[string]string{"password": "a second password"})
		})
		c.rotatePassword(func() { c.kubectl("delete", "secret", names.AdminSecret(clusterName)) })
		c.refused(func(spec *v1.SearchClusterSpec) { spec.Security = v1.Security{Enabled: new(false)} },
			"spec.security.enabled", "same-security")
		assert.Equal(t, before, c.podUIDs(), "nothing has restarted")
		c.assertNoLeak(password, "a second password", strings.TrimPrefix(first, "admin:"))

		t.Log("the credentials outlive the cluster, as its volumes do")
		login, ca := c.adminLogin(t), c.secret(t, names.CASecret(clusterName)).Data
		c.kubectl("delete", "searchcluster", clusterName)
		c.start()
		assert.Equal(t, http.StatusOK, status(login, http.MethodGet, "/events/_doc/1"))
		assert.Equal(t, ca, c.secret(t, names.CASecret(clusterName)).Data)

		c.assertOnlyOwnNodesJoin()
	})
}

// rotatePassword checks on every node that the old or the new password works at each moment, and soon only the new one.
func (c *cluster) rotatePassword(change func()) {
	c.t.Helper()
	old, started := c.adminLogin(c.t), time.Now()
	change()
	var fresh string
	eventually(c.t, "there is a new password", func(t *assert.CollectT) {
		fresh = c.adminLogin(t)
		assert.NotEqual(t, old, fresh)
	})
	for pods := c.pods(c.t); len(pods) > 0; time.Sleep(100 * time.Millisecond) {
		require.Less(c.t, time.Since(started), 2*time.Minute, "the old password still works")
		for pod := range pods {
			status := func(login string) int {
				return c.statusFor(login, pod+"."+names.NodesService(clusterName), http.MethodGet, "/_cluster/health")
			}
			if answer := status(old); answer != http.StatusOK {
				require.Equal(c.t, []int{http.StatusUnauthorized, http.StatusOK}, []int{answer, status(fresh)}, pod)
				delete(pods, pod)
			}
		}
	}
	c.t.Logf("the old password stopped working after %s", time.Since(started).Round(time.Second))
}

// assertOnlyOwnNodesJoin starts a copy of a node twice: with another cluster's certificate, and with this one's.
func (c *cluster) assertOnlyOwnNodesJoin() {
	t := c.t
	idle := v1.NodeSet{Name: "nodes", Count: 1, PodTemplate: raw(`{"spec": {"nodeSelector": {"runs": "nowhere"}}}`)}
	other := newSecuredCluster(t, c.manifest.Spec.Engine, c.manifest.Spec.Version, idle)
	other.apply(func(*v1.SearchClusterSpec) {})
	files := map[string]string{}
	eventually(t, "another cluster has certificates", func(t *assert.CollectT) {
		for name, content := range other.secret(t, names.NodeSecret(clusterName)).Data {
			files[name] = string(content)
		}
	})
	// The stranger trusts this cluster, so only this cluster's own check can keep it out.
	files["ca.crt"] += string(c.secret(t, names.CASecret(clusterName)).Data["ca.crt"])
	c.putSecret("stranger", files)

	c.copyNode("stranger", "stranger")
	eventually(t, "the stranger is refused", func(t *assert.CollectT) {
		log, _ := runKubectl(c.t.Context(), "", "-n", c.namespace, "logs", "stranger")
		assert.Regexp(t, `certificate_unknown|certificate_required|bad_certificate|unknown_ca`, log)
	})
	assert.NotContains(t, c.versions(t), "stranger")
	c.kubectl("delete", "pod", "stranger", "--grace-period=1")
	c.copyNode("twin", names.NodeSecret(clusterName))
	eventually(t, "the same pod with this cluster's certificate joins", func(t *assert.CollectT) {
		assert.Contains(t, c.versions(t), "twin")
	})
}

func (c *cluster) copyNode(name, secret string) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: name}, Spec: c.pods(c.t)[clusterName+"-nodes-0"].Spec,
	}
	pod.Spec.Hostname, pod.Spec.Subdomain = "", ""
	volume := func(name string) *corev1.VolumeSource {
		named := func(v corev1.Volume) bool { return v.Name == name }
		return &pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, named)].VolumeSource
	}
	*volume(names.DataVolume) = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	volume("shardwarden-security").Secret.SecretName = secret
	require.NoError(c.t, api.Create(c.t.Context(), pod))
}
