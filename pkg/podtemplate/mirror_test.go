package podtemplate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func useMirror(t *testing.T, prefix string) {
	t.Helper()
	require.NoError(t, UseMirror(prefix))
	t.Cleanup(func() { require.NoError(t, UseMirror("")) })
}

func TestAMirrorChangesTheVendorsImageAndNoHash(t *testing.T) {
	for pulled, change := range map[string]func(*v1.SearchClusterSpec){
		"mirror.example.com:5000/all/opensearchproject/opensearch:2.19.1": func(*v1.SearchClusterSpec) {},
		"mirror.example.com:5000/all/elasticsearch/elasticsearch:8.19.4": func(s *v1.SearchClusterSpec) {
			s.Engine, s.Version = v1.Elasticsearch, "8.19.4"
		},
		"example.com/search:2": func(s *v1.SearchClusterSpec) { s.Image = "example.com/search:2" },
	} {
		t.Run(pulled, func(t *testing.T) {
			spec := specOf(t, "")
			change(spec)
			direct := render(t, spec)

			useMirror(t, "mirror.example.com:5000/all/")
			mirrored := render(t, spec)

			assert.Equal(t, direct.ID(), mirrored.ID())
			assert.Equal(t, direct.Image(), mirrored.Image())
			assert.Equal(t, direct.Image(), direct.PulledImage())
			assert.Equal(t, pulled, mirrored.PulledImage())
			template, err := mirrored.Template()
			require.NoError(t, err)
			pod, check := template.Clone().Spec, template.ImageCheck(inputsOf(t, spec).release.Layout()).Spec
			for _, container := range slices.Concat(pod.InitContainers, pod.Containers, check.Containers) {
				assert.Equal(t, pulled, container.Image, container.Name)
			}
		})
	}
}

func TestAMirrorMustBeARegistry(t *testing.T) {
	malformed := []string{
		"https://example.com", "mirror", "example.com/Mirror", "example.com/a:1", "example.com/a b", "example.com//",
	}
	for _, prefix := range malformed {
		require.ErrorContains(t, UseMirror(prefix), "is not a registry", prefix)
	}
	for _, prefix := range []string{"example.com", "localhost:5000", "docker.io/team", "10.0.0.1:5000/a/b"} {
		useMirror(t, prefix)
	}
}
