package main

import (
	"context"
	_ "embed"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

//go:embed files/elasticsearch-docker-entrypoint.sh
var elasticsearchEntryPoint []byte

// elasticsearchImage lays out the Elasticsearch of a conda environment as the vendor's image does.
func elasticsearchImage(ctx context.Context, conda string) (*image, error) {
	const home, entryPoint = "/usr/share/elasticsearch", "/usr/local/bin/docker-entrypoint.sh"

	source := filepath.Join(conda, "libexec/elasticsearch")
	isMajor := func(major string) bool {
		found, _ := filepath.Glob(filepath.Join(source, "lib", "elasticsearch-"+major+".*.jar"))
		return len(found) > 0
	}
	files, err := newJVMUserland(ctx, conda, home+"/jdk")
	if err != nil {
		return nil, err
	}
	if err := files.copyAll(home, source); err != nil {
		return nil, err
	}
	// With this the engine takes settings from its environment.
	err = files.replaceIn(home+"/bin/elasticsearch-env", "ES_DISTRIBUTION_TYPE=zip", "ES_DISTRIBUTION_TYPE=docker")
	if err != nil {
		return nil, err
	}
	for _, directory := range []string{"config", "data", "logs", "plugins"} {
		files.addDirectory(home+"/"+directory, 0o775)
	}
	files.addFile(home+"/config/elasticsearch.yml", 0o664, []byte(stockSettings))
	files.addFile(entryPoint, 0o755, elasticsearchEntryPoint)

	config := v1.Config{
		WorkingDir: home,
		Env:        []string{systemPath + ":" + home + "/bin", "ELASTIC_CONTAINER=true", "LD_PRELOAD=" + fileLimitShim},
		Entrypoint: []string{entryPoint},
		Cmd:        []string{"eswrapper"},
	}
	if isMajor("6") { // it has neither a JDK of its own nor a directory of options
		config.Env = append(config.Env, "JAVA_HOME="+home+"/jdk")
		if err := files.replaceIn(home+"/config/jvm.options", "-XX:+AlwaysPreTouch\n", quickStartOptions); err != nil {
			return nil, err
		}
	} else {
		files.addFile(home+"/config/jvm.options.d/sandbox.options", 0o664, []byte(quickStartOptions))
	}
	if !isMajor("6") && !isMajor("7") {
		config.User = "1000:0"
	}
	files.addAccount("elasticsearch", "1000", home)
	files.chownAll(home, 1000, 0)
	return &image{architecture: runtime.GOARCH, files: files, config: config}, nil
}
