package podtemplate

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/distribution/reference"
)

// mirror belongs to the install, as the template's revision does: it changes what is rendered, and
// no hash. It is one setting for the process, so that rules, previews and plans cannot disagree.
var mirror atomic.Value

// UseMirror makes new revisions pull the vendors' images from below a prefix, such as
// registry.example.com/mirror. The empty prefix means the vendors' own registries.
func UseMirror(prefix string) error {
	prefix = strings.TrimSuffix(prefix, "/")
	if prefix != "" {
		// Without a host, the name would quietly mean Docker Hub.
		if _, err := reference.ParseNamed(prefix + "/vendor/engine"); err != nil {
			return fmt.Errorf("%.200q is not a registry; write a host and an optional path in lower case, "+
				"with no scheme or tag, such as registry.example.com/mirror", prefix)
		}
	}
	mirror.Store(prefix)
	return nil
}

// pulledImage is the name that pods get. Any image but the vendor's default stays as the user wrote it.
func (in Inputs) pulledImage() string {
	if in.hashed.Image != in.release.Layout().Image {
		return in.hashed.Image
	}
	return mirrored(in.hashed.Image)
}

func mirrored(image string) string {
	prefix, _ := mirror.Load().(string)
	if prefix == "" {
		return image
	}
	if host, path, _ := strings.Cut(image, "/"); strings.Contains(host, ".") {
		image = path
	}
	return prefix + "/" + image
}
