package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestAnAnnotationThatDoesNothingGetsAWarning(t *testing.T) {
	warnings := func(annotations map[string]string) (fields []string) {
		cluster := &v1.SearchCluster{
			ObjectMeta: metav1.ObjectMeta{Name: "logs", Annotations: annotations},
			Spec: v1.SearchClusterSpec{
				Engine: v1.OpenSearch, Version: "2.19.1", NodeSets: []v1.NodeSet{{Name: "a", Count: 3}},
			},
		}
		for _, warning := range Check(nil, cluster, Facts{}).Warnings {
			if warning.Rule == "known-annotations" {
				fields = append(fields, warning.Field)
			}
		}
		return fields
	}

	assert.Empty(t, warnings(map[string]string{
		v1.RestartAnnotation: "1", v1.SkipGateAnnotation: "LastCopy/logs-a-1, Drained", "example.com/restart": "1",
	}))
	assert.Equal(t, []string{"metadata.annotations[shardwarden.dev/skip-gates]"},
		warnings(map[string]string{"shardwarden.dev/skip-gates": "LastCopy"}))
	for _, value := range []string{"LastCopies", "Paused", "LastCopy/a-1"} {
		assert.Equal(t, []string{"metadata.annotations[shardwarden.dev/skip-gate]"},
			warnings(map[string]string{v1.SkipGateAnnotation: value}), value)
	}
}
