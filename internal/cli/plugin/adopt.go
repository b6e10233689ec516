package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/adoption"
	"github.com/shardwarden/shardwarden/internal/cli/convert"
	"github.com/shardwarden/shardwarden/internal/cli/doctor"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
	"github.com/shardwarden/shardwarden/internal/cli/tunnel"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

type adoptFlags struct {
	files                         []string
	name, loginSecret, repository string
	dryRun, undo, removeDemoUsers bool
	acceptDifferences             bool
	timeout                       time.Duration
}

func adoptCommand(kube connection) *cobra.Command {
	var flags adoptFlags
	command := &cobra.Command{
		Use:   "adopt KIND/NAME",
		Short: "Take over a running cluster on its own volumes",
		Long: "Adopt replaces the nodes of an ECK Elasticsearch, an OpenSearchCluster or some StatefulSets with those of " +
			"a\n" +
			"SearchCluster, in one full stop. It prints that manifest and its plan, and asks before it changes anything.\n" +
			"Run it again to go on after an interruption.\n" +
			"It exits with 0 once the data is proven to be the same, 1 if it refuses, and 2 if it cannot go on.",
		Example: "  kubectl shardwarden adopt statefulset/elasticsearch-master --dry-run >elasticsearch.yaml\n" +
			"  kubectl shardwarden adopt elasticsearch/logs\n" +
			"  kubectl shardwarden adopt opensearchcluster/logs --undo",
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) != 1 {
				return errors.New("name one thing to adopt, as in: kubectl shardwarden adopt statefulset/opensearch-cluster-master")
			}
			target, err := adoption.ParseTarget(arguments[0])
			if err != nil {
				return err
			}
			s, err := kube.open()
			if err != nil {
				return err
			}
			err = s.adopt(command, target, flags)
			if _, refused := errors.AsType[adoption.Refusal](err); refused {
				command.PrintErrln("Refused:", err)
				return errRefused
			}
			return err
		},
	}
	addFilesFlag(command, &flags.files)
	command.Flag("filename").Usage = "the manifest that --dry-run printed, with your edits"
	addYesFlag(command)
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only look, and print the manifest and the plan")
	command.Flags().BoolVar(&flags.undo, "undo", false, "bring the old cluster back")
	command.Flags().StringVar(&flags.loginSecret, "login-secret", "",
		"a Secret with the username and password of an admin; by default the one that the chart or the operator made")
	command.Flags().StringVar(&flags.repository, "snapshot-in", "",
		"a repository of the old cluster to take a snapshot in first")
	command.Flags().BoolVar(&flags.removeDemoUsers, "remove-demo-users", false,
		"remove OpenSearch's demo accounts at the end")
	command.Flags().StringVar(&flags.name, "name", "",
		"the new cluster's name, for StatefulSets; by default the one with which they and their PVCs keep theirs")
	command.Flags().BoolVar(&flags.acceptDifferences, "accept-differences", false,
		"end although an index is not as it was, as when a lifecycle policy has deleted it")
	command.Flags().DurationVar(&flags.timeout, "timeout", time.Hour, "when to stop waiting; a later run goes on")
	return command
}

func (s *session) adoptionWorld(command *cobra.Command) adoption.World {
	return adoption.World{
		API: client.NewNamespacedClient(s.api, s.namespace), Everywhere: s.api, Namespace: s.namespace,
		Forward: func(ctx context.Context, pod *corev1.Pod, port int) (uint16, error) {
			return tunnel.Forward(ctx, s.config, pod, port)
		},
		Log: func(ctx context.Context, pod *corev1.Pod) (string, error) {
			core, err := corev1client.NewForConfig(s.config)
			if err != nil {
				return "", err
			}
			text, err := core.Pods(pod.Namespace).GetLogs(pod.Name,
				&corev1.PodLogOptions{Container: names.EngineContainer}).DoRaw(ctx)
			return string(text), err
		},
		Say:  func(line string) { command.PrintErrln(line) },
		Poll: 500 * time.Millisecond,
	}
}

