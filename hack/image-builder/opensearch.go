package main

import (
	"context"
	_ "embed"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const openSearchHome = "/usr/share/opensearch"

//go:embed files/opensearch-docker-entrypoint.sh
var openSearchEntryPoint []byte

// openSearchImage lays out the OpenSearch of a conda environment as the vendor's image does.
func openSearchImage(ctx context.Context, conda string) (*image, error) {
	const home = openSearchHome
	version, err := engineVersion(conda, "opensearch")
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
	for _, directory := range []string{"data", "logs", "plugins"} {
		files.addDirectory(home+"/"+directory, 0o755)
	}
	files.addFile(home+"/config/opensearch.yml", 0o644, []byte(stockSettings))
	files.addFile(home+"/config/jvm.options.d/quick-start.options", 0o644, []byte(quickStartOptions))
	files.addFile(home+"/opensearch-docker-entrypoint.sh", 0o755, openSearchEntryPoint)
	files.addFile(home+"/config/log4j2.properties", 0o644, log4jProperties(textLogs))
	if err := files.addHousekeepingPlugin(ctx, conda, version); err != nil {
		return nil, err
	}
	files.addDirectory(home, 0o700) // so no other user can start the image
	files.addAccount("opensearch", "1000", home)
	files.chownAll(home, 1000, 1000)
	return &image{
		architecture: runtime.GOARCH,
		files:        files,
		config: v1.Config{
			User:       "1000",
			WorkingDir: home,
			Env: []string{
				systemPath + ":" + home + "/jdk/bin:" + home + "/bin",
				"JAVA_HOME=" + home + "/jdk",
				"LD_PRELOAD=" + limitsShim,
			},
			Entrypoint: []string{"./opensearch-docker-entrypoint.sh"},
			Cmd:        []string{"opensearch"},
		},
	}, nil
}

// securedOpenSearchImage adds the unzipped security plugin, placed as the engine's installer places it.
func securedOpenSearchImage(plugin string, jars []string) recipe {
	return func(ctx context.Context, conda string) (*image, error) {
		described, err := openSearchImage(ctx, conda)
		if err != nil {
			return nil, err
		}
		return described, described.files.addSecurityPlugin(plugin, jars)
	}
}

func (t fileTree) addSecurityPlugin(source string, jars []string) error {
	const installed = openSearchHome + "/plugins/opensearch-security"
	if err := t.copyAll(installed, source, "config"); err != nil {
		return err
	}
	if err := t.copyAll(openSearchHome+"/config/opensearch-security", filepath.Join(source, "config")); err != nil {
		return err
	}
	for target, script := range t {
		if within(installed, target) && strings.HasSuffix(target, ".sh") {
			t.copyFile(target, 0o755, script.source)
		}
	}
	// The plugin of 3.4 extends a module that a minimal build lacks. It runs without, given the module's libraries.
	for _, jar := range jars {
		t.copyFile(installed+"/"+filepath.Base(jar), 0o644, jar)
	}
	const descriptor, module = installed + "/plugin-descriptor.properties", ",rule-framework"
	described, err := t[descriptor].read()
	if err == nil && strings.Contains(string(described), module) {
		err = t.replaceIn(descriptor, module, module+";optional=true")
	}
	t.chownAll(openSearchHome, 1000, 1000)
	return err
}
