package validate

import (
	"cmp"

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
	initial, heap, total int64
	heapPath, totalPath  *field.Path
	// limited is false if total is only requested.
	limited bool
}

// memoryOf reports false where another rule refuses what the sizes rest on.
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
	found := memory{
		heap:      inputs.HeapBytes(),
		total:     amounts.Memory().Value(),
		totalPath: holder.Child("resources", kind, "memory"),
		limited:   limited,
	}
	options := e.heapOptionsOf(set)
	found.initial, found.heap = cmp.Or(options.initial, found.heap), cmp.Or(options.maximum, found.heap)
	switch {
	case options.maximum > 0, options.initial > 0 && set.Heap == nil:
		found.heapPath = options.path
	case set.Heap != nil:
		found.heapPath = set.path.Child("heap")
	}
	totalSound := amounts.Memory().IsZero() || byteSlip(*amounts.Memory()) == ""
	heapSound := set.Heap == nil || byteSlip(*set.Heap) == ""
	return found, totalSound && heapSound
}

// withinPod takes the limit of the whole pod in place of the engine's, where that is the tighter one.
func (m memory) withinPod(template writtenTemplate) memory {
	if template.Spec.Resources == nil {
		return m
	}
	limit := template.Spec.Resources.Limits.Memory()
	if byteSlip(*limit) == "" && (!m.limited || limit.Value() < m.total) {
		m.total, m.totalPath, m.limited = limit.Value(), template.path.Child("spec", "resources", "limits", "memory"), true
		m.heapPath = cmp.Or(m.heapPath, m.totalPath)
	}
	return m
}

// heapOptions is the sizes that Java options give, and the variable that has the last word.
type heapOptions struct {
	initial, maximum int64
	variable         string
	path             *field.Path
}

// javaVariables lists the variables that hold Java options. The later one wins.
func (e *edit) javaVariables() []string {
	return []string{e.release.Layout().JavaOptions, engine.OverridingJavaOptions}
}

func (e *edit) heapOptionsOf(set *nodeSet) heapOptions {
	var options heapOptions
	for _, name := range e.javaVariables() {
		value, path := set.template().engine().variable(name)
		if initial, maximum := engine.HeapOptions(value); initial > 0 || maximum > 0 {
			options = heapOptions{cmp.Or(initial, options.initial), cmp.Or(maximum, options.maximum), name, path}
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
			e.refuse(found.heapPath, "a heap of %s is too little for the engine to start with; give it 256Mi or more",
				sizeOf(found.heap)).
				about(set.Name, "heap").weighing(-float64(found.heap))
		}
	}
}

func heapFits(e *edit) {
	for _, set := range e.sets {
		found, ok := e.memoryOf(set)
		found = found.withinPod(set.template())
		if !ok || found.heapPath == nil || found.total == 0 {
			continue
		}
		switch share := float64(found.heap) / float64(found.total); {
		case share >= 1 && found.limited:
			e.refuse(found.heapPath, "a heap of %s does not fit in %s, which is %s, so the node would be killed; "+
				"use at most half of the limit, or raise the limit",
				sizeOf(found.heap), found.totalPath, sizeOf(found.total)).about(set.Name).weighing(share)
		case share > comfortableHeapShare:
			e.warn(found.heapPath,
				"a heap of %s leaves little of %s, which is %s, so the node may be killed under load; use at most half",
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
		container, options := set.template().engine(), e.heapOptionsOf(set)
		for _, name := range e.javaVariables() {
			value, path := container.variable(name)
			if flag, malformed := engine.MalformedHeapOption(value); malformed {
				e.refuse(path, "Java cannot read the size after %s, and would not start; "+
					"write a whole number and k, m or g, such as 1536m or 4g, or use %s",
					flag, set.path.Child("heap")).about(set.Name, name, flag)
			}
		}
		if found.initial != found.heap {
			e.refuse(options.path, "the initial heap of %s differs from the maximum of %s, "+
				"and the engine refuses to start so; remove -Xms and -Xmx, and use %s",
				sizeOf(found.initial), sizeOf(found.heap), set.path.Child("heap")).about(set.Name)
		}
		if set.Heap != nil && options.path != nil && set.Heap.Value() != found.heap {
			e.warn(set.path.Child("heap"), "has no effect, because %s sets the heap to %s; remove one of the two",
				options.variable, sizeOf(found.heap))
		}
		if _, unread := container.variable(e.release.ForeignJavaOptions()); unread != nil {
			e.warn(unread, "%s does not read %s; use %s",
				e.spec.Engine, e.release.ForeignJavaOptions(), e.release.Layout().JavaOptions)
		}
	}
}
