package plugin

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

const stdinName = "-"

var errNoInput = errors.New("no input; name a file with -f, or read standard input with -f -")

func addFilesFlag(command *cobra.Command, files *[]string) {
	command.Flags().StringArrayVarP(files, "filename", "f", nil,
		"a YAML or JSON file, a directory of them, or - for standard input; may be repeated")
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json")
	command.ValidArgsFunction = cobra.NoFileCompletions
}

// readProposed reads the SearchClusters and SearchConfigs of -f, and insists on at least one.
func readProposed(command *cobra.Command, files []string) ([]*manifest.Object, error) {
	if len(files) == 0 {
		return nil, errNoInput
	}
	clusters, err := readOurs(command.InOrStdin(), files)
	if err == nil && len(clusters) == 0 {
		err = fmt.Errorf("no SearchCluster in %s; it needs `apiVersion: shardwarden.dev/v1` and `kind: SearchCluster`",
			strings.Join(files, ", "))
	}
	for _, object := range clusters {
		for _, slip := range object.Slips {
			command.PrintErrf("Warning: %s: %s\n", title(object),
				finding{Field: validate.ShownPath(slip.Path), Message: slip.Message})
		}
	}
	return clusters, err
}

// readOurs passes over other kinds.
func readOurs(stdin io.Reader, names []string) ([]*manifest.Object, error) {
	objects, err := readObjects(stdin, names)
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		return !offline.IsCluster(object) && !offline.IsConfig(object)
	}), err
}

// readObjects reads files and directories.
func readObjects(stdin io.Reader, names []string) ([]*manifest.Object, error) {
	var all []*manifest.Object
	for _, name := range names {
		for _, file := range filesIn(name) {
			objects, err := readFile(stdin, file)
			if err != nil {
				return nil, err
			}
			for i := range objects {
				all = append(all, &objects[i])
			}
		}
	}
	return all, nil
}

// filesIn lists the manifests in a directory. Any other name stands for itself.
func filesIn(name string) []string {
	if info, err := os.Stat(name); name == stdinName || err != nil || !info.IsDir() {
		return []string{name}
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return []string{name} // reading it gives the error
	}
	var files []string
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
			files = append(files, filepath.Join(name, entry.Name()))
		}
	}
	return files
}

func readFile(stdin io.Reader, name string) ([]manifest.Object, error) {
	input := stdin
	if name == stdinName {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		input = file
	}
	objects, err := manifest.Read(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// The first object's kind is gone, so it would be skipped without a word.
	for i := range objects {
		if slices.Contains(objects[i].Repeated, "kind") {
			return nil, fmt.Errorf("%s: kind is given twice in the document of %s, and kubectl would silently keep only "+
				"the last object; put a line with --- between the objects", name, kindAndName(&objects[i]))
		}
	}
	return objects, nil
}
