package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/rehearsal"
	"github.com/shardwarden/shardwarden/internal/cli/tunnel"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// snapshotPoll is how often a running snapshot is looked at. It may go unseen maxMisses times in a row.
const snapshotPoll, maxMisses = 2 * time.Second, 30

type snapshotted struct {
	Repository string `json:"repository"`
	Snapshot   string `json:"snapshot"`
	State      string `json:"state"`
	Failure    string `json:"failure,omitempty"`
}

func snapshotCommand(kube connection) *cobra.Command {
	var ref engine.SnapshotRef
	var await bool
	command := &cobra.Command{
		Use:   "snapshot NAME",
		Short: "Take a snapshot of a cluster now",
		Long: "Snapshot takes a snapshot of the global state and of every index, which no retention deletes.\n" +
			"It exits with 0 if that succeeds, 1 if the engine refuses it or it fails, and 2 if it cannot tell.",
		Example:           "  kubectl shardwarden snapshot logs",
		ValidArgsFunction: kube.completeClusters,
		RunE: func(command *cobra.Command, arguments []string) error {
			s, err := kube.openForOneCluster(command, arguments)
			if err != nil {
				return err
			}
			cluster, err := s.cluster(command.Context(), arguments[0])
			if err != nil {
				return err
			}
			if ref, err = snapshotFor(cluster, ref); err != nil {
				return err
			}
			result, err := s.takeSnapshot(command, cluster, ref, await)
			if err != nil {
				return err
			}
			return result.report(command)
		},
	}
	command.Flags().StringVar(&ref.Repository, "repository", "",
		"one of spec.snapshots.repositories; by default the first schedule's, beforeUpgrade's, or the only one")
	command.Flags().StringVar(&ref.Name, "name", "", "the snapshot's name; NAME-manual-TIME by default")
	command.Flags().BoolVar(&await, "wait", true, "wait until the snapshot has ended")
	return command
}

var snapshotName = regexp.MustCompile(`^[a-z0-9][-a-z0-9_.]{0,254}$`)

func snapshotFor(cluster *v1.SearchCluster, given engine.SnapshotRef) (engine.SnapshotRef, error) {
	name := cmp.Or(given.Name, cluster.Name+"-manual-"+time.Now().UTC().Format("20060102-150405"))
	if !snapshotName.MatchString(name) {
		return given, errors.New("--name must be lower-case letters, digits, '-', '_' and '.', and start with a letter " +
			"or a digit")
	}
	if restore := cmp.Or(cluster.Spec.Snapshots, &v1.Snapshots{}).Restore; restore != nil &&
		cmp.Or(cluster.Status.Snapshots, &v1.SnapshotsStatus{}).RestoredFrom == "" {
		return given, errors.New("the cluster is yet to be restored, so a snapshot would lack data; wait until it is Ready")
	}
	repository, err := rehearsal.Repository(&cluster.Spec, given.Repository)
	if err != nil {
		return given, err
	}
	return engine.SnapshotRef{Repository: repository.Name, Name: name}, nil
}

func (s *session) takeSnapshot(
	command *cobra.Command, cluster *v1.SearchCluster, ref engine.SnapshotRef, await bool,
) (snapshotted, error) {
	ctx := command.Context()
	result := snapshotted{Repository: ref.Repository, Snapshot: ref.Name, State: engine.SnapshotRunning}
	err := tunnel.With(ctx, s.api, s.config, cluster, func(api *searchapi.Client) error {
		return api.TakeSnapshot(ctx, ref)
	})
	if refusal, refused := errors.AsType[*searchapi.Refusal](err); refused {
		result.State, result.Failure = "REFUSED", refusal.Error()
		return result, nil
	}
	if err != nil || !await {
		return result, err
	}
	command.PrintErrf("Taking snapshot %s. It goes on if you interrupt this.\n", ref)
	misses := 0
	err = wait.PollUntilContextCancel(ctx, snapshotPoll, false, func(ctx context.Context) (bool, error) {
		// A tunnel of its own for each look outlasts the restart of a node.
		err := tunnel.With(ctx, s.api, s.config, cluster, func(api *searchapi.Client) error {
			snapshot, err := api.Snapshot(ctx, ref)
			if snapshot == nil {
				return cmp.Or(err, errors.New("the repository does not have it"))
			}
			result.State, result.Failure, misses = snapshot.State, snapshot.Failure, 0
			return nil
		})
		if misses++; misses > maxMisses {
			return false, fmt.Errorf("snapshot %s was started, and cannot be followed: %w", ref, err)
		}
		return result.State != engine.SnapshotRunning, nil
	})
	return result, err
}

func (r snapshotted) report(command *cobra.Command) error {
	var outcome error
	if r.State != engine.SnapshotRunning && r.State != engine.SnapshotSucceeded {
		outcome = errRefused
	}
	switch ref := (engine.SnapshotRef{Repository: r.Repository, Name: r.Snapshot}); {
	case wantsData(command):
		return cmp.Or(printData(command, r), outcome)
	case outcome != nil:
		command.PrintErrf("Snapshot %s ended as %s: %s\n", ref, r.State, r.Failure)
	case r.State == engine.SnapshotRunning:
		command.Println("Snapshot", ref, "is being taken")
	default:
		command.Println("Snapshot", ref, "has succeeded")
	}
	return outcome
}
