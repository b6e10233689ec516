//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/repo"
)

// installBaseline leaves nothing of this build's install, such as a newer CRD or a wider role.
func installBaseline(t *testing.T) {
	t.Cleanup(func() { assert.NoError(t, install(context.WithoutCancel(t.Context()), "install.yaml")) })
	kubectl(t, "delete", "-f", repo.Path("dist", "install.yaml"), "--timeout=5m")
	upgradeOperator(t, repo.Path("bin", "baseline", "dist", "install.yaml"))
}

// upgradeOperator does as a user would: it applies a release's file over whatever runs.
func upgradeOperator(t *testing.T, file string) {
	kubectl(t, "apply", "-f", file)
	for _, component := range []string{"webhook", "controller"} {
		kubectl(t, "-n", operatorNamespace, "rollout", "status", "deployment/shardwarden-"+component, "--timeout=5m")
	}
}

func operatorImages(t *testing.T) string {
	return kubectl(t, "-n", operatorNamespace, "get", "pods", "-o", "jsonpath={.items[*].spec.containers[*].image}")
}

// templates changes when a StatefulSet gets a new pod template, even if no pod has taken it yet.
func (c *cluster) templates() string {
	return c.kubectl("get", "statefulsets", "-o", "jsonpath={.items[*].spec.template}")
}

func TestTakeOverFromTheBaselineRelease(t *testing.T) {
	const user, otherUser = "app:a password of the app", "other:a password of the other"
	installBaseline(t)
	require.Contains(t, operatorImages(t), "controller:baseline")
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", nodeSet("nodes", 1), nodeSet("data", 1, "data"))
	c.putSecret("app", map[string]string{"username": "app", "password": "a password of the app", "roles": "reader"})
	c.putSecret("roles", map[string]string{"roles.yml": readerRoles[v1.OpenSearch]})
	c.manifest.Spec.Security.Users = []v1.SecretSource{{SecretName: "app"}}
	c.manifest.Spec.Security.Roles = []v1.SecretSource{{SecretName: "roles"}}
	// The Service needs a moment to reach a webhook that is ready.
	eventually(t, "the baseline admits the cluster", func(t *assert.CollectT) {
		output, err := c.tryApply(func(*v1.SearchClusterSpec) {})
		assert.NoError(t, err, output)
	})
	c.awaitGreen()
	c.createIndex("events", 2, 1)
	c.indexDocuments("events", 500)
	c.awaitGreen()

	status := func(login, method, path string) int {
		return c.statusFor(login, names.HTTPService(clusterName), method, path)
	}
	uuid, documents, admin := c.uuid(t), c.documents("events"), c.adminLogin(t)
	ca := c.secret(t, names.CASecret(clusterName)).Data
	require.Len(t, documents, 500)
	assertIntact := func() {
		t.Helper()
		assert.Equal(t, []string{uuid, uuid}, []string{c.uuid(t), c.status(t).ClusterUUID})
		assert.Equal(t, documents, c.documents("events"))
		assert.Equal(t, admin, c.adminLogin(t))
		assert.Equal(t, ca, c.secret(t, names.CASecret(clusterName)).Data)
		assert.Equal(t, http.StatusOK, status(user, http.MethodGet, "/events/_search"))
		assert.Equal(t, http.StatusForbidden, status(user, http.MethodDelete, "/events"))
	}
	assertIntact()
	original, templates, pods := c.podUIDs(), c.templates(), c.watchPods()

	t.Log("this build takes over, and restarts nothing")
	upgradeOperator(t, repo.Path("dist", "install.yaml"))
	eventually(t, "the baseline's pods are gone", func(collect *assert.CollectT) {
		assert.NotContains(collect, operatorImages(t), ":baseline")
	})
	// Ready for a new generation shows that the new controller has checked the pods.
	c.putSecret("other", map[string]string{"username": "other", "password": "a password of the other", "roles": "reader"})
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Security.Users = append(spec.Security.Users, v1.SecretSource{SecretName: "other"})
	})
	c.awaitGreen()
	assert.Equal(t, http.StatusOK, status(otherUser, http.MethodGet, "/events/_search"))
	assert.Empty(t, pods.stops())
	assert.Equal(t, original, c.podUIDs())
	assert.Zero(t, restarts(c.pods(t)))
	assert.Equal(t, templates, c.templates())
	assertIntact()
	c.refused(setVersion("2.18.0"), "spec.version", "has already run 2.19.1")

	t.Log("it rolls the cluster")
	c.apply(func(spec *v1.SearchClusterSpec) { spec.Config = raw(`{"node.attr.edited": "yes"}`) })
	c.awaitGreen()
	assert.Equal(t, []string{"logs-data-0", "logs-nodes-0"}, pods.stops())
	assert.Equal(t, 1, pods.mostDownAtOnce())
	assertIntact()
	c.assertNoTrace()

	t.Log("it opens the cluster after a delete")
	c.kubectl("delete", "searchcluster", clusterName)
	c.start()
	assertIntact()
}
