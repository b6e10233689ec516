//go:build e2e && long

package e2e

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startProcess runs a server beside the test, in the directory home, until the test ends.
func startProcess(t testing.TB, name, home string, environment, commandLine []string) {
	t.Helper()
	log, err := os.Create(filepath.Join(home, name+".log"))
	require.NoError(t, err)
	// The pipe also closes if the tests are killed. A server that outlived them would act in the next run.
	const untilInputEnds = `trap 'kill -KILL $!; wait' EXIT; "$@" & read -r || true`
	command := exec.CommandContext(context.WithoutCancel(t.Context()), "bash",
		append([]string{"-c", untilInputEnds, name}, commandLine...)...)
	input, err := command.StdinPipe()
	require.NoError(t, err)
	command.Env, command.Dir, command.Stdout, command.Stderr = environment, home, log, log
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		assert.NoError(t, errors.Join(input.Close(), command.Wait(), log.Close()))
		if t.Failed() {
			text, _ := os.ReadFile(log.Name())
			lines := strings.Split(string(text), "\n")
			t.Logf("%s:\n%s", name, strings.Join(lines[max(0, len(lines)-15):], "\n"))
		}
	})
}

type address struct{ host, port string }

func (a address) String() string { return net.JoinHostPort(a.host, a.port) }

func freeAddress(t testing.TB) address {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	host, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	return address{host, port}
}

func awaitListener(t testing.TB, what string, at address) {
	t.Helper()
	eventually(t, what, func(collect *assert.CollectT) {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", at.String())
		require.NoError(collect, err)
		assert.NoError(collect, connection.Close())
	})
}
