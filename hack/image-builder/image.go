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

// image is a Linux image of one layer.
type image struct {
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
	// The archive never leaves this machine, so compressing it would only cost time.
	layer, err := tarball.LayerFromFile(layerPath, tarball.WithCompressionLevel(gzip.NoCompression))
	if err != nil {
		return err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: i.architecture, Config: i.config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return err
	}
	whole, err := mutate.AppendLayers(base, layer)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(partial, reference, whole); err != nil {
		return err
	}
	return os.Rename(partial, archive)
}
