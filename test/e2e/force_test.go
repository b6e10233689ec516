//go:build e2e && long

package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/flux"
)

// assertRefusedByForce applies an edit with each tool that deletes what it cannot update.
func (c *cluster) assertRefusedByForce(change func(*v1.SearchClusterSpec), phrase string) {
	c.t.Helper()
	output, err := c.tryApply(change, "--force")
	require.Error(c.t, err, output)
	assert.Contains(c.t, output, phrase)

	edited := c.manifest.DeepCopy()
	change(&edited.Spec)
	assert.ErrorContains(c.t, flux.ForceApply(c.t.Context(), api, edited), phrase)
}

func TestForceDoesNotDeleteARunningCluster(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 1))
	c.manifest.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim
	c.start()
	c.createIndex("events", 1, 0)
	c.indexDocuments("events", 100)
	identity := func() string {
		return c.kubectl("get", "searchclusters,pods,pvc", "-o",
			"jsonpath={.items[*].metadata.uid} {.items[*].metadata.deletionTimestamp}")
	}
	original := identity()

	t.Log("a refusal by the webhook")
	c.assertRefusedByForce(setVersion("2.18.0"), "[no-downgrade]")
	require.Equal(t, original, identity())

	t.Log("a refusal by the schema, of a protected cluster")
	c.apply(func(spec *v1.SearchClusterSpec) { spec.DeletionProtection = true })
	t.Cleanup(func() {
		// It fails if the test came to its end, and the cluster is gone.
		_, _ = runKubectl(context.WithoutCancel(t.Context()), "", "-n", c.namespace, "patch", "searchcluster", clusterName,
			"--type=merge", "-p", `{"spec": {"deletionProtection": false}}`)
	})
	assertKept := func(t assert.TestingT, arguments ...string) {
		output, err := runKubectl(c.t.Context(), "", append([]string{"-n", c.namespace, "delete"}, arguments...)...)
		assert.Error(t, err, output) //nolint:testifylint // the caller may be polling
		assert.Contains(t, output, "spec.deletionProtection")
	}
	eventually(t, "the API server has loaded the policies", func(t *assert.CollectT) {
		assertKept(t, "searchcluster", clusterName, "--dry-run=server")
		assertKept(t, "namespace", c.namespace, "--dry-run=server")
	})
	c.assertRefusedByForce(setVersion("latest"), "spec.deletionProtection")

	t.Log("the protection needs neither server")
	restore := stopOperator(t, "webhook", "controller")
	assertKept(t, "searchcluster", clusterName, "--force", "--grace-period=0")
	assertKept(t, "namespace", c.namespace)
	restore()
	assert.Equal(t, original, identity())
	assert.Equal(t, 100, c.count("events"))

	t.Log("without it, a delete takes the PVCs too")
	eventually(t, "the protection is off", func(t *assert.CollectT) {
		output, err := c.tryApply(func(spec *v1.SearchClusterSpec) { spec.DeletionProtection = false })
		assert.NoError(t, err, output)
	})
	c.kubectl("delete", "searchcluster", clusterName)
	eventually(t, "the PVC is gone", func(t *assert.CollectT) { assert.Empty(t, c.pvcs()) })
}
