package netpolicy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestNodesMayCallOnlyThePortsThatTheSpecImplies(t *testing.T) {
	for text, want := range map[string][]int32{
		`{}`: {},
		`{plugins: ["file:///a.zip"], snapshots: {repositories: [{name: a, type: fs}]}}`: {},
		`{plugins: [analysis-icu, "http://mirror:8081/a.zip"]}`:                          {443, 8081},
		`{config: {s3.client.default.endpoint: "http://minio:9000", node.attr.wiki: "http://wiki"},
		  snapshots: {repositories: [{name: a, type: s3}]}}`: {443, 9000},
		`{config: {s3.client.a: {endpoint: "minio:9000", proxy.port: 3128}}, nodeSets: [{name: a}]}`: {3128, 9000},
		`{security: {oidc: {issuer: "https://[::1]:8443/a"}, ldap: {urls: ["ldaps://a", "ldaps://b:3269"]}}}`: {636, 3269,
			8443},
	} {
		spec := &v1.SearchClusterSpec{NodeSets: []v1.NodeSet{{}}}
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), spec))
		assert.Equal(t, want, outsidePorts(spec), text)
	}
}

func TestWithoutClientsNobodyIsAdmitted(t *testing.T) {
	spec := &v1.SearchClusterSpec{Dashboards: &v1.Dashboards{}, Monitoring: v1.Monitoring{Enabled: true}}
	policies := policiesOf("logs", spec, "operator")

	assert.Empty(t, policies["logs-dashboards"].Ingress)
	assert.Empty(t, policies["logs-exporter"].Ingress)
	for _, rule := range policies["logs-nodes"].Ingress {
		assert.NotEmpty(t, rule.From)
	}
}

func TestAPortStaysOpenForNodesThatLackTheEditThatDropsIt(t *testing.T) {
	egressOf := func(plugin string) []egress {
		spec := &v1.SearchClusterSpec{Plugins: []string{plugin}, NodeSets: []v1.NodeSet{{}}}
		return policiesOf("logs", spec, "operator")["logs-nodes"].Egress
	}
	old, next := egressOf("http://mirror:8081/a.zip"), egressOf("analysis-icu")

	both := withEarlierPorts(next, old)
	assert.Equal(t, append(egressOf("analysis-icu"), egress{Ports: tcp(8081)}), both)
	assert.Equal(t, both, withEarlierPorts(egressOf("analysis-icu"), both), "so the next pass writes nothing")

	cluster := &v1.SearchCluster{Status: v1.SearchClusterStatus{
		NodeSets: []v1.NodeSetStatus{{Desired: 3, Available: 3, Updated: 1}},
	}}
	assert.True(t, someNodeLags(cluster))
	cluster.Status.NodeSets[0].Updated = 3
	assert.False(t, someNodeLags(cluster))
	cluster.Generation++
	assert.True(t, someNodeLags(cluster))
}
