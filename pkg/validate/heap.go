package validate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	minMemory = 256 * mebibyte
	minHeap   = 64 * mebibyte
	// Beyond its heap, the engine needs memory for threads, network buffers and the page cache.
	comfortableHeapShare = 0.75
)

// memory is what a set's engine ends up with, in bytes, and the fields that decide it.
type memory struct {
	heap, total         int64
	heapPath, totalPath *field.Path
	// limited is false if total is only requested.
	limited bool
}

// memoryOf reports false where another rule refuses what the figures rest on.
func (e *edit) memoryOf(set *nodeSet) (memory, bool) {
	inputs, err := set.inputs()
	if err != nil {
		return memory{}, false
	}
	resources, container := inputs.Resources(), set.template().engine()
	kind, amounts, written := "limits", resources.Limits, container.Resources.Limits
	_, limited := amounts[corev1.ResourceMemory]
	if !limited {
		kind, amounts, written = "requests", resources.Requests, container.Resources.Requests
	}
	holder := set.path
	if _, inTemplate := written[corev1.ResourceMemory]; inTemplate {
		holder = container.path
	}
	found := memory{heap: inputs.HeapBytes(), total: amounts.Memory().Value(), totalPath: holder.Child("resources", kind, "memory"), limited: limited}
	switch options := container.heapOptions(e.release.Layout().JavaOptions); {
	case options.maximum > 0, options.initial > 0 && set.Heap == nil:
		found.heapPath = options.path
	case set.Heap != nil:
		found.heapPath = set.path.Child("heap")
	}
	return found, (amounts.Memory().IsZero() || byteSlip(*amounts.Memory()) == "") && (set.Heap == nil || byteSlip(*set.Heap) == "")
}

type heapOptions struct {
	initial, maximum int64
	path             *field.Path
}

func (c writtenContainer) heapOptions(variableName string) heapOptions {
	var options heapOptions
	for i, variable := range c.Env {
		if variable.Name == variableName {
			options.initial, options.maximum = engine.HeapOptions(variable.Value)
			options.path = c.path.Child("env").Index(i)
		}
	}
	return options
}

func sizeOf(bytes int64) *resource.Quantity { return resource.NewQuantity(bytes, resource.BinarySI) }

func enoughMemory(e *edit) {
	for _, set := range e.sets {
		switch found, ok := e.memoryOf(set); {
		case !ok:
		case found.total < minMemory && (found.limited || found.heapPath == nil):
			e.refuse(found.totalPath, "%s is too little for the engine to start in; give it 1Gi or more", sizeOf(found.total)).
				about(set.Name, "memory").weighing(-float64(found.total))
		case found.heap < minHeap:
			e.refuse(found.heapPath, "a heap of %s is too little for the engine to start with; give it 256Mi or more", sizeOf(found.heap)).
				about(set.Name, "heap").weighing(-float64(found.heap))
		}
	}
}

func heapFits(e *edit) {
	for _, set := range e.sets {
		found, ok := e.memoryOf(set)
		if !ok || found.heapPath == nil || found.total == 0 {
			continue
		}
		switch share := float64(found.heap) / float64(found.total); {
		case share >= 1 && found.limited:
			e.refuse(found.heapPath, "a heap of %s does not fit in %s, which is %s, so the node would be killed; use at most half of the limit, or raise the limit",
				sizeOf(found.heap), found.totalPath, sizeOf(found.total)).about(set.Name).weighing(share)
		case share > comfortableHeapShare:
			e.warn(found.heapPath, "a heap of %s leaves little of %s, which is %s, so the node may be killed under load; use at most half",
				sizeOf(found.heap), found.totalPath, sizeOf(found.total))
		}
	}
}

func javaOptions(e *edit) {
	for _, set := range e.sets {
		found, ok := e.memoryOf(set)
		if !ok {
			continue
		}
		container, variable := set.template().engine(), e.release.Layout().JavaOptions
		options := container.heapOptions(variable)
		if options.initial > 0 && options.initial != found.heap {
			e.refuse(options.path, "the initial heap of %s differs from the maximum of %s, and the engine refuses to start so; remove -Xms and -Xmx, and use %s",
				sizeOf(options.initial), sizeOf(found.heap), set.path.Child("heap")).about(set.Name)
		}
		if set.Heap != nil && set.Heap.Value() != found.heap {
			e.warn(set.path.Child("heap"), "has no effect, because %s sets the heap to %s; remove one of the two", variable, sizeOf(found.heap))
		}
		if unread := container.heapOptions(e.release.ForeignJavaOptions()); unread.path != nil {
			e.warn(unread.path, "%s does not read %s; use %s", e.spec.Engine, e.release.ForeignJavaOptions(), variable)
		}
	}
}
