package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Setting is one engine setting under its dotted name.
type Setting struct {
	Key string
	// Value is a string, a list, or nil for a setting that is unset.
	Value any
}

// Flatten reads settings written in dotted form, nested form or both, in a fixed order.
// A key that is given in two forms appears twice.
func Flatten(config *runtime.RawExtension) ([]Setting, error) { return flattenAs(config, asText) }

func flattenAs(config *runtime.RawExtension, convert func(any) any) ([]Setting, error) {
	if config == nil || len(config.Raw) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(config.Raw))
	decoder.UseNumber() // a float would round large numbers
	var tree map[string]any
	if err := decoder.Decode(&tree); err != nil {
		return nil, errors.New("must be a map from setting names to values")
	}
	settings := flatten(nil, "", tree)
	for i := range settings {
		settings[i].Value = convert(settings[i].Value)
	}
	return settings, nil
}

func flatten(settings []Setting, prefix string, tree map[string]any) []Setting {
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		if branch, ok := tree[key].(map[string]any); ok {
			settings = flatten(settings, prefix+key+".", branch)
		} else {
			settings = append(settings, Setting{prefix + key, tree[key]})
		}
	}
	return settings
}

// asText spells scalars as the engine stores them, so that 1 and "1" are the same value.
func asText(value any) any {
	switch typed := value.(type) {
	case json.Number, bool:
		return fmt.Sprint(typed)
	case []any:
		for i := range typed {
			typed[i] = asText(typed[i])
		}
	}
	return value
}

// MergeSettings flattens layers of settings into one. Later layers win, and null unsets.
func MergeSettings(layers ...*runtime.RawExtension) (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range layers {
		settings, err := Flatten(layer)
		if err != nil {
			return nil, err
		}
		for _, setting := range settings {
			if setting.Value == nil {
				delete(merged, setting.Key)
			} else {
				merged[setting.Key] = setting.Value
			}
		}
	}
	return merged, nil
}

// overlay lays the user's settings over ours, with their types as they were written. null unsets.
func overlay(ours map[string]any, config *runtime.RawExtension) map[string]any {
	written, _ := flattenAs(config, func(value any) any { return value }) // a rule refuses what is no map
	for _, setting := range written {
		if ours[setting.Key] = setting.Value; setting.Value == nil {
			delete(ours, setting.Key)
		}
	}
	return ours
}
