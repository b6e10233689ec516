package main

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/require"
)

func TestTheRegistryServesAnArchiveOnceItIsThere(t *testing.T) {
	directory := t.TempDir()
	server := httptest.NewServer(newRegistry(directory))
	defer server.Close()
	pull := func(tag string) error {
		reference, err := name.NewTag(strings.TrimPrefix(server.URL, "http://") + "/vendor/engine:" + tag)
		require.NoError(t, err)
		pulled, err := remote.Image(reference)
		if err != nil {
			return err
		}
		return validate.Image(pulled)
	}
	require.ErrorContains(t, pull("1"), "404")

	built := image{architecture: "amd64", files: newUserland()}
	require.NoError(t, built.save("example.com/vendor/engine:1", filepath.Join(directory, "engine.tar")))

	require.NoError(t, pull("1"))
	require.ErrorContains(t, pull("2"), "404")
}
