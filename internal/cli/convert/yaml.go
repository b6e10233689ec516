package convert

import (
	"cmp"
	"maps"
	"slices"

	goyaml "go.yaml.in/yaml/v2"
)

// Keys stand in the order in which people write them: these first, those last, and the others between.
var (
	firstKeys = []string{
		"apiVersion", "kind", "metadata", "name", "namespace", "engine", "version", "image",
		"count", "roles", "resources", "heap", "storage", "secretName", "type",
	}
	lastKeys = []string{"podTemplate", "nodeSets"}
)

// YAML is the new manifest.
func (r Result) YAML() ([]byte, error) { return goyaml.Marshal(ordered(r.Manifest)) }

func ordered(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		fields := goyaml.MapSlice{}
		byRank := func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }
		for _, key := range slices.SortedFunc(maps.Keys(typed), byRank) {
			fields = append(fields, goyaml.MapItem{Key: key, Value: ordered(typed[key])})
		}
		return fields
	case []any:
		items := make([]any, len(typed))
		for i := range typed {
			items[i] = ordered(typed[i])
		}
		return items
	}
	return value
}

func rank(key string) int {
	if i := slices.Index(firstKeys, key); i >= 0 {
		return i - len(firstKeys)
	}
	return slices.Index(lastKeys, key) + 1
}
