package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwarden/shardwarden/internal/manifest"
	"github.com/shardwarden/shardwarden/internal/offline"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

func checkCommand() *cobra.Command {
	var files, earlierFiles []string
	command := &cobra.Command{
		Use:   "check -f NEW [--from OLD]",
		Short: "Judge SearchClusters as admission would, without a cluster",
		Long: "Check applies the CRD's schema and the admission rules to each SearchCluster in NEW.\n" +
			"It exits with 0 if all are admitted, 1 if any is refused, and 2 if it cannot read its input.",
		Example: "  kubectl shardwarden check -f logs.yaml\n" +
			"  git show HEAD:logs.yaml | kubectl shardwarden check -f logs.yaml --from -",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return check(command, files, earlierFiles) },
	}
	command.Flags().StringArrayVarP(&files, "filename", "f", nil, "a YAML or JSON file, a directory of them, or - for standard input; may be repeated")
	command.Flags().StringArrayVar(&earlierFiles, "from", nil, "the same for the clusters as they are now, to judge the edit; may be repeated")
	return command
}

func check(command *cobra.Command, files, earlierFiles []string) error {
	if len(files) == 0 {
		return errors.New("no input; name a file with -f, or read standard input with -f -")
	}
	if slices.Contains(files, stdinName) && slices.Contains(earlierFiles, stdinName) {
		return errors.New("-f and --from cannot both read standard input; put one of them in a file")
	}
	proposed, err := readClusters(command.InOrStdin(), files)
	if err != nil {
		return err
	}
	if len(proposed) == 0 {
		return fmt.Errorf("no SearchCluster in %s; it needs `apiVersion: shardwarden.dev/v1` and `kind: SearchCluster`", strings.Join(files, ", "))
	}
	earlier, err := readClusters(command.InOrStdin(), earlierFiles)
	if err != nil {
		return err
	}

	var outcome error
	for _, cluster := range proposed {
		stored, err := earlierSelf(cluster, earlier)
		if err != nil {
			return err
		}
		verdict, err := offline.Check(command.Context(), stored, cluster)
		if err != nil {
			return fmt.Errorf("%s: %w", title(cluster), err)
		}
		if stored == nil && len(earlierFiles) > 0 {
			command.PrintErrf("Warning: --from has no %s, so it is judged as a new cluster\n", title(cluster))
		}
		report(command, cluster, verdict)
		if len(verdict.Errors) > 0 {
			outcome = errRefused
		}
	}
	return outcome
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
		return nil, fmt.Errorf("--from has %d objects that could be %s; keep one, or give each a metadata.namespace", len(exact), title(cluster))
	}
	if len(exact) == 0 {
		return nil, nil
	}
	return exact[0], nil
}

func title(cluster *manifest.Object) string {
	return fmt.Sprintf("SearchCluster %.320q", strings.TrimPrefix(cluster.GetNamespace()+"/"+cluster.GetName(), "/"))
}

// report uses the streams as kubectl does: warnings and refusals go to standard error.
func report(command *cobra.Command, cluster *manifest.Object, verdict validate.Verdict) {
	for _, finding := range verdict.Warnings {
		command.PrintErrln("Warning:", finding)
	}
	if len(verdict.Errors) == 0 {
		command.Println(title(cluster), "is admitted")
		return
	}
	command.PrintErrln(title(cluster), "is refused:")
	for _, finding := range verdict.Errors {
		command.PrintErrln("*", finding)
	}
}
