package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// The cases of each rule are in test/cases, so that they also run against a real API server.

func TestRulesHaveNamesThatAnOverrideCanHold(t *testing.T) {
	seen := sets.New[string]()
	for _, rule := range Rules() {
		assert.Regexp(t, `^[a-z]+(-[a-z]+)*$`, rule.Name)
		assert.Regexp(t, `^[A-Z][^|]*\.$`, rule.Summary, "it goes into a table")
		assert.False(t, seen.Has(rule.Name), "%s is listed twice", rule.Name)
		seen.Insert(rule.Name)
	}
}

// derivedNames relies on this.
func TestDifferentNodeSetsNeverDeriveTheSameName(t *testing.T) {
	const revision = "0123456789"
	pods := []string{names.ImageCheckPod("logs")}
	configMaps := []string{names.RecordConfigMap("logs"), names.BootstrapConfigMap("logs")}
	setNames := []string{"a", "a-1", "a-1-1", "1", "a-" + revision, "image", "image-check", "record", "bootstrap"}
	for _, set := range setNames {
		configMaps = append(configMaps, names.RevisionConfigMap("logs", set, revision))
		for ordinal := range 12 {
			pods = append(pods, names.Pod("logs", set, ordinal))
		}
	}
	assert.Len(t, sets.New(pods...), len(pods))
	assert.Len(t, sets.New(configMaps...), len(configMaps))
}
