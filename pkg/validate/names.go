package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// maxStatefulSetName leaves room for the hash that Kubernetes appends in a pod's revision label.
const maxStatefulSetName = 52

func derivedNames(e *edit) {
	cluster, clusterPath := e.cluster.Name, field.NewPath("metadata", "name")
	service := names.HTTPService(cluster)
	if len(service) <= validation.DNS1035LabelMaxLength && len(validation.IsDNS1035Label(service)) > 0 {
		e.refuse(clusterPath, "%q cannot name a Service; "+
			"start the cluster's name with a letter, and use only lower-case letters, digits and '-'", service).about("")
	}
	// Every other derived name is shorter, and differs from all others of its kind if the sets' names differ.
	seen := sets.New[string]()
	for _, set := range e.sets {
		path, statefulSet := set.path.Child("name"), names.StatefulSet(cluster, set.Name)
		if seen.Has(set.Name) {
			e.refuse(path, "two node sets would share the StatefulSet %.120s; give each a name of its own", statefulSet).
				about(set.Name, "repeated")
		}
		seen.Insert(set.Name)
		if excess := len(statefulSet) - maxStatefulSetName; excess > 0 {
			blamed := path
			if e.before == nil && len(cluster) > len(set.Name) {
				blamed = clusterPath
			}
			e.refuse(blamed,
				"the StatefulSet %.120s could make no pods, because its name is longer than %d characters; shorten %s or %s by %d",
				statefulSet, maxStatefulSetName, clusterPath, path, excess).about(set.Name, "length")
		}
	}
}

func namesFree(e *edit) {
	if holder := e.facts.TakenNames[""]; holder != "" && e.before == nil {
		e.refuse(field.NewPath("metadata", "name"),
			"a name that this cluster needs is taken by %s; choose another name for the cluster", holder).alwaysNew()
	}
	for _, set := range e.sets {
		if holder := e.facts.TakenNames[set.Name]; holder != "" && set.before == nil {
			e.refuse(set.path.Child("name"),
				"a name that this node set needs is taken by %s; choose another name for the node set", holder).about(set.Name)
		}
	}
	for i, extra := range e.spec.Services {
		taken := e.facts.TakenNames["service/"+extra.Name]
		if taken != "" && !slices.ContainsFunc(servicesOf(e.before), service{name: extra.Name}.sameAs) {
			e.refuse(specPath.Child("services").Index(i).Child("name"), "is taken by %s; delete that, or hand it over with "+
				"the label %s=%s, which keeps its address", taken, v1.ClusterLabel, e.cluster.Name).alwaysNew()
		}
	}
}
