package podtemplate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// addSpreading prefers different hosts and zones for nodes that back each other up, across node sets.
func (in Inputs) addSpreading(pod *corev1.PodSpec) {
	over := func(key string) corev1.TopologySpreadConstraint {
		return corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: in.peers(),
		}
	}
	pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{over(corev1.LabelHostname)}
	// Merging ours with the user's own would narrow that one's selector.
	usersOwn := slices.ContainsFunc(in.overlay.typed.Spec.TopologySpreadConstraints,
		func(theirs corev1.TopologySpreadConstraint) bool {
			return theirs.TopologyKey == corev1.LabelTopologyZone
		})
	if in.hashed.Zone != "" || usersOwn {
		return
	}
	pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, over(corev1.LabelTopologyZone))
	// The scheduler applies none of these constraints to a host without a zone label, so this spreads over those.
	pod.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight:          100,
			PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: in.peers()},
		}},
	}}
}

func (in Inputs) peers() *metav1.LabelSelector {
	peers := map[string]string{v1.ClusterLabel: in.cluster}
	switch {
	case in.hashed.Roles.Master():
		peers[names.MasterLabel] = "true"
	case in.hashed.Roles.Data():
		peers[names.DataLabel] = "true"
	default:
		peers[names.NodeSetLabel] = in.set
	}
	return &metav1.LabelSelector{MatchLabels: peers}
}
