package plugin

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

func checkCommand() *cobra.Command {
	var files, earlierFiles []string
	command := &cobra.Command{
		Use:   "check -f NEW [--from OLD]",
		Short: "Validate SearchClusters as admission would, without a cluster",
		Long: "Check applies the CRD's schema and the admission rules to each SearchCluster in NEW.\n" +
			"It exits with 0 if all are admitted, 1 if any is refused, and 2 if it cannot read its input.",
		Example: "  kubectl shardwarden check -f logs.yaml\n" +
			"  git show HEAD:logs.yaml | kubectl shardwarden check -f logs.yaml --from -",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return check(command, files, earlierFiles) },
	}
	addFilesFlag(command, &files)
	command.Flags().StringArrayVar(&earlierFiles, "from", nil,
		"the same for the clusters as they are now, to validate the edit; may be repeated")
	return command
}

func check(command *cobra.Command, files, earlierFiles []string) error {
	if slices.Contains(files, stdinName) && slices.Contains(earlierFiles, stdinName) {
		return errors.New("-f and --from cannot both read standard input; put one of them in a file")
	}
	proposed, err := readProposed(command, files)
	if err != nil {
		return err
	}
	earlier, err := readClusters(command.InOrStdin(), earlierFiles)
	if err != nil {
		return err
	}

	var verdicts []verdict
	for _, cluster := range proposed {
		stored, err := earlierSelf(cluster, earlier)
		if err != nil {
			return err
		}
		checked, err := offline.Check(command.Context(), stored, cluster)
		if err != nil {
			return fmt.Errorf("%s: %w", title(cluster), err)
		}
		if stored == nil && len(earlierFiles) > 0 {
			command.PrintErrf("Warning: --from has no %s, so it is validated as a new cluster\n", title(cluster))
		}
		verdicts = append(verdicts, verdictOf(cluster, checked))
	}
	return reportVerdicts(command, verdicts)
}

// earlierSelf lets a missing namespace match any, because manifests leave it out and `kubectl get` does not.
func earlierSelf(cluster *manifest.Object, earlier []*manifest.Object) (*manifest.Object, error) {
	var exact, loose []*manifest.Object
	for _, other := range earlier {
		switch {
		case other.GetName() != cluster.GetName():
		case other.GetNamespace() == cluster.GetNamespace():
			exact = append(exact, other)
		case other.GetNamespace() == "" || cluster.GetNamespace() == "":
			loose = append(loose, other)
		}
	}
	if len(exact) == 0 {
		exact = loose
	}
	if len(exact) > 1 {
		return nil, fmt.Errorf("--from has %d objects that could be %s; keep one, or give each a metadata.namespace",
			len(exact), title(cluster))
	}
	if len(exact) == 0 {
		return nil, nil
	}
	return exact[0], nil
}

func title(cluster *manifest.Object) string {
	return verdict{Namespace: cluster.GetNamespace(), Name: cluster.GetName()}.title()
}

func verdictOf(cluster *manifest.Object, checked validate.Verdict) verdict {
	return verdict{
		Namespace: cluster.GetNamespace(), Name: cluster.GetName(), Admitted: len(checked.Errors) == 0,
		Errors: findingsOf(checked.Errors), Warnings: findingsOf(checked.Warnings),
	}
}

func findingsOf(found []validate.Finding) []finding {
	findings := make([]finding, len(found))
	for i := range found {
		findings[i] = finding(found[i])
	}
	return findings
}
