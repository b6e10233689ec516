package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed files/plugin/HousekeepingPlugin.java
var housekeepingSource string

const housekeepingDescriptor = `name=housekeeping
description=Does unasked what the vendor's plugins do
classname=dev.shardwarden.test.HousekeepingPlugin
version=%[1]s.0
opensearch.version=%[1]s
java.version=11
`

// addHousekeepingPlugin stands in for the vendor's plugins, which cannot be had without its image.
func (t fileTree) addHousekeepingPlugin(ctx context.Context, conda, version string) error {
	source := housekeepingSource
	if strings.HasPrefix(version, "3.") {
		source = strings.NewReplacer(
			"opensearch.client.Client", "opensearch.transport.client.Client",
			"ElectedMaster()", "ElectedClusterManager()",
		).Replace(source)
	}
	jar, err := compileJar(ctx, conda, "HousekeepingPlugin.java", source)
	if err != nil {
		return err
	}
	const installed = openSearchHome + "/plugins/housekeeping"
	t.addFile(installed+"/housekeeping.jar", 0o644, jar)
	t.addFile(installed+"/plugin-descriptor.properties", 0o644, fmt.Appendf(nil, housekeepingDescriptor, version))
	// The engine's installer moves a plugin's config/ folder here, with these modes.
	t.addDirectory(openSearchHome+"/config/housekeeping", 0o750)
	t.addFile(openSearchHome+"/config/housekeeping/housekeeping.yml", 0o660, []byte("# The plugin needs this file.\n"))
	return nil
}

func compileJar(ctx context.Context, conda, file, source string) (jar []byte, err error) {
	scratch, err := os.MkdirTemp("", "plugin-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := os.WriteFile(filepath.Join(scratch, file), []byte(source), 0o600); err != nil {
		return nil, err
	}
	for _, arguments := range [][]string{
		{"javac", "-proc:none", "--release", "11", "-cp", conda + "/libexec/opensearch/lib/*", "-d", "classes", file},
		{"jar", "--create", "--file", "plugin.jar", "-C", "classes", "."},
	} {
		command := exec.CommandContext(ctx, filepath.Join(conda, "lib/jvm/bin", arguments[0]), arguments[1:]...)
		command.Dir = scratch
		if output, err := command.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w: %s", arguments[0], err, output)
		}
	}
	return os.ReadFile(filepath.Join(scratch, "plugin.jar"))
}
