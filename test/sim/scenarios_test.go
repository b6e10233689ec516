package sim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	scenarioSeeds = 4
	allNoise      = "noise crashes lost-replies stale-caches engine-errors races slow"
)

type scenario struct {
	file, name string
	script
}

// readScenarios reads the files that match a pattern. Each script stands below a line "== name".
func readScenarios(t *testing.T, pattern string) (scenarios []scenario) {
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, section := range strings.Split("\n"+string(text), "\n== ")[1:] {
			name, body, _ := strings.Cut(section, "\n")
			scenarios = append(scenarios, scenario{strings.TrimSuffix(filepath.Base(file), ".sim"), name, parseScript(body)})
		}
	}
	require.NotEmpty(t, scenarios)
	return scenarios
}

// TestScenarios runs each fixed case without noise, and then with every kind of it.
func TestScenarios(t *testing.T) {
	for _, s := range readScenarios(t, "testdata/*.sim") {
		t.Run(s.file+"/"+s.name, func(t *testing.T) {
			for seed := range uint64(2 * scenarioSeeds) {
				lines := s.script
				if seed >= scenarioSeeds {
					lines = slices.Concat(script{allNoise}, lines)
				}
				if failure := lines.run(seed, tracer()); failure != nil {
					t.Fatalf("seed %d: %v", seed, failure)
				}
			}
		})
	}
}
