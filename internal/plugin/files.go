package plugin

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/manifest"
	"github.com/shardwarden/shardwarden/internal/offline"
)

const stdinName = "-"

// readClusters reads the SearchClusters of files and directories, and passes over other kinds.
func readClusters(stdin io.Reader, names []string) ([]*manifest.Object, error) {
	var clusters []*manifest.Object
	for _, name := range names {
		for _, file := range filesIn(name) {
			objects, err := readFile(stdin, file)
			if err != nil {
				return nil, err
			}
			for i := range objects {
				if offline.IsCluster(&objects[i]) {
					clusters = append(clusters, &objects[i])
				}
			}
		}
	}
	return clusters, nil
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
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name()))) {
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
	return objects, nil
}
