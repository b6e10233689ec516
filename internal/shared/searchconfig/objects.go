// Package searchconfig reads a SearchConfig's objects, and holds its rules. It does no I/O.
package searchconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Kind is a kind of object in the engine. Records hold these values, and messages show them.
type Kind string

// The kinds.
const (
	Pipeline          Kind = "ingest pipeline"
	Policy            Kind = "lifecycle policy"
	ComponentTemplate Kind = "component template"
	IndexTemplate     Kind = "index template"
	LegacyTemplate    Kind = "legacy template"
	Role              Kind = "role"
	User              Kind = "user"
	RoleMapping       Kind = "role mapping"
)

// Kinds lists them so that none depends on a later one.
var Kinds = []Kind{Pipeline, Policy, ComponentTemplate, IndexTemplate, LegacyTemplate, Role, User, RoleMapping}

// Account reports whether the kind grants access. Such an object never outlasts its declaration.
func (k Kind) Account() bool { return k == Role || k == User || k == RoleMapping }

// ID names an object in the engine.
type ID struct {
	Kind Kind
	Name string
}

func (id ID) String() string { return fmt.Sprintf("%s %.140s", id.Kind, id.Name) }

// Object is one that a SearchConfig declares.
type Object struct {
	ID
	// Field is its place in the spec.
	Field string
	// Raw is what the engine is sent. Body is the same for reading, and nil if it is no map.
	Raw  json.RawMessage
	Body map[string]any
}

var specPath = field.NewPath("spec")

// Objects lists all but the users, whose names are in Secrets. cluster is nil if it is not known.
func Objects(spec *v1.SearchConfigSpec, cluster *v1.SearchClusterSpec) (objects []Object) {
	release, known := releaseOf(cluster)
	for _, section := range []struct {
		kind   Kind
		field  string
		bodies map[string]runtime.RawExtension
	}{
		{Pipeline, "ingestPipelines", spec.IngestPipelines},
		{Policy, "lifecyclePolicies", spec.LifecyclePolicies},
		{ComponentTemplate, "componentTemplates", spec.ComponentTemplates},
		{IndexTemplate, "indexTemplates", spec.IndexTemplates},
		{Role, "roles", spec.Roles},
		{RoleMapping, "roleMappings", spec.RoleMappings},
	} {
		for _, name := range slices.Sorted(maps.Keys(section.bodies)) {
			object := Object{
				ID: ID{section.kind, name}, Field: specPath.Child(section.field).Key(step.Clip(name, 140)).String(),
				Raw: section.bodies[name].Raw,
			}
			_ = json.Unmarshal(object.Raw, &object.Body) // a rule refuses what is no map
			onlyLegacy := known && !release.Has(engine.ComposableTemplates)
			if object.Kind == IndexTemplate && (onlyLegacy || object.firstKey(legacyKeys) != "") {
				object.Kind = LegacyTemplate
			}
			objects = append(objects, object)
		}
	}
	return objects
}

// UserField is the place of a user in the spec.
func UserField(index int) string { return specPath.Child("users").Index(index).String() }

var (
	legacyKeys     = []string{"settings", "mappings", "aliases", "order"}
	composableKeys = []string{"template", "composed_of", "priority", "data_stream"}
)

func releaseOf(cluster *v1.SearchClusterSpec) (release engine.Release, known bool) {
	if cluster == nil {
		return release, false
	}
	release, err := engine.Lookup(cluster.Engine, cluster.Version)
	return release, err == nil
}

// firstKey is the first of some keys that the body has at its top, if it has one.
func (o Object) firstKey(keys []string) string {
	for _, key := range keys {
		if o.Body[key] != nil {
			return key
		}
	}
	return ""
}

// Needs lists the objects that this one refers to.
func (o Object) Needs() (needs []ID) {
	add := func(kind Kind, names any) {
		for _, name := range texts(names) {
			needs = append(needs, ID{kind, name})
		}
	}
	switch o.Kind {
	case ComponentTemplate, IndexTemplate, LegacyTemplate:
		settings := o.indexSettings()
		add(Pipeline, settings["index.default_pipeline"])
		add(Pipeline, settings["index.final_pipeline"])
		add(Policy, settings[policySetting])
		add(ComponentTemplate, o.Body["composed_of"])
	case User, RoleMapping:
		add(Role, o.Body["roles"])
		add(Role, o.Body["opendistro_security_roles"])
	}
	return needs
}

const policySetting = "index.lifecycle.name"

func (o Object) indexSettings() map[string]any {
	if o.Kind == LegacyTemplate {
		return IndexSettings(o.Body["settings"])
	}
	return IndexSettings(at(o.Body, "template", "settings"))
}

// IndexSettings spells a template's settings as the engine stores them: dotted, below index, and as text.
func IndexSettings(written any) map[string]any {
	data, _ := json.Marshal(written)                                  // it came from JSON
	flat, _ := engine.MergeSettings(&runtime.RawExtension{Raw: data}) // the engine refuses what is no map
	settings := make(map[string]any, len(flat))
	for key, value := range flat {
		settings["index."+strings.TrimPrefix(key, "index.")] = value
	}
	return settings
}

// at is the value below some keys, or nil.
func at(value any, keys ...string) any {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// items takes a single value for a list of one, as the engine does.
func items(value any) []any {
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}

func texts(value any) (found []string) {
	for _, item := range items(value) {
		if text, isText := item.(string); isText {
			found = append(found, text)
		}
	}
	return found
}
