package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// binaryImage holds one static binary and nothing else.
func binaryImage(_ context.Context, binary string) (*image, error) {
	inspected, err := inspect(binary)
	if err != nil {
		return nil, err
	}
	if !inspected.static {
		return nil, fmt.Errorf("%s needs shared libraries; build it with CGO_ENABLED=0", binary)
	}
	entryPoint := "/" + filepath.Base(binary)
	files := fileTree{}
	files.copyFile(entryPoint, 0o755, binary)
	return &image{
		architecture: inspected.architecture,
		config:       v1.Config{User: "65532:65532", Entrypoint: []string{entryPoint}},
		files:        files,
	}, nil
}

// daemonImage is laid out as kubeadm expects of Kubernetes' own: the program is on the PATH, and runs as root.
func daemonImage(baseLayer string) recipe {
	return func(_ context.Context, binary string) (*image, error) {
		entryPoint, files := "/usr/local/bin/"+filepath.Base(binary), fileTree{}
		files.copyFile(entryPoint, 0o755, binary)
		return &image{
			architecture: runtime.GOARCH, baseLayer: baseLayer, files: files,
			config: v1.Config{Env: []string{systemPath + ":/usr/sbin"}, Entrypoint: []string{entryPoint}},
		}, nil
	}
}
