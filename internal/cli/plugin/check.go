package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

func checkCommand() *cobra.Command {
	var files, earlierFiles []string
	command := &cobra.Command{
		Use:   "check -f NEW [--from OLD]",
		Short: "Validate SearchClusters and SearchConfigs as admission would, without a cluster",
		Long: "Check applies the CRD's schema and the admission rules to each SearchCluster and SearchConfig in NEW.\n" +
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
	earlier, err := readOurs(command.InOrStdin(), earlierFiles)
	if err != nil {
		return err
	}

	var verdicts []verdict
	for _, cluster := range proposed {
		stored, err := earlierSelf(cluster, earlier)
		if err != nil {
			return err
		}
		checked, err := checkOffline(command.Context(), stored, cluster, proposed)
		if err != nil {
			return fmt.Errorf("%s: %w", title(cluster), err)
		}
		if stored == nil && len(earlierFiles) > 0 {
			command.PrintErrf("Warning: --from has no %s, so it is validated as a new %s\n", title(cluster),
				cmp.Or(otherKind(cluster), "cluster"))
		}
		verdicts = append(verdicts, verdictOf(cluster, checked))
	}
	return reportVerdicts(command, verdicts)
}

// checkOffline validates an object of either kind. stored may be nil.
func checkOffline(
	ctx context.Context, stored, proposed *manifest.Object, beside []*manifest.Object,
) (validate.Verdict, error) {
	if offline.IsConfig(proposed) {
		return offline.CheckConfig(ctx, stored, proposed, beside)
	}
	return offline.Check(ctx, stored, proposed)
}

// otherKind is empty for a SearchCluster.
func otherKind(object *manifest.Object) string {
	if offline.IsConfig(object) {
		return v1.ConfigKind
	}
	return ""
}

// earlierSelf lets a missing namespace match any, because manifests leave it out and `kubectl get` does not.
func earlierSelf(cluster *manifest.Object, earlier []*manifest.Object) (*manifest.Object, error) {
	var exact, loose []*manifest.Object
	for _, other := range earlier {
		switch {
		case other.GetName() != cluster.GetName() || otherKind(other) != otherKind(cluster):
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
	return verdict{Kind: otherKind(cluster), Namespace: cluster.GetNamespace(), Name: cluster.GetName()}.title()
}

func verdictOf(cluster *manifest.Object, checked validate.Verdict) verdict {
	return verdict{
		Kind: otherKind(cluster), Namespace: cluster.GetNamespace(), Name: cluster.GetName(),
		Admitted: len(checked.Errors) == 0, Errors: findingsOf(checked.Errors), Warnings: findingsOf(checked.Warnings),
	}
}

func findingsOf(found []validate.Finding) []finding {
	findings := make([]finding, len(found))
	for i := range found {
		findings[i] = finding(found[i])
	}
	return findings
}
