package podtemplate

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	defaultMemoryBytes = 2 << 30
	// Above this the JVM stops compressing pointers, and a larger heap holds less.
	maxDefaultHeapBytes = 31 << 30
)

// engineResources lays the pod template's resources over the node set's.
func engineResources(set *v1.NodeSet, user overlay) corev1.ResourceRequirements {
	merged := corev1.ResourceRequirements{Limits: corev1.ResourceList{}, Requests: corev1.ResourceList{}}
	for _, layer := range []*corev1.ResourceRequirements{set.Resources.DeepCopy(), user.container().Resources.DeepCopy()} {
		maps.Copy(merged.Limits, layer.Limits)
		maps.Copy(merged.Requests, layer.Requests)
		if len(layer.Claims) > 0 {
			merged.Claims = layer.Claims
		}
	}
	if _, requested := merged.Requests[corev1.ResourceMemory]; !requested {
		if _, limited := merged.Limits[corev1.ResourceMemory]; !limited {
			merged.Limits[corev1.ResourceMemory] = *resource.NewQuantity(defaultMemoryBytes, resource.BinarySI)
		}
		merged.Requests[corev1.ResourceMemory] = merged.Limits[corev1.ResourceMemory].DeepCopy()
	}
	return merged
}

// heapBytes follows the user's Java options first, because the JVM does.
func heapBytes(set *v1.NodeSet, resources corev1.ResourceRequirements, javaOptions string) int64 {
	initial, maximum := engine.HeapOptions(javaOptions)
	switch {
	case maximum > 0:
		return maximum
	case set.Heap != nil:
		return set.Heap.Value()
	case initial > 0:
		return initial
	}
	memory, limited := resources.Limits[corev1.ResourceMemory]
	if !limited {
		memory = resources.Requests[corev1.ResourceMemory]
	}
	return min(memory.Value()/2, maxDefaultHeapBytes)
}
