//go:build e2e && long

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// rehearsal is the plugin at work on an edit.
type rehearsal struct {
	*exec.Cmd
	c      *cluster
	output strings.Builder
}

func (c *cluster) rehearse(change func(*v1.SearchClusterSpec)) *rehearsal {
	edited := c.manifest.DeepCopy()
	change(&edited.Spec)
	manifest, err := yaml.Marshal(edited)
	require.NoError(c.t, err)
	file := filepath.Join(c.t.TempDir(), "edited.yaml")
	require.NoError(c.t, os.WriteFile(file, manifest, 0o600))
	r := &rehearsal{c: c, Cmd: exec.CommandContext(c.t.Context(), repo.Path("bin", "kubectl-shardwarden"),
		"rehearse", "-f", file, "--timeout", patience.String())}
	r.Stdout, r.Stderr = &r.output, &r.output
	require.NoError(c.t, r.Start())
	return r
}

// ends checks the outcome, and that nothing is left of the copy.
func (r *rehearsal) ends(code int, phrases ...string) {
	t := r.c.t
	t.Helper()
	_ = r.Wait() // the exit code says it
	t.Log(r.output.String())
	assert.Equal(t, code, r.ProcessState.ExitCode())
	for _, phrase := range phrases {
		assert.Contains(t, r.output.String(), phrase)
	}
	eventually(t, "the copy is gone", func(t *assert.CollectT) {
		assert.NotContains(t, r.c.kubectl("get", "searchclusters,pods,pvc,secrets,services,configmaps", "-o", "name"), "rh-")
	})
}

func TestRehearse(t *testing.T) {
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", nodeSet("nodes", 1)).withRepository()
	c.start()
	c.createIndex("logs", 2, 0)
	c.indexDocuments("logs", 1000)
	output, err := c.plugin("snapshot", clusterName)
	require.NoError(t, err, output)
	inRepository := func(script string) string {
		return c.kubectl("exec", "logs-nodes-0", "-c", "engine", "--", "sh", "-c", "cd /snapshots && "+script)
	}
	const checksums = "find . -type f | sort | xargs sha256sum"
	files, pods := inRepository(checksums), c.podUIDs()

	c.rehearse(setVersion("3.4.0")).ends(0, "1/1 nodes on 3.4.0", "1000 documents in 1 indices, as restored")

	c.rehearse(func(spec *v1.SearchClusterSpec) { spec.Plugins = []string{"file:///no/such.zip"} }).
		ends(1, "edit: ", "cannot install plugin file:///no/such.zip")

	interrupted := c.rehearse(setVersion("3.4.0"))
	eventually(t, "the copy has a pod", func(t *assert.CollectT) { assert.Len(t, c.pods(t), 2) })
	require.NoError(t, interrupted.Process.Signal(os.Interrupt))
	interrupted.ends(2, "its pods and volumes are gone")
	assert.Equal(t, files, inRepository(checksums))

	inRepository(`find logs/indices -name '__*' | xargs rm`)
	c.rehearse(setVersion("3.4.0")).ends(1, "restore: ", "NoSuchFileException")

	assert.Equal(t, pods, c.podUIDs())
	assert.Equal(t, "2.19.1", c.status(t).Version)
}
