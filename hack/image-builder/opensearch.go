package main

import (
	"context"
	_ "embed"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

//go:embed files/opensearch-docker-entrypoint.sh
var openSearchEntryPoint []byte

// openSearchImage lays out the OpenSearch of a conda environment as the vendor's image does.
func openSearchImage(ctx context.Context, conda string) (*image, error) {
	const home = "/usr/share/opensearch"

	// The loader reports real paths, and they are compared with this one.
	conda, err := filepath.EvalSymlinks(conda)
	if err != nil {
		return nil, err
	}
	files, err := newJVMUserland(ctx, conda, home+"/jdk")
	if err != nil {
		return nil, err
	}
	if err := files.copyAll(home, filepath.Join(conda, "libexec/opensearch")); err != nil {
		return nil, err
	}
	for _, directory := range []string{"data", "logs", "plugins", "extensions"} {
		files.addDirectory(home+"/"+directory, 0o755)
	}
	files.addFile(home+"/config/opensearch.yml", 0o644, []byte("cluster.name: docker-cluster\nnetwork.host: 0.0.0.0\n"))
	// A small node starts much sooner with these.
	files.addFile(home+"/config/jvm.options.d/sandbox.options", 0o644, []byte("-XX:TieredStopAtLevel=1\n-XX:-AlwaysPreTouch\n"))
	files.addFile(home+"/opensearch-docker-entrypoint.sh", 0o755, openSearchEntryPoint)
	files.addAccount("opensearch", "1000", home)
	files.chownAll(home, 1000)
	return &image{
		architecture: runtime.GOARCH,
		files:        files,
		config: v1.Config{
			User:       "1000",
			WorkingDir: home,
			Env: []string{
				systemPath + ":" + home + "/jdk/bin:" + home + "/bin",
				"JAVA_HOME=" + home + "/jdk",
				"LD_PRELOAD=" + fileLimitShim,
			},
			Entrypoint: []string{"./opensearch-docker-entrypoint.sh"},
			Cmd:        []string{"opensearch"},
		},
	}, nil
}
