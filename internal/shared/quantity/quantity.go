// Package quantity screens JSON for bad quantities before it is decoded into API types.
package quantity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Advice follows the path of a bad quantity in a message.
const Advice = "is not a quantity; write a number with an optional unit, minding its case, such as 512Mi, 2Gi or 500m"

const maxLength = 64

// hugeExponent finds quantities such as 1e-999999999, on which parsing or comparing hangs.
var hugeExponent = regexp.MustCompile(`[eE][-+]?0*[1-9][0-9]{2}`)

// Screen reports the first bad quantity of a pod template.
func Screen(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a float would hide the exponent
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	if bad := DropBad(nil, tree); len(bad) > 0 {
		return fmt.Errorf("%s %s", bad[0], Advice)
	}
	return nil
}

// DropBad removes the bad quantities from a decoded SearchCluster or a pod template, and lists them,
// because a decoder would stop at the first and not say where it is.
func DropBad(path *field.Path, value any) (bad []*field.Path) {
	visit(path, value, func(path *field.Path, holder map[string]any, key string) {
		if !isQuantity(holder[key]) {
			bad = append(bad, path)
			delete(holder, key)
		}
	})
	return bad
}

// visit calls found for each place that should hold a quantity.
func visit(path *field.Path, value any, found func(path *field.Path, holder map[string]any, key string)) {
	switch typed := value.(type) {
	case []any:
		for i, item := range typed {
			visit(path.Index(i), item, found)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			switch key {
			case "config", "podTemplate": // they stay undecoded, and have rules of their own
			case "labels", "annotations", "matchLabels", "nodeSelector", "volumeAttributes", "options":
				// The user names the keys.
			case "heap", "size", "sizeLimit", "divisor", "maxSize", "dataSize":
				found(path.Child(key), typed, key)
			case "limits", "requests", "overhead", "diskSizes":
				amounts, _ := typed[key].(map[string]any)
				for _, name := range slices.Sorted(maps.Keys(amounts)) {
					found(path.Child(key, name), amounts, name)
				}
			default:
				visit(path.Child(key), typed[key], found)
			}
		}
	}
}

func isQuantity(value any) bool {
	text, err := json.Marshal(value)
	return err == nil && len(text) <= maxLength && !hugeExponent.Match(text) &&
		new(resource.Quantity).UnmarshalJSON(text) == nil
}
