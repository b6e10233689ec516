package main

import (
	"context"
	_ "embed"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

//go:embed files/elasticsearch-docker-entrypoint.sh
var elasticsearchEntryPoint []byte

// elasticsearchImage lays out the Elasticsearch of a conda environment as the vendor's image does.
func elasticsearchImage(ctx context.Context, conda string) (*image, error) {
	const home, entryPoint = "/usr/share/elasticsearch", "/usr/local/bin/docker-entrypoint.sh"

	source := filepath.Join(conda, "libexec/elasticsearch")
	version, err := engineVersion(conda, "elasticsearch")
	if err != nil {
		return nil, err
	}
	major, _, _ := strings.Cut(version, ".")
	files, err := newJVMUserland(ctx, conda, home+"/jdk")
	if err != nil {
		return nil, err
	}
	if err := files.copyAll(home, source); err != nil {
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
	logs := ecsLogs
	switch major {
	case "6": // it has neither a JDK of its own nor a directory of options
		logs, config.Env = earlyTextLogs, append(config.Env, "JAVA_HOME="+home+"/jdk")
		err = files.replaceIn(home+"/config/jvm.options", "-XX:+AlwaysPreTouch\n", quickStartOptions)
	case "7":
		logs = jsonLogs
	default:
		config.User = "1000:0"
	}
	if major != "6" {
		files.addFile(home+"/config/jvm.options.d/quick-start.options", 0o664, []byte(quickStartOptions))
		// With this the engine takes settings from its environment.
		err = files.replaceIn(home+"/bin/elasticsearch-env", "ES_DISTRIBUTION_TYPE=zip", "ES_DISTRIBUTION_TYPE=docker")
	}
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(version, "6.8.") {
		logs = textLogs
	}
	files.addFile(home+"/config/log4j2.properties", 0o664, log4jProperties(logs))
	files.addDirectory(home, 0o775) // any user in group 0 can start the image
	files.addAccount("elasticsearch", "1000", home)
	files.chownAll(home, 1000, 0)
	return &image{architecture: runtime.GOARCH, files: files, config: config}, nil
}
