//go:build e2e && long

package e2e

import (
	"archive/zip"
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// startS3 serves the bucket "backups", and the plugin.
func (c *cluster) startS3() {
	c.putSecret("s3", map[string]string{
		"s3.client.default.access_key": "backups", "s3.client.default.secret_key": "the-key-of-a-test",
	})
	c.kubectl("apply", "-f", repo.Path("test", "e2e", "testdata", "s3.yaml"))
	c.kubectl("wait", "--for=condition=Ready", "pod/s3", "--timeout=5m")

	var plugin bytes.Buffer
	archive := zip.NewWriter(&plugin)
	require.NoError(c.t, archive.AddFS(os.DirFS(repo.Path("bin", "test", "s3", "plugin"))))
	require.NoError(c.t, archive.Close())
	eventually(c.t, "the bucket and the plugin are there", func(t *assert.CollectT) {
		for path, content := range map[string]string{"/repository-s3.zip": plugin.String(), "/buckets/backups/made": "-"} {
			_, err := c.proxy("pods", "s3:8888", http.MethodPut, path, content)
			require.NoError(t, err)
		}
	})
}

func TestSnapshotsInS3(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 1))
	c.startS3()
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Version, spec.Plugins = "3.5.0", []string{"http://s3:8888/repository-s3.zip"}
		spec.SecureSettings = []v1.SecureSettings{{SecretName: "s3"}}
		spec.Config = raw(`{"s3.client.default":
			{"endpoint": "http://s3:8333", "path_style_access": true, "region": "us-east-1"}}`)
		spec.Snapshots = &v1.Snapshots{Repositories: []v1.Repository{
			{Name: "backups", Type: "s3", Settings: raw(`{"bucket": "backups", "base_path": "logs"}`)},
		}}
		// The plugin's native client needs some trust store even without TLS, and a local image has none.
		spec.NodeSets[0].PodTemplate = raw(`{"spec": {
			"volumes": [{"name": "trust", "configMap": {"name": "kube-root-ca.crt"}}],
			"containers": [{"name": "engine", "volumeMounts": [{"name": "trust", "mountPath": "/etc/ssl/certs"}]}]}}`)
		everyMinute(spec)
	})
	c.awaitGreen()
	c.createIndex("logs", 2, 0)
	c.indexDocuments("logs", 2000)
	written := c.documents("logs")
	c.awaitScheduledSnapshot()

	c.restoreLatest()

	assert.Len(t, written, 2000)
	assert.Equal(t, written, c.documents("logs"))
}
