package netpolicy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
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
	var policy networkingv1.NetworkPolicy
	pass := func(plugin string, updated int32, own ...egress) (open []int32) {
		spec := &v1.SearchClusterSpec{Plugins: []string{plugin}, NodeSets: []v1.NodeSet{{}}}
		spec.NetworkPolicy.Egress = own
		status := v1.SearchClusterStatus{NodeSets: []v1.NodeSetStatus{{Desired: 3, Available: 3, Updated: updated}}}
		policy.Spec = policiesOf("logs", spec, "operator")["logs-nodes"]
		keepEarlierPorts(&policy, &feature.Cluster{SearchCluster: &v1.SearchCluster{Status: status}, InForce: spec})
		for _, rule := range policy.Spec.Egress[2:] {
			open = append(open, rule.Ports[0].Port.IntVal)
		}
		return open
	}

	assert.Equal(t, []int32{8081, 25}, pass("http://mirror:8081/a.zip", 3, egress{Ports: tcp(25)}))
	assert.Equal(t, []int32{443, 8081}, pass("analysis-icu", 0), "the user's own rule goes at once")
	assert.Equal(t, []int32{443, 8081}, pass("analysis-icu", 2))
	assert.Equal(t, []int32{443}, pass("analysis-icu", 3))
	assert.Equal(t, []int32{443}, pass("analysis-icu", 2), "an evicted pod opens nothing again")
}
