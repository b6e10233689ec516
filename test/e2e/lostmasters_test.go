//go:build e2e && long

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/repo"
)

func TestTheRunbookForLostMastersSavesTheData(t *testing.T) {
	c := startCluster(t, nodeSet("masters", 3, "master"), nodeSet("data", 2, "data"))
	c.createIndex("orders", 2, 1)
	c.indexDocuments("orders", 50)
	c.awaitGreen()
	documents := c.documents("orders")

	t.Log("one master is left")
	c.loseVolumes("logs-masters-0", "logs-masters-1")
	c.followRunbook("", "Start from one master")
	c.awaitGreen()
	assert.Equal(t, documents, c.documents("orders"))
	assert.Len(t, c.versions(t), 5)

	t.Log("none is left")
	c.loseVolumes("logs-masters-0", "logs-masters-1", "logs-masters-2")
	c.followRunbook(`lost="logs-masters-0 logs-masters-1 logs-masters-2"`, "Import the data nodes' indices")
	var found struct {
		Indices []struct {
			Name string `json:"index_name"`
			UUID string `json:"index_uuid"`
		} `json:"dangling_indices"`
	}
	c.call(t, http.MethodGet, "/_dangling", "", &found)
	for _, index := range found.Indices {
		if index.Name == "orders" {
			c.call(t, http.MethodPost, "/_dangling/"+index.UUID+"?accept_data_loss=true", "", nil)
		}
	}
	c.awaitGreen()
	assert.Equal(t, documents, c.documents("orders"))
}

// loseVolumes takes them all at once, so that the others cannot hand the votes over.
func (c *cluster) loseVolumes(pods ...string) {
	resume := stopOperator(c.t, "controller")
	for _, pod := range pods {
		c.kubectl("delete", "pvc", "data-"+pod, "--wait=false")
	}
	c.kubectl(append([]string{"delete", "pod", "--grace-period=1"}, pods...)...)
	resume()
	eventually(c.t, "no master is elected", func(t *assert.CollectT) {
		assert.Contains(t, c.status(t).WaitingFor, "no master is elected")
	})
}

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// followRunbook runs the page's own commands: its names, then the user's, the stop, and one section.
func (c *cluster) followRunbook(ownNames, section string) {
	page, err := os.ReadFile(repo.Path("docs", "tasks", "lost-masters.md"))
	require.NoError(c.t, err)
	blocks := func(heading string) (commands []string) {
		_, text, found := strings.Cut(string(page), "\n## "+heading+"\n")
		require.True(c.t, found, heading)
		text, _, _ = strings.Cut(text, "\n## ")
		for _, match := range shellBlock.FindAllStringSubmatch(text, -1) {
			commands = append(commands, match[1])
		}
		return commands
	}
	stop := blocks("Stop the cluster")
	inNamespace := fmt.Sprintf(`kubectl() { command kubectl -n %s "$@"; }`, c.namespace)
	script := strings.Join(append([]string{inNamespace, stop[0], ownNames, stop[1]}, blocks(section)...), "\n")

	output, err := exec.CommandContext(c.t.Context(), "bash", "-euo", "pipefail", "-c", script).CombinedOutput()

	c.t.Log(string(output))
	require.NoError(c.t, err)
}
