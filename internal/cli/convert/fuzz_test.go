package convert

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

func FuzzConvert(f *testing.F) {
	f.Add(eck("8.19.4", "http: {tls: {selfSignedCertificate: {disabled: true}}},", "config: {node.roles: [data]}") +
		"\n--- {apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana, spec: {elasticsearchRef: {name: logs}, image: a/b}}")
	f.Add(eckEngineWith("env: [{name: ES_JAVA_OPTS, value: -Xmx1g}], args: [--password, a]"))
	f.Add(openSearch("serviceName: a}, dashboards: {enable: true, basePath: /a", "diskSize: 30, jvm: -Xmx1g"))
	f.Add(withFile("node.data: ${A:true}\n"+securedSetting+": ${B}", "env: [{name: B, value: $(A)}], args: [-Ea.b=c]"))
	f.Add(statefulSet("a-b", "initContainers: [{name: a, command: [opensearch-plugin install b]}],", runsEngine) +
		statefulSet("a-c", "", "image: 'bitnami/opensearch:2', env: [{name: OPENSEARCH_IS_DEDICATED_NODE, value: '1'}]"))
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := manifest.Read(strings.NewReader(text))
		if err != nil {
			require.NotEmpty(t, err.Error())
		}
		var all []*manifest.Object
		for i := range objects {
			all = append(all, &objects[i])
		}
		for _, source := range Sources(all) {
			result, err := Convert(source, Known{})
			if err != nil {
				require.NotEmpty(t, err.Error())
				continue
			}
			_, err = result.YAML()
			require.NoError(t, err)
		}
	})
}
