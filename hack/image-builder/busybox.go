package main

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// busyboxImage also serves as the nodes' pause image, so by default it idles
// until SIGTERM.
func busyboxImage(ctx context.Context, busybox string) (*image, error) {
	applets, err := exec.CommandContext(ctx, busybox, "--list").Output()
	if err != nil {
		return nil, fmt.Errorf("list the applets of %s: %w", busybox, err)
	}
	files := newUserland()
	for applet := range strings.FieldsSeq(string(applets)) {
		files.addSymlink("/usr/bin/"+applet, "busybox")
	}
	// Last, because busybox may list itself as an applet.
	if err := files.addCommand(ctx, "busybox", busybox); err != nil {
		return nil, err
	}
	return &image{
		architecture: runtime.GOARCH,
		config:       v1.Config{Env: []string{systemPath}, Cmd: []string{"sh", "-c", "trap exit TERM; sleep inf & wait"}},
		files:        files,
	}, nil
}
