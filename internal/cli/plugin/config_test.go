package plugin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const teamConfig = `---
apiVersion: shardwarden.dev/v1
kind: SearchConfig
metadata: {name: orders}
spec:
  cluster: logs
  ingestPipelines:
    orders: {processors: []}
  lifecyclePolicies:
    orders:
      policy:
        default_state: hot
        states:
        - {name: hot, transitions: [{state_name: gone, conditions: {min_index_age: 30d}}]}
        - {name: gone, actions: [{delete: {}}]}
`

func TestCheckOfSearchConfigs(t *testing.T) {
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(teamConfig) }
	for name, test := range map[string]struct {
		input, from string
		code        int
		says        string
	}{
		"beside its cluster": {input: plain + teamConfig, says: `SearchConfig "orders" is admitted`},
		"alone":              {input: teamConfig, says: `SearchConfig "orders" is admitted`},
		"an unknown field":   {input: edited("ingestPipelines", "pipelines"), code: exitRefused, says: "spec.pipelines"},
		"two owners": {
			input: teamConfig + edited("{name: orders}", "{name: billing}"), code: exitRefused,
			says: "spec.ingestPipelines[orders]",
		},
		"the other engine's format": {
			input: changed("OpenSearch", "Elasticsearch", "2.19.1", "8.19.4") + teamConfig, code: exitRefused,
			says: "[engine-format]",
		},
		"a cluster that was renamed": {
			input: changed("logs", "prod-logs") + teamConfig, says: "Warning: spec.cluster: the input has SearchClusters",
		},
		"a body as text":   {input: edited("{processors: []}", "'{}'"), code: exitRefused, says: "write the map itself"},
		"data goes sooner": {input: edited("30d", "3d"), from: teamConfig, says: "Warning"},
	} {
		t.Run(name, func(t *testing.T) {
			arguments := []string{"-f", "-"}
			if test.from != "" {
				arguments = append(arguments, "--from", saved(t, test.from))
			}
			code, output := runCheck(t, test.input, arguments...)
			assert.Equal(t, test.code, code, output)
			assert.Contains(t, output, test.says)
		})
	}
}
