package chart

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/test/repo"
)

// renderedAlerts is the rule file that Prometheus would get from the chart's PrometheusRule.
func renderedAlerts(t *testing.T, disabled string) string {
	t.Helper()
	values := "monitoring: {alerts: {enabled: true, disabled: [" + disabled + "]}}"
	rule := render(t, chart, values)["PrometheusRule/shardwarden"]
	text, err := yaml.Marshal(rule["spec"])
	require.NoError(t, err)
	return string(text)
}

func TestEveryAlertFiresWhenItShould(t *testing.T) {
	directory, alerts, promtool := t.TempDir(), renderedAlerts(t, ""), repo.Tool(t, "promtool", "promtool")
	tests, err := os.ReadFile("testdata/alerts_test.yaml")
	require.NoError(t, err)
	// The links have a test of their own, beside the manual's.
	withoutLinks := regexp.MustCompile(`(?m)^ *runbook_url: .*\n`).ReplaceAllString(alerts, "")
	require.NoError(t, os.WriteFile(filepath.Join(directory, "alerts.yaml"), []byte(withoutLinks), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(directory, "tests.yaml"), tests, 0o600))

	run(t, "", promtool, "check", "rules",
		filepath.Join(directory, "alerts.yaml"), filepath.Join(chart, "files/alerts.yaml"))
	run(t, "", promtool, "test", "rules", filepath.Join(directory, "tests.yaml"))

	for _, match := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(alerts, -1) {
		assert.Contains(t, string(tests), "alertname: "+match[1]+"\n", "it has no test")
	}
}

func TestAnAlertCanBeLeftOut(t *testing.T) {
	alerts := renderedAlerts(t, "SearchClusterYellow")
	assert.NotContains(t, alerts, "SearchClusterYellow")
	assert.Contains(t, alerts, "SearchClusterRed")
}
