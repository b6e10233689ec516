//go:build e2e && long

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/contract"
)

// The clusters that use it have one node, so ReadWriteOnce will do.
const snapshotPVC = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: snapshots}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: standard
  resources: {requests: {storage: 256Mi}}
`

// withRepository gives the cluster the fs repository "backups".
func (c *cluster) withRepository() *cluster {
	c.feed(snapshotPVC)
	spec := &c.manifest.Spec
	spec.Config = raw(`{"path.repo": ["/snapshots"]}`)
	spec.NodeSets[0].PodTemplate = raw(`{"spec": {
		"volumes": [{"name": "snapshots", "persistentVolumeClaim": {"claimName": "snapshots"}}],
		"containers": [{"name": "engine", "volumeMounts": [{"name": "snapshots", "mountPath": "/snapshots"}]}]}}`)
	spec.Snapshots = &v1.Snapshots{Repositories: []v1.Repository{
		{Name: "backups", Type: "fs", Settings: raw(`{"location": "/snapshots/logs", "compress": true}`)},
	}}
	return c
}

// deleteAndWait deletes the SearchCluster and, if asked, its data volumes. The snapshots' PVC stays.
func (c *cluster) deleteAndWait(volumes bool) {
	c.kubectl("delete", "searchcluster", clusterName, "--cascade=foreground")
	// The kubelet would take a minute to show it the next cluster's CA.
	c.kubectl("delete", "pod", "traffic", "--ignore-not-found")
	c.hasClient = false
	if volumes {
		c.kubectl("delete", "pvc", "-l", v1.ClusterLabel)
	}
}

// awaitServing also starts the client, which deleteAndWait has ended.
func (c *cluster) awaitServing() {
	c.t.Helper()
	c.awaitReady()
	c.startClient()
	eventually(c.t, "the admin is served", func(t *assert.CollectT) { assert.NotEqual(t, "red", c.health(t)) })
}

func TestSnapshotBeforeUpgradeRestores(t *testing.T) {
	// The local image of 3.5.0 has no security plugin.
	const original, upgraded, user = "2.19.1", "3.4.0", "/_plugins/_security/api/internalusers/earlier"
	c := newSecuredCluster(t, v1.OpenSearch, original, nodeSet("nodes", 1)).withRepository()
	c.manifest.Spec.Snapshots.BeforeUpgrade = &v1.BeforeUpgrade{Repository: "backups"}
	c.apply(func(*v1.SearchClusterSpec) {})
	c.awaitServing()
	c.call(t, http.MethodPut, user, `{"password": "Long-enough-4-the-plugin"}`, nil)
	c.call(t, http.MethodPut, "/_index_template/events",
		`{"index_patterns": ["events"], "data_stream": {}, "template": {"settings": {"number_of_replicas": 0}}}`, nil)
	c.createIndex("logs", 3, 0)
	c.createIndex("closed", 1, 0)
	written := map[string]map[string]string{}
	for index, count := range map[string]int{"logs": 3000, "events": 100, "closed": 10} {
		c.indexDocuments(index, count)
		written[index] = c.documents(index)
		require.Len(t, written[index], count)
	}
	c.call(t, http.MethodPost, "/closed/_close", "", nil)

	preview, err := c.tryApply(setVersion(upgraded), "--dry-run=server")
	require.NoError(t, err, preview)
	assert.Contains(t, preview, "preview: first takes a snapshot into repository backups")
	c.apply(setVersion(upgraded))
	c.awaitServing()
	status := c.status(t)
	require.Equal(t, upgraded, status.Version)
	require.NotNil(t, status.Snapshots)
	taken := status.Snapshots.BeforeUpgrade
	require.Equal(t, original, taken.Version)
	c.call(t, http.MethodPut, "/_snapshot/later", `{"type": "fs", "settings": {"location": "/snapshots/later"}}`, nil)
	c.call(t, http.MethodPut, "/_snapshot/later/newer?wait_for_completion=true", "", nil)

	t.Log("a new cluster on the old version cannot read a snapshot of the new one")
	c.deleteAndWait(true)
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Version = original
		spec.Snapshots.Repositories = append(spec.Snapshots.Repositories, v1.Repository{
			Name: "later", Type: "fs", Settings: raw(`{"location": "/snapshots/later", "readonly": true}`),
		})
		spec.Snapshots.Restore = &v1.Restore{Repository: "later", Snapshot: "newer"}
	})
	message := c.awaitStalled("RestoreFailed")
	assert.Contains(t, message, original)
	assert.Contains(t, message, "spec.version")

	t.Log("the one from before the upgrade has every document")
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Snapshots.Repositories = spec.Snapshots.Repositories[:1]
		spec.Snapshots.Restore = &v1.Restore{Repository: taken.Repository, Snapshot: taken.Snapshot, GlobalState: true}
	})
	c.awaitServing()
	for index, documents := range written {
		assert.Equal(t, documents, c.documents(index), index)
	}
	assert.NotEqual(t, status.ClusterUUID, c.status(t).ClusterUUID)
	c.call(t, http.MethodGet, "/_index_template/events", "", nil)
	_, err = c.ask(t, http.MethodGet, user, "")
	assert.True(t, apierrors.IsNotFound(err), "users are not restored: %v", err)
	var repositories map[string]any
	c.call(t, http.MethodGet, "/_snapshot", "", &repositories)
	assert.NotContains(t, repositories, "later")

	t.Log("it is not restored again, even into an empty cluster that is deleted and applied again")
	c.call(t, http.MethodDelete, "/logs,closed", "", nil)
	c.call(t, http.MethodDelete, "/_data_stream/events", "", nil)
	c.deleteAndWait(false)
	assert.Contains(t, c.apply(func(*v1.SearchClusterSpec) {}), "nothing is restored again")
	c.awaitServing()
	assert.Equal(t, "backups/"+taken.Snapshot, c.status(t).Snapshots.RestoredFrom)
	assert.Empty(t, c.documents("log*"))
}

// TestEngineKeepsTheSnapshotContract runs the clauses that the simulator's engine model passes.
func TestEngineKeepsTheSnapshotContract(t *testing.T) {
	onBothEngines(t, func(t *testing.T, product v1.Engine, version string) {
		c := newCluster(t, nodeSet(contractSet, 1)).withRepository()
		c.manifest.Spec.Engine, c.manifest.Spec.Version = product, version
		c.start()
		release, err := engine.Lookup(product, version)
		require.NoError(t, err)
		transport, err := rest.TransportFor(restConfig)
		require.NoError(t, err)
		contract.RunSnapshots(t, podDriver{c, release, transport})
	})
}
