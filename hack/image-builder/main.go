// Command image-builder writes container images as `docker save` archives, from
// files on this machine and without a Docker daemon or a registry. It also serves them.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
)

const usage = `usage: image-builder binary        NAME:TAG OUT.tar STATIC_BINARY
       image-builder busybox       NAME:TAG OUT.tar BUSYBOX_BINARY
       image-builder daemon        NAME:TAG OUT.tar BINARY BASE_LAYER.tar
       image-builder elasticsearch NAME:TAG OUT.tar CONDA_PREFIX
       image-builder opensearch    NAME:TAG OUT.tar CONDA_PREFIX [SECURITY_PLUGIN_DIRECTORY [ITS_EXTRA_JAR...]]
       image-builder serve         ADDRESS DIRECTORY`

// A recipe describes an image that is made from the file or directory at source.
type recipe func(ctx context.Context, source string) (*image, error)

var recipes = map[string]recipe{
	"binary":        binaryImage,
	"busybox":       busyboxImage,
	"elasticsearch": elasticsearchImage,
	"opensearch":    openSearchImage,
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "image-builder:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	var describe recipe
	switch {
	case len(args) == 4 && recipes[args[0]] != nil:
		describe = recipes[args[0]]
	case len(args) == 3 && args[0] == "serve":
		return http.ListenAndServe(args[1], newRegistry(args[2]))
	case len(args) == 5 && args[0] == "daemon":
		describe = daemonImage(args[4])
	case len(args) >= 5 && args[0] == "opensearch":
		describe = securedOpenSearchImage(args[4], args[5:])
	default:
		return errors.New(usage)
	}
	tag, archive, source := args[1], args[2], args[3]
	described, err := describe(ctx, source)
	if err != nil {
		return err
	}
	return described.save(tag, archive)
}
