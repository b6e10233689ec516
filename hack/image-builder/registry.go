package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// registry serves the archives of a directory as a mirror of every registry, so that a node pulls an image
// only when a pod needs it. It reads an archive when that is first asked for by its tag.
type registry struct {
	directory string
	mutex     sync.Mutex
	// known has manifests by REPOSITORY:TAG, and manifests, configurations and layers by digest.
	known map[string]content
}

type content struct {
	v1.Descriptor
	open func() (io.ReadCloser, error)
}

func newRegistry(directory string) *registry {
	return &registry{directory: directory, known: map[string]content{}}
}

var pullPath = regexp.MustCompile(`^/v2/(.+)/(?:manifests|blobs)/([^/]+)$`)

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	parts := pullPath.FindStringSubmatch(request.URL.Path)
	if parts == nil {
		return // a client's first request only asks whether it needs a login
	}
	found, err := r.find(parts[1], parts[2])
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	} else if found.open == nil {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", string(found.MediaType))
	w.Header().Set("Content-Length", strconv.FormatInt(found.Size, 10))
	w.Header().Set("Docker-Content-Digest", found.Digest.String())
	if request.Method == http.MethodHead {
		return
	}
	body, err := found.open()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer body.Close()      //nolint:errcheck // only read from
	_, _ = io.Copy(w, body) // the client checks the length and the digest
}

func (r *registry) find(repository, reference string) (content, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, err := v1.NewHash(reference); err == nil {
		return r.known[reference], nil
	}
	tag := repository + ":" + reference
	if found, known := r.known[tag]; known {
		return found, nil
	}
	archives, err := filepath.Glob(filepath.Join(r.directory, "*.tar"))
	for _, archive := range archives {
		if stored, err := tagOf(archive); err != nil {
			log.Printf("skipping %s: %v", archive, err) // it may be in the middle of a rebuild
		} else if stored == tag {
			err := r.add(tag, archive)
			return r.known[tag], err
		}
	}
	return content{}, err
}

// tagOf is REPOSITORY:TAG without the registry.
func tagOf(archive string) (string, error) {
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
	if err != nil {
		return "", err
	}
	tag, err := name.NewTag(manifest[0].RepoTags[0])
	return tag.RepositoryStr() + ":" + tag.TagStr(), err
}

func (r *registry) add(tag, archive string) error {
	stored, err := tarball.ImageFromPath(archive, nil)
	if err != nil {
		return err
	}
	manifest, err := stored.Manifest()
	if err != nil {
		return fmt.Errorf("read %s: %w", archive, err)
	}
	r.known[manifest.Config.Digest.String()] = content{manifest.Config, reading(stored.RawConfigFile)}
	for _, described := range manifest.Layers {
		layer, err := stored.LayerByDigest(described.Digest)
		if err != nil {
			return err
		}
		r.known[described.Digest.String()] = content{described, layer.Compressed}
	}
	described, err := partial.Descriptor(stored)
	if err != nil {
		return err
	}
	r.known[tag] = content{*described, reading(stored.RawManifest)}
	r.known[described.Digest.String()] = r.known[tag]
	return nil
}

func reading(read func() ([]byte, error)) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		raw, err := read()
		return io.NopCloser(bytes.NewReader(raw)), err
	}
}
