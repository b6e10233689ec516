package engine

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestDesiredNode(t *testing.T) {
	const common = `"settings": {"node.name": "n", "node.roles": ["data"]}, "memory": "1024b", "storage": "7b"`
	amounts := func(cpu string) corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse("1Ki"), corev1.ResourceCPU: resource.MustParse(cpu),
		}
	}
	for _, test := range []struct {
		lowest    string
		resources corev1.ResourceRequirements
		expected  string
	}{
		{
			"8.12.2", corev1.ResourceRequirements{Limits: amounts("0")},
			`"processors_range": {"min": 0.001}, "node_version": "8.19.4"`,
		},
		{"8.13.0", corev1.ResourceRequirements{Limits: amounts("2")}, `"processors_range": {"min": 2, "max": 2}`},
		{"8.13.0", corev1.ResourceRequirements{Requests: amounts("250m")}, `"processors_range": {"min": 0.25}`},
		{
			"8.13.0", corev1.ResourceRequirements{Requests: amounts("1"), Limits: amounts("4")},
			`"processors_range": {"min": 1, "max": 4}`,
		},
	} {
		node := releaseOf(t, elastic, "8.19.4").DesiredNode("n", Roles{"data"}, test.resources, 7, VersionOf(test.lowest))
		text, err := json.Marshal(node)
		require.NoError(t, err)
		assert.JSONEq(t, "{"+common+", "+test.expected+"}", string(text))
	}
}
