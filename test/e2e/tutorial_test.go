//go:build e2e && long

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/repo"
)

var outputBlock = regexp.MustCompile("(?s)```text\n(.*?)```")

// The page's commands run as they stand, in an empty directory, and print its lines in order. "..." is any text.
func TestTheTutorial(t *testing.T) {
	page, err := os.ReadFile(repo.Path("docs", "tutorial.md"))
	require.NoError(t, err)
	kubeconfig, err := os.ReadFile(os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	bin, helm := repo.Path("bin"), newHelmUser(t)
	require.NoError(t, os.WriteFile("kubeconfig", kubeconfig, 0o600))
	kubectl(t, "delete", "--ignore-not-found", "-f", repo.Path("dist", "install.yaml"))
	t.Cleanup(func() {
		kubectl(t, "delete", "namespace", "tutorial", "--ignore-not-found")
		helm.run(operatorNamespace, "uninstall", "shardwarden", "--ignore-not-found")
		require.NoError(t, install(context.WithoutCancel(t.Context()), "install.yaml"))
	})
	var script strings.Builder
	for _, block := range shellBlock.FindAllStringSubmatch(string(page), -1) {
		script.WriteString(block[1])
	}
	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script.String())
	shell.Env = append(os.Environ(), "KUBECONFIG=kubeconfig",
		"PATH="+strings.Join([]string{bin, filepath.Dir(helm.program), os.Getenv("PATH")}, ":"))

	printed, err := shell.CombinedOutput()

	t.Log(string(printed))
	require.NoError(t, err)
	for _, block := range outputBlock.FindAllStringSubmatch(string(page), -1) {
		for line := range strings.Lines(block[1]) {
			pattern := strings.NewReplacer(`\.\.\.`, ".*", " ", " *").Replace(regexp.QuoteMeta(strings.TrimSpace(line)))
			at := regexp.MustCompile(pattern).FindIndex(printed)
			if assert.NotNil(t, at, "the page expects: %s", line) {
				printed = printed[at[1]:]
			}
		}
	}
}
