package validate

import (
	"math"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var networkPolicyPath = specPath.Child("networkPolicy")

var networkPolicyRules = []rule{
	{"network-policy", networkPolicy, firm,
		"In `networkPolicy`: a peer that is empty or mixes addresses and selectors, or a malformed selector, network or " +
			"port."},
	{"network-clients", networkClients, advisory,
		"A network policy that admits nobody to the nodes, dashboards or the exporter, or no address to a Service that is " +
			"open to the outside. Lists of one that is not enabled."},
}

func networkPolicy(e *edit) {
	policy := &e.spec.NetworkPolicy
	e.checkPeers(networkPolicyPath.Child("clients"), policy.Clients)
	e.checkPeers(networkPolicyPath.Child("dashboardsClients"), policy.DashboardsClients)
	e.checkPeers(networkPolicyPath.Child("monitoringClients"), policy.MonitoringClients)
	for i, rule := range policy.Egress {
		at := networkPolicyPath.Child("egress").Index(i)
		e.checkPeers(at.Child("to"), rule.To)
		for j, port := range rule.Ports {
			if !validPolicyPort(port) {
				e.refuse(at.Child("ports").Index(j), "is not a port; give TCP, UDP or SCTP, and a name or a number up to 65535, "+
					"which endPort may follow")
			}
		}
	}
}

func validPolicyPort(port networkingv1.NetworkPolicyPort) bool {
	protocols := []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}
	switch {
	case !slices.Contains(protocols, ptr.Deref(port.Protocol, corev1.ProtocolTCP)):
		return false
	case port.Port == nil || port.Port.Type == intstr.String:
		return port.EndPort == nil && (port.Port == nil || len(validation.IsValidPortName(port.Port.StrVal)) == 0)
	}
	last := ptr.Deref(port.EndPort, port.Port.IntVal)
	return port.Port.IntVal > 0 && port.Port.IntVal <= last && last <= math.MaxUint16
}

func (e *edit) checkPeers(path *field.Path, peers []networkingv1.NetworkPolicyPeer) {
	for i, peer := range peers {
		at, options := path.Index(i), metavalidation.LabelSelectorValidationOptions{}
		invalid := append(metavalidation.ValidateLabelSelector(peer.PodSelector, options, at.Child("podSelector")),
			metavalidation.ValidateLabelSelector(peer.NamespaceSelector, options, at.Child("namespaceSelector"))...)
		switch selects := peer.PodSelector != nil || peer.NamespaceSelector != nil; {
		case selects == (peer.IPBlock != nil):
			e.refuse(at, "needs either selectors or an ipBlock; for every pod, write namespaceSelector: {}")
		case len(invalid) > 0:
			e.refuse(at, "has an invalid selector: %.300s", invalid[0].Detail)
		case !selects && !validBlock(peer.IPBlock):
			e.refuse(at.Child("ipBlock"), "is not a network with smaller ones in except; write one such as 10.0.0.0/8")
		}
	}
}

func validBlock(block *networkingv1.IPBlock) bool {
	network, err := netip.ParsePrefix(block.CIDR)
	return err == nil && network == network.Masked() && !slices.ContainsFunc(block.Except, func(text string) bool {
		inner, err := netip.ParsePrefix(text)
		return err != nil || inner != inner.Masked() || inner.Bits() <= network.Bits() || !network.Contains(inner.Addr())
	})
}

func networkClients(e *edit) {
	policy := &e.spec.NetworkPolicy
	if !policy.Enabled {
		if !equality.Semantic.DeepEqual(*policy, v1.NetworkPolicy{}) {
			e.warn(networkPolicyPath.Child("enabled"), "is false, so its lists do nothing and everybody can connect")
		}
		return
	}
	check := func(name, to string, peers []networkingv1.NetworkPolicyPeer, open bool) {
		hasAddresses := slices.ContainsFunc(peers,
			func(peer networkingv1.NetworkPolicyPeer) bool { return peer.IPBlock != nil })
		if len(peers) == 0 {
			e.warn(networkPolicyPath.Child(name), "is empty, so none of your pods can connect to %s", to)
		} else if open && !hasAddresses {
			e.warn(networkPolicyPath.Child(name), "has no ipBlock, so nobody outside Kubernetes can connect to %s", to)
		}
	}
	check("clients", "the nodes", policy.Clients, e.spec.Service.IsExternal() ||
		slices.ContainsFunc(e.spec.Services, func(extra v1.ExtraService) bool { return extra.IsExternal() }))
	if ui := e.spec.Dashboards; ui != nil {
		check("dashboardsClients", "dashboards", policy.DashboardsClients, ui.Service.IsExternal())
	}
	if e.spec.Monitoring.Enabled {
		check("monitoringClients", "the exporter", policy.MonitoringClients, false)
	}
}
