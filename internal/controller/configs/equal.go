package configs

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
)

// stamps is what the engine counts or notes by itself at the top of a body.
var stamps = []string{
	"created_date", "created_date_millis", "modified_date", "modified_date_millis", "in_use_by", "transient_metadata",
}

func dropStamps(kind searchconfig.Kind, body map[string]any) {
	for _, key := range stamps {
		delete(body, key)
	}
	switch kind {
	case searchconfig.User:
		delete(body, "username")
		delete(body, "hash")
	case searchconfig.Policy:
		delete(body, "version")
		policy, _ := body["policy"].(map[string]any)
		for _, key := range []string{"policy_id", "last_updated_time", "schema_version"} {
			delete(policy, key)
		}
		templates, _ := policy["ism_template"].([]any)
		for _, template := range templates {
			fields, _ := template.(map[string]any)
			delete(fields, "last_updated_time")
		}
	}
}

// defaults is the values that the engine fills in, by key, as JSON. null, "" and [] stand for nothing under any key.
var defaults = map[string]string{
	"order": "0", "priority": "0", "settings": "{}", "mappings": "{}", "aliases": "{}",
	"hidden": "false", "allow_custom_routing": "false", "timestamp_field": `{"name":"@timestamp"}`,
	"min_age": `"0ms"`, "delete_searchable_snapshot": "true", "copy_alias": "false",
	"include": "{}", "exclude": "{}", "require": "{}", "wait_for": "false",
	"force_merge_index": "true", "allow_write_after_shrink": "false",
	"retry":    `{"backoff":"exponential","count":3,"delay":"1m"}`,
	"reserved": "false", "static": "false", "attributes": "{}", "metadata": "{}", "allow_restricted_indices": "false",
}

// equal reports whether the engine has just what a body says. A difference that it cannot explain counts, so that an
// object is never taken over by mistake. What we have written is judged by its digest, and needs none of this.
func equal(kind searchconfig.Kind, declared, live map[string]any) bool {
	template := kind == searchconfig.ComponentTemplate || kind == searchconfig.IndexTemplate ||
		kind == searchconfig.LegacyTemplate
	return comparison{hasSettings: template, unordered: kind.Account()}.same("", declared, live)
}

type comparison struct{ hasSettings, unordered bool }

func (c comparison) same(key string, declared, live any) bool {
	if declared == nil || live == nil {
		return saysNothing(key, declared) && saysNothing(key, live)
	}
	declaredFields, isMap := declared.(map[string]any)
	liveFields, alsoMap := live.(map[string]any)
	_, isList := declared.([]any)
	_, alsoList := live.([]any)
	switch {
	case isList || alsoList:
		return slices.EqualFunc(c.items(declared), c.items(live), func(a, b any) bool { return c.same("", a, b) })
	case !isMap && !alsoMap && strings.HasSuffix(key, "_size"):
		return strings.EqualFold(textOf(declared), textOf(live))
	case !isMap || !alsoMap:
		return isMap == alsoMap && textOf(declared) == textOf(live)
	case c.hasSettings && key == "settings":
		return reflect.DeepEqual(searchconfig.IndexSettings(declared), searchconfig.IndexSettings(live))
	}
	for key := range sets.KeySet(declaredFields).Union(sets.KeySet(liveFields)) {
		if !c.same(key, declaredFields[key], liveFields[key]) {
			return false
		}
	}
	return true
}

// items takes a single value for a list of one, as the engine does.
func (c comparison) items(value any) []any {
	items, isList := value.([]any)
	if !isList {
		return []any{value}
	}
	allText := !slices.ContainsFunc(items, func(item any) bool { _, isText := item.(string); return !isText })
	if c.unordered && allText {
		return slices.SortedFunc(slices.Values(items), func(a, b any) int { return cmp.Compare(textOf(a), textOf(b)) })
	}
	return items
}

func saysNothing(key string, value any) bool {
	text, _ := json.Marshal(value) // it came from JSON
	return slices.Contains([]string{"null", `""`, "[]", defaults[key]}, string(text))
}

// textOf makes 1 and "1" the same, as they are to the engine.
func textOf(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}
