package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatAnImageNameSays(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("ab", 32)
	for want, images := range map[ImageFit][]string{
		ImageMatches: {
			"opensearchproject/opensearch:2.19.1", "r.example:5000/search:v2.19.1-plugins.4",
			"opensearchproject/opensearch:2.19.1" + digest,
		},
		ImageFloats: {
			"opensearchproject/opensearch", "opensearchproject/opensearch:2", "public.ecr.aws/opensearchproject/opensearch:2.19",
		},
		ImageSilent: {
			"opensearchproject/opensearch" + digest, "r.example/search:3.5.0", "r.example/opensearch:2024.10.1",
			"r.example/opensearch:1.4.2",
			"r.example/opensearch:42", "r.example/opensearch-with-plugins:3.0.0",
			"r.example/opensearchproject/opensearch:stable",
		},
		ImageOfOtherVersion: {
			"opensearchproject/opensearch:2.19.10", "opensearchproject/opensearch:2.1",
			"opensearchproject/opensearch:1.3.20" + digest,
			"r.example/hub/opensearchproject/opensearch:3", "r.example/opensearch:3.5.0-patched",
		},
		ImageOfOtherEngine: {"elasticsearch:8.19.4", "docker.elastic.co/elasticsearch/elasticsearch-oss:7.10.2"},
	} {
		for _, image := range images {
			fit, err := releaseOf(t, search, "2.19.1").FitOf(image)
			require.NoError(t, err, image)
			assert.Equal(t, want, fit, image)
		}
	}
}
