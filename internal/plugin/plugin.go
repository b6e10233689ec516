// Package plugin is the command line of `kubectl shardwarden`.
package plugin

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitOK = iota
	exitRefused
	exitFailed
)

// errRefused ends a command that has already printed its reasons.
var errRefused = errors.New("refused")

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, arguments []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "kubectl-shardwarden",
		Short:         "Work with SearchClusters",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl shardwarden"},
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(checkCommand())
	root.SetArgs(arguments)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitOK
	case errors.Is(err, errRefused):
		return exitRefused
	default:
		root.PrintErrln("Error:", err)
		return exitFailed
	}
}
