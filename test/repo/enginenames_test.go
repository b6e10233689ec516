package repo

import (
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var engineOrVersion = regexp.MustCompile(`^(?i:opensearch|elasticsearch|\d+\.(\d+(\.\d*)?)?)$`)

// Code that names no engine and no version cannot compare with one, so it has to ask for a feature.
func TestOnlyTheEngineTablesNameAnEngineOrAVersion(t *testing.T) {
	// These name one without deciding anything by it for a cluster of ours.
	excused := map[string][]string{
		"api/v1/searchcluster.go": {"Elasticsearch", "OpenSearch"},
		// Words of other operators' manifests.
		"internal/cli/convert/convert.go":    {"Elasticsearch", "v1.Elasticsearch", "v1.OpenSearch"},
		"internal/cli/convert/eckpod.go":     {"elasticsearch"},
		"internal/cli/convert/opensearch.go": {"opensearch"},
		"internal/cli/adoption/owner.go":     {"Elasticsearch"},
		// It tells the engines apart by what they answer.
		"internal/cli/adoption/engine.go": {"v1.Elasticsearch", "v1.OpenSearch"},
		// The cluster that is dry-run to see whether the webhook answers.
		"internal/cli/doctor/webhook.go": {"2.19.1", "v1.OpenSearch"},
	}
	parsed := productionSources(t)
	maps.DeleteFunc(parsed, func(name string, _ *ast.File) bool {
		// The second writes tables of the first.
		return strings.HasPrefix(name, "pkg/engine/") || strings.HasPrefix(name, "internal/generate/catalogue/")
	})

	found := map[string][]string{}
	for name, file := range parsed {
		if named := enginesAndVersionsIn(file); len(named) > 0 {
			found[name] = named
		}
	}
	assert.Equal(t, excused, found)
}

func enginesAndVersionsIn(file *ast.File) []string {
	named := slices.DeleteFunc(selectors(file), func(selector string) bool {
		return !strings.HasSuffix(selector, ".OpenSearch") && !strings.HasSuffix(selector, ".Elasticsearch")
	})
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && engineOrVersion.MatchString(text(literal)) {
			named = append(named, text(literal))
		}
	}
	slices.Sort(named)
	return named
}
