package podtemplate

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func spreadOver(pod corev1.PodTemplateSpec) map[string]corev1.UnsatisfiableConstraintAction {
	keys := map[string]corev1.UnsatisfiableConstraintAction{}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		keys[constraint.TopologyKey] = constraint.WhenUnsatisfiable
	}
	return keys
}

func TestPodsPreferOtherHostsAndZones(t *testing.T) {
	assert.Equal(t, map[string]corev1.UnsatisfiableConstraintAction{
		corev1.LabelHostname: corev1.ScheduleAnyway, corev1.LabelTopologyZone: corev1.ScheduleAnyway,
	}, spreadOver(podOf(t, "")))
	assert.NotContains(t, spreadOver(podOf(t, "zone: eu-west-1a")), corev1.LabelTopologyZone)
}

func TestTheUsersZoneConstraintKeepsItsSelector(t *testing.T) {
	pod := podOf(t, `podTemplate: {spec: {topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule,
		topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {team: search}}}]}}`)

	assert.Equal(t, corev1.DoNotSchedule, spreadOver(pod)[corev1.LabelTopologyZone])
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.TopologyKey == corev1.LabelTopologyZone {
			assert.Equal(t, map[string]string{"team": "search"}, constraint.LabelSelector.MatchLabels)
		}
	}
}

func TestOnlyEphemeralDataKeepsTheAutoscalerFromAHost(t *testing.T) {
	blocking := func(pod corev1.PodTemplateSpec) (volumes []string) {
		evictable := strings.Split(pod.Annotations[names.EvictableVolumesAnnotation], ",")
		for _, volume := range pod.Spec.Volumes {
			if volume.EmptyDir != nil && !slices.Contains(evictable, volume.Name) {
				volumes = append(volumes, volume.Name)
			}
		}
		return volumes
	}
	assert.Empty(t, blocking(podOf(t, "")))
	assert.Equal(t, []string{"data"}, blocking(podOf(t, "storage: {ephemeral: true}")))
	assert.Empty(t, blocking(podOf(t, "roles: [ingest], storage: {ephemeral: true}")))
	assert.Empty(t, blocking(podOf(t, `podTemplate: {spec: {volumes: [{name: cache, emptyDir: {}}]},
		metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache}}}`)))
}
