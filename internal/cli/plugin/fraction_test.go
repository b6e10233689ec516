package plugin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFractionGetsOneLine(t *testing.T) {
	code, output := runCheck(t, changed("count: 3", "count: 3, resources: {requests: {cpu: 0.5}}"), "-f", "-")

	assert.Equal(t, exitRefused, code)
	assert.Regexp(t,
		`^SearchCluster "logs" is refused:\n\* spec.nodeSets\[0\].resources.requests.cpu: .*write 500m.*\n$`, output)
}

func TestConvertQuotesAFraction(t *testing.T) {
	const source = `
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: logs}
spec:
  version: 8.19.4
  nodeSets:
    - name: all
      count: 3
      podTemplate: {spec: {containers: [{name: elasticsearch, resources: {requests: {cpu: 0.25, memory: 4Gi}}}]}}`
	var output strings.Builder

	code := Run(t.Context(), []string{"convert", "-f", "-"}, strings.NewReader(source), &output, &output)

	assert.Equal(t, exitOK, code, output.String())
	assert.Contains(t, output.String(), `cpu: "0.25"`)
}
