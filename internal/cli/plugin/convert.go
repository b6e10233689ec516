package plugin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shardwarden/shardwarden/internal/cli/convert"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
)

func convertCommand() *cobra.Command {
	var files []string
	command := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Turn an ECK Elasticsearch, an OpenSearchCluster or StatefulSets into a SearchCluster",
		Long: "Convert prints the new manifest, and lists on standard error every field that it did not carry over. " +
			"It moves no data.\n" +
			"It exits with 0 if `check` admits the result, 1 if that needs an edit first, " +
			"and 2 if it cannot read its input.",
		Example: "  kubectl shardwarden convert -f eck.yaml >logs.yaml\n" +
			"  kubectl get opensearchcluster logs -o yaml | kubectl shardwarden convert -f -\n" +
			"  helm template logs ./chart | kubectl shardwarden convert -f -",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return convertFiles(command, files) },
	}
	addFilesFlag(command, &files)
	return command
}

func convertFiles(command *cobra.Command, files []string) error {
	if len(files) == 0 {
		return errNoInput
	}
	objects, err := readObjects(command.InOrStdin(), files)
	if err != nil {
		return err
	}
	sources := convert.Sources(objects)
	if len(sources) == 0 {
		return fmt.Errorf("nothing to convert in %s; it needs an Elasticsearch of elasticsearch.k8s.elastic.co, "+
			"an OpenSearchCluster of opensearch.opster.io or opensearch.org, or a StatefulSet that runs one of the engines",
			strings.Join(files, ", "))
	}
	for _, object := range objects {
		if !slices.ContainsFunc(sources, func(source convert.Source) bool { return source.Has(object) }) {
			command.PrintErrln(kindAndName(object), "is skipped")
		}
	}
	var results []convert.Result
	var outcome error
	for _, source := range sources {
		name := kindAndName(source.Objects[0])
		if others := len(source.Objects) - 1; others > 0 {
			name += fmt.Sprintf(" and %d more", others)
		}
		result, err := convert.Convert(source, convert.Known{})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		converted := &manifest.Object{Unstructured: unstructured.Unstructured{Object: result.Manifest}}
		checked, err := offline.Check(command.Context(), nil, converted)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		reportConversion(command, name, result, verdictOf(converted, checked))
		if results = append(results, result); len(checked.Errors) > 0 {
			outcome = errRefused
		}
	}
	return cmp.Or(printManifests(command, results), outcome)
}

func kindAndName(object *manifest.Object) string {
	key := strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/")
	return fmt.Sprintf("%.64s %.320q", cmp.Or(object.GetKind(), "Object"), key)
}

func reportConversion(command *cobra.Command, name string, result convert.Result, checked verdict) {
	if len(result.Dropped) == 0 {
		command.PrintErrln(name + ": every field was carried over")
	} else {
		command.PrintErrln(name + ": these fields were not carried over:")
	}
	for _, dropped := range result.Dropped {
		command.PrintErrln("*", dropped)
	}
	for _, note := range result.Notes {
		command.PrintErrln("Note:", note)
	}
	checked.reportFindings(command)
}

// printManifests comes last, so that an error leaves no half of a file behind.
func printManifests(command *cobra.Command, results []convert.Result) error {
	if formatOf(command) == asJSON {
		var items []any
		for _, result := range results {
			items = append(items, result.Manifest)
		}
		if len(items) == 1 {
			return printData(command, items[0])
		}
		return printData(command, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	}
	var documents []string
	for _, result := range results {
		text, err := result.YAML()
		if err != nil {
			return err
		}
		documents = append(documents, string(text))
	}
	_, err := fmt.Fprint(command.OutOrStdout(), strings.Join(documents, "---\n"))
	return err
}
