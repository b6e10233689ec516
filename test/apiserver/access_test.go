package apiserver

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestServicesLeadToTheirNodeSets(t *testing.T) {
	namespace := newNamespace(t)
	output, err := runKubectl(t.Context(), "", "-n", namespace, "create", "service", "clusterip", "old", "--tcp=80")
	require.NoError(t, err, output)
	cluster := storedCluster(t, namespace, unchanged)
	startController(t, namespace)
	declare := func(c *v1.SearchCluster) {
		c.Spec.Services = []v1.ExtraService{{Name: "old", NodeSets: []string{"data", "masters"}, Port: 443}}
	}
	assertVerdict(t, cluster, declare, refused, "is taken by Service old", "shardwarden.dev/cluster=logs")

	t.Log("one that is handed over keeps its address")
	address := get[corev1.Service](t, cluster, "old").Spec.ClusterIP
	output, err = runKubectl(t.Context(), "", "-n", namespace, "label", "service/old", v1.ClusterLabel+"=logs")
	require.NoError(t, err, output)
	require.NoError(t, update(t, cluster, declare))
	eventually(t, func(collect *assert.CollectT) {
		service := get[corev1.Service](collect, cluster, "old").Spec
		assert.Equal(collect, address, service.ClusterIP)
		require.Len(collect, service.Ports, 1)
		assert.Equal(collect, "443 9200", fmt.Sprint(service.Ports[0].Port, service.Ports[0].TargetPort.IntVal))
		assert.Equal(collect, map[string]string{v1.ClusterLabel: "logs", "service.shardwarden.dev/old": "true"},
			service.Selector)
	})

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Services = nil }))
	eventually(t, func(collect *assert.CollectT) {
		output, _ := runKubectl(t.Context(), "", "-n", namespace, "get", "services", "-o", "name")
		assert.Equal(collect, "service/logs-discovery\nservice/logs-http\nservice/logs-nodes\n", output)
	})
}

func TestNetworkPoliciesFollowTheSpec(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Spec.Monitoring.Enabled = true
		c.Spec.NetworkPolicy = v1.NetworkPolicy{Enabled: true, Egress: []networkingv1.NetworkPolicyEgressRule{
			{Ports: []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt32(15012))}}},
		}}
	})
	await := func(generations string, status *v1.NetworkPolicyStatus) {
		eventually(t, func(collect *assert.CollectT) {
			output, _ := runKubectl(t.Context(), "", "-n", cluster.Namespace, "get", "networkpolicies",
				"-o", "jsonpath={range .items[*]}{.metadata.name}:{.metadata.generation} {end}")
			assert.Equal(collect, generations, output)
			assert.Equal(collect, status, get[v1.SearchCluster](collect, cluster, "logs").Status.NetworkPolicy)
		})
	}
	await("logs-exporter:1 logs-nodes:1 ", &v1.NetworkPolicyStatus{Applied: true})

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Monitoring.Enabled = false }))
	await("logs-nodes:2 ", &v1.NetworkPolicyStatus{Applied: true})

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.NetworkPolicy.Enabled = false }))
	await("", nil)
}
