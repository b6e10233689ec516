// Package hoststate reads what Nodes and PersistentVolumes say about a host.
package hoststate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Ready reports whether the host's kubelet answers and can run pods.
func Ready(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// OutOfService reports whether somebody has declared the host dead without deleting its Node.
func OutOfService(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == corev1.TaintNodeOutOfService
	})
}

// Binding is the label of the one host that a volume is on. The zero value is a volume that can move.
type Binding struct{ Key, Value string }

// Local reports whether the volume is lost with its host.
func (b Binding) Local() bool { return b != Binding{} }

// BindingOf knows a host's label by its key or, as drivers have keys of their own, by the host that the volume was
// made for. A zone's label must not pass for one, since the zone gets new hosts.
func BindingOf(volume *corev1.PersistentVolume, madeFor string) Binding {
	affinity := volume.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil || len(affinity.Required.NodeSelectorTerms) != 1 {
		return Binding{}
	}
	for _, rule := range affinity.Required.NodeSelectorTerms[0].MatchExpressions {
		if rule.Operator == corev1.NodeSelectorOpIn && len(rule.Values) == 1 && rule.Values[0] != "" &&
			(rule.Key == corev1.LabelHostname || rule.Values[0] == madeFor) {
			return Binding{rule.Key, rule.Values[0]}
		}
	}
	return Binding{}
}
