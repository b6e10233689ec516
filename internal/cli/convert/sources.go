package convert

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

// Source is all that describes one cluster.
type Source struct {
	// Objects is another operator's resource, or some StatefulSets.
	Objects []*manifest.Object
	// Beside is the Kibana, the ConfigMaps and the Services that belong to them.
	Beside []*manifest.Object
	// name is set where the usual one would be another cluster's too.
	name string
}

// Has reports whether an object is a part of the source.
func (s Source) Has(object *manifest.Object) bool {
	return slices.Contains(s.Objects, object) || slices.Contains(s.Beside, object)
}

// Sources finds the clusters among some objects.
func Sources(objects []*manifest.Object) (sources []Source) {
	var clusters []string
	groups := map[string][]*manifest.Object{}
	for _, object := range objects {
		if peerOf(object) != nil {
			others := slices.DeleteFunc(slices.Clone(objects),
				func(other *manifest.Object) bool { return !isKibanaOf(other, object) })
			sources = append(sources, Source{Objects: []*manifest.Object{object}, Beside: others})
		} else if cluster := clusterOf(object, objects); cluster != "" && !ownedByOneOf(object, objects) {
			if groups[cluster] == nil {
				clusters = append(clusters, cluster)
			}
			groups[cluster] = append(groups[cluster], object)
		}
	}
	namesakes := map[string]int{}
	for _, group := range groups {
		namesakes[usualName(group)]++
	}
	for _, cluster := range clusters {
		source := OfStatefulSets(groups[cluster], objects)
		if namesakes[usualName(source.Objects)] > 1 {
			source.name = source.Objects[0].GetName()
		}
		sources = append(sources, source)
	}
	return sources
}

// usualName includes the namespace.
func usualName(statefulSets []*manifest.Object) string {
	var names []string
	for _, statefulSet := range statefulSets {
		names = append(names, statefulSet.GetName())
	}
	return statefulSets[0].GetNamespace() + "/" + sharedPrefix(names)
}

// isKibanaOf lets a missing namespace match any, because manifests leave it out.
func isKibanaOf(other, source *manifest.Object) bool {
	reference, _, _ := unstructured.NestedStringMap(other.Object, "spec", "elasticsearchRef")
	namespace := cmp.Or(reference["namespace"], other.GetNamespace(), source.GetNamespace())
	return other.GroupVersionKind().GroupKind() == schema.GroupKind{Group: "kibana.k8s.elastic.co", Kind: "Kibana"} &&
		source.GetKind() == eckKind && reference["name"] == source.GetName() &&
		cmp.Or(source.GetNamespace(), namespace) == namespace
}

func ownedByOneOf(object *manifest.Object, objects []*manifest.Object) bool {
	for _, owner := range object.GetOwnerReferences() {
		if slices.ContainsFunc(objects, func(other *manifest.Object) bool {
			return peerOf(other) != nil && other.GetKind() == owner.Kind && other.GetName() == owner.Name
		}) {
			return true
		}
	}
	return false
}

// clusterOf is a key that the StatefulSets of one cluster share. It is empty for any other object.
func clusterOf(object *manifest.Object, objects []*manifest.Object) string {
	if object.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: "apps", Kind: "StatefulSet"}) {
		return ""
	}
	source := OfStatefulSets([]*manifest.Object{object}, objects)
	var beside []*node
	for _, other := range source.Beside {
		beside = append(beside, rootOf(other))
	}
	w := workloadOf(rootOf(object), beside)
	if w.product == "" {
		return ""
	}
	if w.peek("discovery.type") == "single-node" { // it joins no other, whatever their names
		return object.GetNamespace() + "/StatefulSet/" + object.GetName()
	}
	return object.GetNamespace() + "/" + string(w.product) + "/" + w.peek("cluster.name")
}

// OfStatefulSets finds what belongs to the StatefulSets of one cluster.
func OfStatefulSets(statefulSets, objects []*manifest.Object) Source {
	source := Source{Objects: statefulSets}
	var workloads []*workload
	for _, statefulSet := range statefulSets {
		workloads = append(workloads, workloadOf(rootOf(statefulSet), nil))
	}
	for _, other := range objects {
		namespace := statefulSets[0].GetNamespace()
		if other.GetAPIVersion() != "v1" || other.GetKind() != "Service" && other.GetKind() != "ConfigMap" ||
			namespace != "" && cmp.Or(other.GetNamespace(), namespace) != namespace {
			continue
		}
		root := rootOf(other)
		if slices.ContainsFunc(workloads, func(w *workload) bool {
			return w.selectedBy(root) ||
				w.configFileIn(root) != nil
		}) {
			source.Beside = append(source.Beside, other)
		}
	}
	return source
}