func (s *session) adopt(command *cobra.Command, target adoption.Target, flags adoptFlags) error {
	ctx, world := command.Context(), s.adoptionWorld(command)
	a, err := adoption.Resume(ctx, world, target)
	if err != nil {
		return err
	}
	if flags.undo {
		return undoAdoption(command, a, target, flags)
	}
	if a != nil {
		if err := a.Reconsider(ctx); err != nil {
			return err
		}
	}
	if err := s.checkOperator(ctx, a == nil || a.StillServes()); err != nil {
		return err
	}
	switch {
	case a == nil:
		if a, err = planAdoption(command, world, target, flags); err != nil || flags.dryRun {
			return err
		}
	case flags.dryRun:
		command.PrintErrf("The adoption of %s has begun, and these steps are done: %s\n", target, strings.Join(a.Done, ", "))
		return nil
	default:
		command.PrintErrf("Going on with the adoption of %s as it was planned; to plan it anew, run --undo first\n", target)
		if a.StillServes() {
			err = confirm(command, "Stop the cluster, and start it as the SearchCluster "+a.Name()+"?")
		}
	}
	if err != nil {
		return err
	}
	ctx, cancel := withTimeout(ctx, flags.timeout)
	defer cancel()
	a.AcceptDifferences = flags.acceptDifferences
	proof, err := a.Run(ctx)
	if a.Started() {
		command.PrintErrln(strings.Join(a.Retirement(), "\n"))
	}
	if err != nil {
		return fmt.Errorf("%w\nRun the same command to go on, or add --undo to go back", err)
	}
	return reportAdoption(command, a, proof)
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took longer than --timeout, %s", timeout))
}

// checkOperator keeps a cluster from being stopped for an operator that would not start it.
func (s *session) checkOperator(ctx context.Context, stillRuns bool) error {
	report, err := doctor.Examine(ctx, s.api, s.namespace)
	if err != nil {
		return err
	}
	for _, result := range report.Checks {
		if result.State == doctor.Failed && stillRuns {
			return fmt.Errorf("the operator could not start the new nodes: %s. See: kubectl shardwarden doctor", result.Message)
		}
	}
	return podtemplate.UseMirror(report.RegistryMirror)
}

func planAdoption(
	command *cobra.Command, world adoption.World, target adoption.Target, flags adoptFlags,
) (*adoption.Adoption, error) {
	options := adoption.Options{LoginSecret: flags.loginSecret, Name: flags.name}
	if len(flags.files) > 0 {
		var err error
		if options.Manifest, err = readAdmitted(command, flags.files); err != nil {
			return nil, err
		}
	}
	a, findings, err := adoption.Look(command.Context(), world, target, options)
	if err == nil && flags.repository != "" && !slices.Contains(findings.Repositories, flags.repository) {
		err = fmt.Errorf("--snapshot-in: the repositories that the cluster can write to are: %s",
			cmp.Or(strings.Join(findings.Repositories, ", "), "none"))
	}
	if err != nil {
		return nil, cmp.Or(reportFindings(command, findings, nil, flags.dryRun), err)
	}
	if flags.repository != "" {
		a.TakeSnapshotIn(flags.repository)
	}
	a.RemoveDemoUsers = flags.removeDemoUsers && len(findings.DemoUsers) > 0
	if err := reportFindings(command, findings, a.Steps(), flags.dryRun); err != nil || flags.dryRun {
		return a, err
	}
	if yes, _ := command.Flags().GetBool(yesFlag); !yes {
		offerChoices(command, a, findings)
	}
	return a, confirm(command, "Stop the cluster, and start it as the SearchCluster "+a.Name()+"?")
}

