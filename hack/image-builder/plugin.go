package main

import (
	"context"
	_ "embed"
	"fmt"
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
	const file = "HousekeepingPlugin.java"
	jdk, engine := conda+"/lib/jvm/bin/", conda+"/libexec/opensearch/lib/*"
	jar, err := compile(ctx, file, source,
		[]string{jdk + "javac", "-proc:none", "--release", "11", "-cp", engine, "-d", "classes", file},
		[]string{jdk + "jar", "--create", "--file", "output", "-C", "classes", "."})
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
