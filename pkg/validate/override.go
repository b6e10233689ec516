package validate

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func allowedRules(cluster *v1.SearchCluster) sets.Set[string] {
	separates := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	return sets.New(strings.FieldsFunc(cluster.Annotations[v1.AllowAnnotation], separates)...)
}

func effectiveOverrides(e *edit) {
	path := field.NewPath("metadata", "annotations").Key(v1.AllowAnnotation)
	var known []string
	for _, rule := range e.registry {
		known = append(known, rule.name)
	}
	named := sets.List(allowedRules(e.cluster))
	// The annotation is not bounded by the limits, and no use of it names more rules than there are.
	for _, name := range named[:min(len(named), len(known))] {
		switch i := slices.Index(known, name); {
		case i < 0:
			e.warn(path, "%.64q is not a rule, so it allows nothing; %s", name, didYouMean(name, known, "remove it"))
		case e.registry[i].force != overridable:
			e.warn(path, "%s has no override, so naming it changes nothing; remove it", name)
		}
	}
}
