//go:build e2e && long

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const somebodysPVC = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: standard
  resources: {requests: {storage: 1Gi}}
`

func TestWhatOthersMadeIsLeftAlone(t *testing.T) {
	t.Parallel()
	const unused, used, ours = "data-logs-db-0", "data-logs-nodes-0", "data-logs-ingest-0"
	admin := names.AdminSecret(clusterName)
	c := newSecuredCluster(t, v1.Elasticsearch, "8.19.4", nodeSet("nodes", 1), nodeSet("ingest", 1, "ingest"))
	c.manifest.Spec.VolumeClaimPolicy.WhenDeleted = v1.DeleteClaim
	for _, pvc := range []string{unused, used} {
		output, err := runKubectl(t.Context(), fmt.Sprintf(somebodysPVC, pvc), "-n", c.namespace, "apply", "-f", "-")
		require.NoError(t, err, output)
	}
	c.putSecret(admin, map[string]string{"admin-password": "another program's"})
	secret, unusedPVC := c.secret(t, admin), c.kubectl("get", "pvc", unused, "-o", "jsonpath={.metadata}")

	t.Log("another program's Secret has the name of the admin's")
	warnings := c.apply(func(*v1.SearchClusterSpec) {})
	t.Log(warnings)
	assert.Regexp(t, "Warning: .*"+admin, warnings)
	assert.Regexp(t, "Warning: .*"+used, warnings)
	assert.Contains(t, c.awaitStalled("NameTaken"), admin)
	assert.Equal(t, secret, c.secret(t, admin))

	t.Log("with a password it is used")
	c.putSecret(admin, map[string]string{"username": "admin", "password": "chosen beforehand"})
	secret = c.secret(t, admin)
	c.awaitGreen()
	assert.Equal(t, "admin:chosen beforehand", c.adminLogin(t))
	require.ElementsMatch(t, []string{unused, used, ours}, c.pvcs())

	t.Log("a delete takes only what the operator made")
	c.kubectl("delete", "searchcluster", clusterName)
	eventually(t, "that is gone", func(t *assert.CollectT) {
		assert.Empty(t, c.pods(t))
		assert.ElementsMatch(t, []string{unused, used}, c.pvcs())
	})
	assert.Empty(t, c.kubectl("get", "pvc", "-o", "jsonpath={.items[*].metadata.deletionTimestamp}"))

	t.Log("the cluster's own Secrets go with the last PVC that they open")
	c.kubectl("delete", "pvc", used)
	eventually(t, "they are gone", func(t *assert.CollectT) {
		assert.Empty(t, c.kubectl("get", "secrets", "-l", v1.ClusterLabel, "-o", "name"))
	})
	assert.Equal(t, secret, c.secret(t, admin))
	assert.Equal(t, unusedPVC, c.kubectl("get", "pvc", unused, "-o", "jsonpath={.metadata}"))
}
