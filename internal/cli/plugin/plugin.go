// Package plugin is the command line of `kubectl shardwarden`.
package plugin

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/shardwarden/shardwarden/internal/cli/screen"
	"github.com/shardwarden/shardwarden/internal/shared/version"
)

const program = "kubectl-shardwarden"

// The exit codes.
const (
	exitOK = iota
	exitRefused
	exitFailed
)

// errRefused ends a command that has already printed its reasons.
var errRefused = errors.New("refused")

// Arguments is those of the process. kubectl asks a plugin for completions by running it under another name.
func Arguments(commandLine []string) []string {
	if strings.HasPrefix(filepath.Base(commandLine[0]), "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, commandLine[1:]...)
	}
	return commandLine[1:]
}

// Root has every command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           program,
		Short:         "Work with SearchClusters",
		Version:       version.String(),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl shardwarden"},
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate(version.Line(program) + "\n")
	kube := newConnection(root)
	for _, command := range []*cobra.Command{
		statusCommand(kube), planCommand(kube), restartCommand(kube), replaceCommand(kube), pauseCommand(kube),
		resumeCommand(kube), snapshotCommand(kube), rehearseCommand(kube), reportCommand(kube), doctorCommand(kube),
		adoptCommand(kube), checkCommand(), convertCommand(), versionCommand(),
	} {
		addOutputFlag(command)
		root.AddCommand(command)
	}
	return root
}

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, arguments []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := Root()
	// A completion script names the program, and the display name would make it kubectl's.
	if len(arguments) > 0 && arguments[0] == "completion" {
		root.Annotations = nil
	}
	root.SetArgs(arguments)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(screen.Guarded(stderr)) // errors and warnings quote files and servers
	// The libraries' logs would repeat what the commands say.
	switch err := root.ExecuteContext(logr.NewContext(ctx, logr.Discard())); {
	case err == nil:
		return exitOK
	case errors.Is(err, errRefused):
		return exitRefused
	default:
		root.PrintErrln("Error:", explained(err))
		return exitFailed
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if wantsData(command) {
				return printData(command, map[string]string{"version": version.String()})
			}
			command.Println(version.Line(program))
			return nil
		},
	}
}
