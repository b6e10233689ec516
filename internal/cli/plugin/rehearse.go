package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
	"github.com/shardwarden/shardwarden/internal/cli/rehearsal"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func rehearseCommand(kube connection) *cobra.Command {
	var files []string
	var source engine.SnapshotRef
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "rehearse -f FILE",
		Short: "Try a backup and an edit on a throwaway cluster",
		Long: "Rehearse restores the latest snapshot into a throwaway copy of the running cluster, applies FILE there,\n" +
			"compares the documents of every index, and deletes the copy. It only reads the cluster and its repository.\n" +
			"It exits with 0 if all went well, 1 if the backup or the edit failed, and 2 if it cannot tell.",
		Example: "  kubectl shardwarden rehearse -f logs.yaml",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Signals stay caught until the copy is gone.
			ctx, stop := signal.NotifyContext(command.Context(),
				os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
			defer stop()
			proposed, err := readOneCluster(command, files)
			if err != nil {
				return err
			}
			s, err := kube.open()
			if err != nil {
				return err
			}
			r, err := s.prepareRehearsal(command, proposed, source)
			if err != nil {
				return err
			}
			ctx, cancel := withTimeout(ctx, timeout)
			defer cancel()
			return reportRehearsal(command, r.Run(ctx))
		},
	}
	addFilesFlag(command, &files)
	command.Flags().StringVar(&source.Repository, "repository", "",
		"one of spec.snapshots.repositories; by default the first schedule's, beforeUpgrade's, or the only one")
	command.Flags().StringVar(&source.Name, "snapshot", "", "the snapshot to restore; the latest by default")
	command.Flags().DurationVar(&timeout, "timeout", 6*time.Hour, "when to give up, and clean up")
	return command
}

func readOneCluster(command *cobra.Command, files []string) (*manifest.Object, error) {
	objects, err := readProposed(command, files)
	if slices.ContainsFunc(objects, offline.IsConfig) {
		command.PrintErrln("Warning: the SearchConfigs in -f are left out")
	}
	if objects = slices.DeleteFunc(objects, offline.IsConfig); err == nil && len(objects) != 1 {
		err = fmt.Errorf("-f has %d SearchClusters; give just one", len(objects))
	}
	if err != nil {
		return nil, err
	}
	return objects[0], nil
}

// prepareRehearsal refuses at once an edit that admission would refuse after hours of restoring.
func (s *session) prepareRehearsal(
	command *cobra.Command, proposed *manifest.Object, source engine.SnapshotRef,
) (*rehearsal.Rehearsal, error) {
	ctx := command.Context()
	namespace := cmp.Or(proposed.GetNamespace(), s.namespace)
	if s.explicit && namespace != s.namespace {
		return nil, fmt.Errorf("%s is not in namespace %s, which -n names; leave out -n", title(proposed), s.namespace)
	}
	stored := &manifest.Object{}
	stored.SetGroupVersionKind(v1.GroupVersion.WithKind(v1.Kind))
	key := client.ObjectKey{Namespace: namespace, Name: proposed.GetName()}
	if err := s.api.Get(ctx, key, &stored.Unstructured); apierrors.IsNotFound(err) {
		command.PrintErrf("Warning: namespace %s has no %s, so only the restore is rehearsed\n", namespace, title(proposed))
		stored = nil
	} else if err != nil {
		return nil, err
	}
	checked, err := offline.Check(ctx, stored, proposed)
	if err != nil {
		return nil, err
	}
	if len(checked.Errors) > 0 {
		return nil, reportVerdicts(command, []verdict{verdictOf(proposed, checked)})
	}
	running, runningErr := offline.Decode(cmp.Or(stored, proposed))
	edited, editedErr := offline.Decode(proposed)
	if err := cmp.Or(runningErr, editedErr); err != nil {
		return nil, err
	}
	running.Namespace = namespace
	say := func(line string) { command.PrintErrln(line) }
	return rehearsal.New(rehearsal.World{API: s.api, Config: s.config, Say: say}, running, edited, source)
}

func reportRehearsal(command *cobra.Command, result rehearsal.Result) error {
	var outcome error
	switch {
	case result.Undecided:
		outcome = errors.New(result.Failure)
	case !result.Passed:
		outcome = errRefused
	}
	if wantsData(command) {
		return cmp.Or(printData(command, result), outcome)
	}
	for _, step := range result.Steps {
		command.Printf("%-8s %8s  %s\n", step.Name, time.Duration(step.Seconds)*time.Second, screen.Harmless(step.Outcome))
	}
	if result.Passed {
		command.Println("The rehearsal passed")
	} else if !result.Undecided {
		command.PrintErrln("The rehearsal failed:", result.Failure)
	}
	return outcome
}
