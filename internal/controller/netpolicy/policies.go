package netpolicy

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

type (
	peer    = networkingv1.NetworkPolicyPeer
	ingress = networkingv1.NetworkPolicyIngressRule
	egress  = networkingv1.NetworkPolicyEgressRule
)

func nodesPolicy(cluster string) string { return cluster + "-nodes" }

func pods(label, value string) peer {
	return peer{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{label: value}}}
}

func ports(protocol corev1.Protocol, numbers ...int32) (all []networkingv1.NetworkPolicyPort) {
	for _, number := range numbers {
		all = append(all, networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(number))})
	}
	return all
}

func tcp(numbers ...int32) []networkingv1.NetworkPolicyPort {
	return ports(corev1.ProtocolTCP, numbers...)
}

// policiesOf has them by name.
func policiesOf(cluster string, spec *v1.SearchClusterSpec, operator string) map[string]networkingv1.NetworkPolicySpec {
	declared, nodes := &spec.NetworkPolicy, pods(v1.ClusterLabel, cluster)
	controller := pods("app.kubernetes.io/component", "controller")
	controller.PodSelector.MatchLabels["app.kubernetes.io/name"] = "shardwarden"
	controller.NamespaceSelector = pods(corev1.LabelMetadataName, operator).PodSelector

	policies, clients := map[string]networkingv1.NetworkPolicySpec{}, []peer{controller}
	companion := func(name, label string, port int32, from []peer, outside []int32) {
		own := pods(label, cluster)
		clients = append(clients, own)
		policies[name] = policy(own, []ingress{{From: from, Ports: tcp(port)}},
			egress{To: []peer{nodes}, Ports: tcp(names.HTTPPort)}, outside, declared.Egress)
	}
	if spec.Dashboards != nil {
		companion(names.Dashboards(cluster), names.DashboardsLabel, names.DashboardsPort, declared.DashboardsClients,
			portsIn(spec.Security.OIDC))
	}
	if spec.Monitoring.Enabled {
		companion(names.Exporter(cluster), names.ExporterLabel, names.ExporterPort, declared.MonitoringClients, nil)
	}
	members := []peer{nodes}
	if spec.Security.IsEnabled() {
		members = append(members, controller) // it looks at their certificates
	}
	policies[nodesPolicy(cluster)] = policy(nodes, []ingress{
		{From: members, Ports: tcp(names.TransportPort)},
		{From: append(clients, declared.Clients...), Ports: tcp(names.HTTPPort)},
	}, egress{To: []peer{nodes}, Ports: tcp(names.TransportPort)}, outsidePorts(spec), declared.Egress)
	return policies
}

// policy opens the ports of DNS and of servers outside to any address, since a NetworkPolicy knows no host names.
func policy(subject peer, in []ingress, toNodes egress, outside []int32, more []egress) networkingv1.NetworkPolicySpec {
	const dns, openShiftDNS = 53, 5353
	out := []egress{toNodes, {Ports: append(ports(corev1.ProtocolUDP, dns, openShiftDNS), tcp(dns, openShiftDNS)...)}}
	if len(outside) > 0 {
		out = append(out, egress{Ports: tcp(outside...)})
	}
	for _, rule := range more {
		rule = *rule.DeepCopy()
		for i := range rule.Ports {
			// The API server's default would otherwise look like drift.
			rule.Ports[i].Protocol = cmp.Or(rule.Ports[i].Protocol, new(corev1.ProtocolTCP))
		}
		out = append(out, rule)
	}
	return networkingv1.NetworkPolicySpec{
		PodSelector: *subject.PodSelector, Egress: out,
		// A rule without peers would admit everybody.
		Ingress:     slices.DeleteFunc(in, func(rule ingress) bool { return len(rule.From) == 0 }),
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
	}
}
