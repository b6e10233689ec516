package main

import (
	"context"
	_ "embed"
	"errors"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const elasticsearchHome = "/usr/share/elasticsearch"

//go:embed files/elasticsearch-docker-entrypoint.sh
var elasticsearchEntryPoint []byte

// elasticsearchImage lays out the Elasticsearch of a conda environment as the vendor's image does.
func elasticsearchImage(ctx context.Context, conda string) (*image, error) {
	const home, entryPoint = elasticsearchHome, "/usr/local/bin/docker-entrypoint.sh"

	source := filepath.Join(conda, "libexec/elasticsearch")
	version, err := engineVersion(conda, "elasticsearch")
	if err != nil {
		return nil, err
	}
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
		Env:        []string{systemPath + ":" + home + "/bin", "ELASTIC_CONTAINER=true", "LD_PRELOAD=" + limitsShim},
		Entrypoint: []string{entryPoint},
		Cmd:        []string{"eswrapper"},
	}
	logs := ecsLogs
	switch {
	case strings.HasPrefix(version, "6.8."):
		logs, err = textLogs, files.adaptElasticsearch6(&config)
	case strings.HasPrefix(version, "6."):
		logs, err = earlyTextLogs, errors.Join(files.adaptElasticsearch6(&config), files.pretendHighMapCount(ctx))
	case strings.HasPrefix(version, "7."):
		logs, err = jsonLogs, files.adaptLaterElasticsearch()
	default:
		config.User, err = "1000:0", files.adaptLaterElasticsearch()
	}
	if err != nil {
		return nil, err
	}
	files.addFile(home+"/config/log4j2.properties", 0o664, log4jProperties(logs))
	files.addDirectory(home, 0o775) // any user in group 0 can start the image
	files.addAccount("elasticsearch", "1000", home)
	files.chownAll(home, 1000, 0)
	return &image{architecture: runtime.GOARCH, files: files, config: config}, nil
}

// Elasticsearch 6 has neither a JDK of its own nor a directory of options.
func (t fileTree) adaptElasticsearch6(config *v1.Config) error {
	config.Env = append(config.Env, "JAVA_HOME="+elasticsearchHome+"/jdk")
	return t.replaceIn(elasticsearchHome+"/config/jvm.options", "-XX:+AlwaysPreTouch\n", quickStartOptions)
}

func (t fileTree) adaptLaterElasticsearch() error {
	t.addFile(elasticsearchHome+"/config/jvm.options.d/quick-start.options", 0o664, []byte(quickStartOptions))
	// With this the engine takes settings from its environment.
	return t.replaceIn(elasticsearchHome+"/bin/elasticsearch-env",
		"ES_DISTRIBUTION_TYPE=zip", "ES_DISTRIBUTION_TYPE=docker")
}
