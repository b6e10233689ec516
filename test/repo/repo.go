// Package repo lets tests find the checkout's files and tools.
package repo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Path is the absolute path of a file in the checkout.
func Path(elements ...string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(thisFile), "..", ".."}, elements...)...)
}

// ControlPlane is the directory with kube-apiserver, etcd and kubectl. It installs them if need be.
func ControlPlane(ctx context.Context) (string, error) {
	if directory := os.Getenv("KUBEBUILDER_ASSETS"); directory != "" {
		return directory, nil
	}
	install := exec.CommandContext(ctx, Path("hack", "tools"), "control-plane")
	install.Stderr = os.Stderr
	directory, err := install.Output()
	if err != nil {
		return "", fmt.Errorf("installing the control plane: %w", err)
	}
	return strings.TrimSpace(string(directory)), nil
}
