//go:build e2e && long

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func TestPlainHTTPKeepsLoginsThroughARoll(t *testing.T) {
	for product, version := range map[v1.Engine]string{v1.OpenSearch: "2.19.1", v1.Elasticsearch: "8.19.4"} {
		t.Run(string(product), func(t *testing.T) {
			c := newSecuredCluster(t, product, version, nodeSet("nodes", 3))
			c.putSecret("mine", map[string]string{"username": "root", "password": "Chosen-by-the-user-1"})
			c.manifest.Spec.Security = v1.Security{HTTPTLS: new(false), AdminSecretName: "mine"}
			c.manifest.Spec.Services = []v1.ExtraService{{Name: "search", Port: 80}}
			c.start()
			_, err := c.proxy("services", "search:80", http.MethodGet, "/_cluster/health", "")
			assert.True(t, apierrors.IsUnauthorized(err), "%v", err)
			assert.NotContains(t, c.kubectl("get", "secrets"), names.AdminSecret(clusterName))
			c.createIndex("events", 2, 1)
			c.awaitGreen()
			c.startTraffic("events")
			pods := c.watchPods()

			c.apply(setAttribute("nodes", "rolled"))
			c.awaitGreen()

			assert.Len(t, pods.stops(), 3)
			c.assertUndisturbed()
			c.assertNoTrace()
			c.assertNoLeak()
		})
	}
}

func TestPlainHTTPIsSwitchedOnlyOnPurpose(t *testing.T) {
	const controller = "/_plugins/_security/api/internalusers/shardwarden-controller"
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", nodeSet("nodes", 1))
	c.start()
	c.createIndex("logs", 1, 0)
	c.indexDocuments("logs", 10)
	switchTLS := func(on bool) {
		c.kubectl("delete", "pod", "traffic")
		c.hasClient = false
		c.apply(func(spec *v1.SearchClusterSpec) { spec.Security.HTTPTLS = &on })
		c.awaitServing()
		assert.Len(t, c.documents("logs"), 10)
	}
	c.refused(func(spec *v1.SearchClusterSpec) { spec.Security.HTTPTLS = new(false) }, "[same-http-tls]")
	c.manifest.Annotations[v1.AllowAnnotation] = "same-http-tls"
	switchTLS(false)

	c.call(t, http.MethodDelete, controller, "", nil)
	eventually(t, "the controller has put its account back", func(t *assert.CollectT) { c.read(t, controller) })

	switchTLS(true)
	eventually(t, "and has removed it again", func(t *assert.CollectT) {
		_, err := c.ask(t, http.MethodGet, controller, "")
		assert.True(t, apierrors.IsNotFound(err), "%v", err)
	})
}
