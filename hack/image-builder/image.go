package main

import (
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// image is a Linux image of one layer, or of two if it has a base.
type image struct {
	baseLayer    string // a tar file
	architecture string
	config       v1.Config
	files        fileTree
}

// save writes the archive whole or not at all. Equal images give equal bytes.
func (i *image) save(tag, archive string) (err error) {
	reference, err := name.NewTag(tag)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(archive), ".image-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	layerPath, partial := filepath.Join(scratch, "layer.tar"), filepath.Join(scratch, "image.tar")
	if err := i.files.writeTar(layerPath); err != nil {
		return err
	}
	whole, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: i.architecture, Config: i.config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return err
	}
	for _, path := range []string{i.baseLayer, layerPath} {
		if whole, err = withLayer(whole, path); err != nil {
			return err
		}
	}
	if err := tarball.WriteToFile(partial, reference, whole); err != nil {
		return err
	}
	return os.Rename(partial, archive)
}

func withLayer(base v1.Image, path string) (v1.Image, error) {
	if path == "" {
		return base, nil
	}
	// The archive never leaves this machine, so compressing it would only cost time.
	layer, err := tarball.LayerFromFile(path, tarball.WithCompressionLevel(gzip.NoCompression))
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}