// readAdmitted reads the one SearchCluster in the files, and reports it if admission would refuse it.
func readAdmitted(command *cobra.Command, files []string) (*v1.SearchCluster, error) {
	edited, err := readOneCluster(command, files)
	if err != nil {
		return nil, err
	}
	checked, err := offline.Check(command.Context(), nil, edited)
	if err != nil || len(checked.Errors) > 0 {
		return nil, cmp.Or(err, reportVerdicts(command, []verdict{verdictOf(edited, checked)}))
	}
	return offline.Decode(edited)
}

// offerChoices asks what the flags have left open.
func offerChoices(command *cobra.Command, a *adoption.Adoption, findings adoption.Findings) {
	for _, repository := range findings.Repositories {
		if a.Snapshot.Repository == "" && ask(command,
			fmt.Sprintf("Take a snapshot in the repository %q first?", repository)) {
			a.TakeSnapshotIn(repository)
		}
	}
	if len(findings.DemoUsers) > 0 && !a.RemoveDemoUsers {
		a.RemoveDemoUsers = ask(command, "Remove the demo accounts at the end? A UI may log in as kibanaserver.")
	}
}

// reportFindings prints the manifest with a refusal too, so that it can be edited.
func reportFindings(command *cobra.Command, findings adoption.Findings, steps []string, final bool) error {
	if findings.Manifest == nil {
		return nil
	}
	if len(findings.Repositories) == 0 {
		findings.Warnings = append(findings.Warnings,
			"the cluster has no repository that it can write to, so no snapshot is offered")
	}
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"Not carried over:", findings.Dropped}, {"Warnings:", findings.Warnings},
		{"What changes for clients:", findings.Changes}, {"Steps:", steps},
	} {
		if len(section.lines) > 0 {
			command.PrintErrln(section.title + "\n* " + strings.Join(section.lines, "\n* "))
		}
	}
	switch {
	case !wantsData(command):
		return printManifests(command, []convert.Result{{Manifest: findings.Manifest}})
	case final:
		return printData(command, struct {
			adoption.Findings
			Steps []string `json:"steps"`
		}{findings, steps})
	}
	return nil
}

func reportAdoption(command *cobra.Command, a *adoption.Adoption, proof adoption.Proof) error {
	command.PrintErrf("The SearchCluster %s has the same UUID, %s, and the same %d documents in %d indices\n",
		a.Name(), proof.ClusterUUID, proof.Documents, proof.Indices)
	if len(proof.Written) > 0 {
		command.PrintErrf("%d more indices have every operation that they had, and have been written to since\n",
			len(proof.Written))
	}
	for _, difference := range proof.Differences {
		command.PrintErrln("Accepted:", difference)
	}
	if wantsData(command) {
		return printData(command, proof)
	}
	return nil
}

func undoAdoption(command *cobra.Command, a *adoption.Adoption, target adoption.Target, flags adoptFlags) error {
	if a == nil {
		return fmt.Errorf("no adoption of %s has begun in this namespace, or its Secret has been deleted", target)
	}
	if err := a.CheckUndo(command.Context()); err != nil {
		return err
	}
	if flags.dryRun {
		command.PrintErrln("The old cluster can be brought back")
		return nil
	}
	if a.Stopping {
		if err := confirm(command, "Stop the SearchCluster "+a.Name()+", delete it, and start the old nodes?"); err != nil {
			return err
		}
	}
	ctx, cancel := withTimeout(command.Context(), flags.timeout)
	defer cancel()
	if err := a.Undo(ctx); err != nil {
		return fmt.Errorf("%w\nRun the same command to go on", err)
	}
	const kept = "Its PVCs stay without an owner, and their volumes keep the reclaim policy Retain"
	if lost := a.LostNodes(ctx); len(lost) > 0 {
		command.PrintErrln("The old cluster is back, but lacks nodes:\n* " + strings.Join(lost, "\n* ") + "\n" + kept)
	} else {
		command.PrintErrln("The old cluster runs as it did. " + kept)
	}
	return nil
}
