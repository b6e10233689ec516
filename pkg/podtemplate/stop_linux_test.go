package podtemplate

import (
	"bufio"
	"crypto/rand"
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// startProcess starts a process of a pod. The function that it returns ends it, and says what it died of.
func startProcess(t *testing.T, podUID, argument string) func() string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", "-c", "echo; read -r", argument)
	command.Env = []string{podUIDVariable + "=" + podUID}
	input, err := command.StdinPipe()
	require.NoError(t, err)
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return func() string {
		_, _ = io.WriteString(input, "\n") // it fails if the process has gone
		_ = command.Wait()
		return command.ProcessState.String()
	}
}

func TestTheHookSignalsItsOwnEngineAlone(t *testing.T) {
	const class = "org.opensearch.bootstrap.OpenSearch"
	lifecycle := engineOf(t, v1.OpenSearch, "2.11.0", true, "roles: [master]").Lifecycle
	require.NotNil(t, lifecycle)
	uid := rand.Text()
	own := startProcess(t, uid, class)
	entryPoint := startProcess(t, uid, "opensearch")
	neighbour := startProcess(t, uid+"2", class)

	hook := exec.CommandContext(t.Context(), lifecycle.PreStop.Exec.Command[0], lifecycle.PreStop.Exec.Command[1:]...)
	hook.Env = append(hook.Environ(), podUIDVariable+"="+uid)
	require.NoError(t, hook.Run())

	assert.Equal(t, []string{"signal: terminated", "exit status 0", "exit status 0"},
		[]string{own(), entryPoint(), neighbour()})
}
