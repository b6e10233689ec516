package names

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// VolumePrefix starts the names of the volumes that we add to a pod.
const VolumePrefix = "shardwarden-"

// EvictableVolumesAnnotation lists the emptyDirs that do not keep the Cluster Autoscaler from removing a pod's host.
const EvictableVolumesAnnotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"

// EvictableVolumes adds our emptyDirs to that annotation's value, but for one with shards or a master's state.
func EvictableVolumes(listed string, labels map[string]string, volumes []corev1.Volume) string {
	stateless := labels[DataLabel] != "true" && labels[MasterLabel] != "true"
	for i := range volumes {
		name := volumes[i].Name
		evictable := strings.HasPrefix(name, VolumePrefix) || name == DataVolume && stateless
		if volumes[i].EmptyDir != nil && evictable && !slices.Contains(strings.Split(listed, ","), name) {
			listed = strings.TrimPrefix(listed+","+name, ",")
		}
	}
	return listed
}
