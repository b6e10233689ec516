package searchconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// replyProblem finds what shows that a body was pasted from the reply to a GET, which the engine does not take back.
func replyProblem(o Object) string {
	if key := wrapperOf(o); key != "" {
		return fmt.Sprintf("is wrapped, as in the reply to a GET; give only what is below the key %.140q", key)
	}
	if o.Kind.Account() && (o.Body["hidden"] == true || o.Body["reserved"] == true) {
		return "has hidden or reserved, which would keep it from the cluster's admin; remove that"
	}
	if stamps := stampsOf(o); len(stamps) > 0 {
		return fmt.Sprintf("has what the engine adds to the reply to a GET; remove %s", strings.Join(stamps, ", "))
	}
	return ""
}

// wrapperOf is the key below which the real body stands, if it does.
func wrapperOf(o Object) string {
	own := slices.Concat(nativeRealmKeys[o.Kind], securityPluginKeys[o.Kind])
	if key := required[o.Kind]; key != "" {
		own = []string{key}
	}
	if o.firstKey(own) != "" {
		return ""
	}
	for _, key := range slices.Sorted(maps.Keys(o.Body)) {
		below, _ := o.Body[key].(map[string]any)
		switch key {
		case "metadata", "transient_metadata", "_meta": // these may have any keys
		case "index_templates", "component_templates":
			return strings.TrimSuffix(key, "s")
		default:
			if (Object{Body: below}).firstKey(own) != "" {
				return key
			}
		}
	}
	return ""
}

var (
	// Both ILM and ISM take nothing beside policy.
	policyStamps = []string{"version", "modified_date", "in_use_by", "_id", "_version", "_seq_no", "_primary_term"}
	// indexStamps come with the settings of an index, and are private to the engine.
	indexStamps = []string{"index.provided_name", "index.uuid", "index.version.created", "index.version.upgraded"}
)

func stampsOf(o Object) []string {
	among := func(fields map[string]any, keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return fields[key] == nil })
	}
	switch o.Kind {
	case Policy:
		return among(o.Body, policyStamps)
	case ComponentTemplate, IndexTemplate, LegacyTemplate:
		// A creation date alone is let through, since later versions of OpenSearch take one.
		if settings := o.indexSettings(); len(among(settings, indexStamps)) > 0 {
			return among(settings, append([]string{"index.creation_date"}, indexStamps...))
		}
	case Role, RoleMapping:
		// static alone is let through: a role that the engine has already is taken over without a write.
		if o.firstKey([]string{"hidden", "reserved"}) != "" {
			return among(o.Body, []string{"hidden", "reserved", "static"})
		}
	}
	return nil
}
