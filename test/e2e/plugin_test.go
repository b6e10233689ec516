//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/repo"
)

// awaitDoctor runs the built plugin through kubectl, until it has the exit code and says each phrase.
func awaitDoctor(t testing.TB, what string, code int, phrases ...string) {
	t.Helper()
	var output []byte
	eventually(t, "doctor finds "+what, func(collect *assert.CollectT) {
		command := exec.CommandContext(context.WithoutCancel(t.Context()), "kubectl", "shardwarden", "doctor")
		command.Env = append(os.Environ(), "PATH="+repo.Path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
		var err error
		output, err = command.CombinedOutput()
		require.NotNil(collect, command.ProcessState, err)
		assert.Equal(collect, code, command.ProcessState.ExitCode(), string(output))
		for _, phrase := range phrases {
			assert.Contains(collect, string(output), phrase)
		}
	})
	t.Log("\n" + string(output))
}

func TestDoctorNamesEachFault(t *testing.T) {
	const crd, role = "crd/searchclusters.shardwarden.dev", "clusterrole/shardwarden-controller"
	awaitDoctor(t, "nothing", 0, "the API server trusts the webhook's certificate")

	t.Run("a stripped status subresource", func(t *testing.T) {
		kubectl(t, "patch", crd, "--type=json", "-p", `[{"op": "remove", "path": "/spec/versions/0/subresources"}]`)
		t.Cleanup(func() {
			kubectl(t, "patch", crd, "--type=json",
				"-p", `[{"op": "add", "path": "/spec/versions/0/subresources", "value": {"status": {}}}]`)
		})
		awaitDoctor(t, "it", 1, "has lost its status subresource", "[StatusSubresourceMissing]",
			"Fix:  apply the release's CRD unchanged")
	})
	t.Run("a missing permission", func(t *testing.T) {
		rules := kubectl(t, "get", role, "-o", "jsonpath={.rules}")
		setRules := func(rules string) { kubectl(t, "patch", role, "--type=merge", "-p", `{"rules": `+rules+`}`) }
		setRules(strings.ReplaceAll(rules, `"pods/log"`, `"pods/none"`))
		t.Cleanup(func() { setRules(rules) })
		awaitDoctor(t, "it", 1, "lacks the permission to get pods/log", "[PermissionMissing]",
			"Fix:  apply the release's ClusterRole")
	})
	t.Run("an unreachable webhook", func(t *testing.T) {
		stopOperator(t, "webhook")
		awaitDoctor(t, "it", 1, "the webhook is unreachable", "is scaled to 0", "[WebhookUnreachable]",
			"scale deployment/shardwarden-webhook")
	})

	awaitDoctor(t, "nothing again", 0, "refused a harmful dry run")
}
