package validate

import (
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func allowedRules(cluster *v1.SearchCluster) sets.Set[string] {
	return sets.New(strings.FieldsFunc(cluster.Annotations[v1.AllowAnnotation], func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
}
