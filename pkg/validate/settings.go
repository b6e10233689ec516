package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// maxSpellChecks bounds the one costly comparison.
const maxSpellChecks = 200

// writtenSetting is one mention of a setting, in any spelling. No message may show its value.
type writtenSetting struct {
	key  string
	path *field.Path
	// set is empty for spec.config.
	set      string
	inConfig bool
	// value has the items of a list joined by commas. It is unknownValue if only the pod can tell.
	value string
}

// unknownValue looks like a placeholder, which is what pkg/engine takes for a value that is not known.
const unknownValue = "${}"

func (e *edit) readSettings() []writtenSetting {
	if e.releaseErr != nil {
		return nil
	}
	settings := settingsOfConfig(specPath.Child("config"), "", e.spec.Config)
	for _, set := range e.sets {
		settings = append(settings, settingsOfConfig(set.path.Child("config"), set.Name, set.Config)...)
		container := set.template().engine()
		for i, variable := range container.Env {
			// The entry points skip a variable that is empty.
			if key, ok := e.release.SettingOfVariable(variable.Name); ok && (variable.Value != "" || variable.ValueFrom != nil) {
				value := variable.Value
				if variable.ValueFrom != nil || strings.Contains(value, "$(") {
					value = unknownValue
				}
				settings = append(settings, writtenSetting{
					key: key, path: container.path.Child("env").Index(i), set: set.Name, value: value,
				})
			}
		}
		for _, key := range engine.SettingsOfArguments(container.Command) {
			settings = append(settings, writtenSetting{
				key: key, path: container.path.Child("command"), set: set.Name, value: unknownValue,
			})
		}
		for _, key := range engine.SettingsOfArguments(container.Args) {
			settings = append(settings, writtenSetting{
				key: key, path: container.path.Child("args"), set: set.Name, value: unknownValue,
			})
		}
	}
	// A setting that repeats our own value changes nothing, so no rule needs to see it.
	return slices.DeleteFunc(settings, e.repeatsOurs())
}

func settingsOfConfig(path *field.Path, set string, config *runtime.RawExtension) []writtenSetting {
	var settings []writtenSetting
	flat, _ := engine.Flatten(config) // readableSettings reports the error
	for _, setting := range flat {
		if setting.Value != nil {
			settings = append(settings, writtenSetting{
				key: setting.Key, path: path.Key(setting.Key), set: set, inConfig: true, value: textOf(setting.Value),
			})
		}
	}
	return settings
}

func textOf(value any) string {
	list, isList := value.([]any)
	if !isList {
		return fmt.Sprint(value)
	}
	items := make([]string, len(list))
	for i, item := range list {
		text, plain := item.(string)
		if !plain {
			return unknownValue // readableSettings refuses it
		}
		items[i] = text
	}
	return strings.Join(items, ",")
}

// unreadableValue is empty for a value that the engine takes.
func (e *edit) unreadableValue(key, value string) string {
	problem := e.release.UnreadableSetting(key, value)
	if problem != "" && value == "false" && e.release.UnreadableSetting(key, "off") == "" {
		return `is false, which is how YAML reads off without quotes; write "off"`
	}
	return problem
}

func (e *edit) refuseSetting(setting writtenSetting, format string, arguments ...any) {
	e.refuse(setting.path, "%s "+format, append([]any{shown(setting.key)}, arguments...)...).
		about(setting.set, setting.key)
}

// fileName starts a key of the charts' config, which maps the names of files to their text.
var fileName = regexp.MustCompile(`^([-\w]+\.ya?ml|log4j2\.properties|jvm\.options)(\.|$)`)

func readableSettings(e *edit) {
	for _, form := range e.freeForms() {
		if !form.config {
			continue
		}
		settings, err := engine.Flatten(form.raw)
		if err != nil {
			e.refuse(form.path, "%v", err)
		}
		for _, setting := range settings {
			list, _ := setting.Value.([]any)
			name := shown(setting.Key)
			switch {
			case setting.Value == nil: // it never reaches the engine
			case fileName.MatchString(name) && !engine.FreelyNamed(name):
				e.refuse(form.path.Key(name), "names a file, as in a Helm chart, but each key here is one setting; "+
					"write the engine's settings as keys of their own, and put secrets in secureSettings").
					about(form.holder, setting.Key)
			case name != setting.Key && !engine.FreelyNamed(name) || slices.Contains(strings.Split(name, "."), ""):
				e.refuse(form.path, "the name that starts %q is malformed; "+
					"write words with single dots between them, then a colon, a space and the value", name).
					about(form.holder, setting.Key)
			case slices.ContainsFunc(list, func(item any) bool { _, scalar := item.(string); return !scalar }):
				e.refuse(form.path.Key(setting.Key), "is a list with a map, a list or null in it, which the engine cannot read; "+
					"list plain values").about(form.holder, setting.Key)
			}
		}
	}
}

func ownedSettings(e *edit) {
	for _, setting := range e.settings() {
		if advice, owned := engine.OwnedSetting(setting.key); owned {
			e.refuseSetting(setting, "belongs to the operator; remove it (%s)", advice)
		}
	}
	if e.releaseErr != nil {
		return
	}
	ours := e.release.Environment(e.spec.Security.IsEnabled())
	for _, set := range e.sets {
		container := set.template().engine()
		for i, variable := range container.Env {
			value, given := ours[variable.Name]
			if variable.Name == e.release.ConfigDirectoryVariable() {
				value, given = e.release.Layout().Home+"/config", true
			}
			if given && value != variable.Value || strings.HasPrefix(variable.Name, "SHARDWARDEN_POD_") {
				e.refuse(container.path.Child("env").Index(i), "%s belongs to the operator, "+
					"which configures the engine through it; remove it", shown(variable.Name)).about(set.Name, variable.Name)
			}
		}
	}
}

func roleFlags(e *edit) {
	for _, setting := range e.settings() {
		if e.release.RoleFlag(setting.key) {
			e.refuseSetting(setting,
				"conflicts with the roles that the operator gives the node; remove it, and use the node set's roles")
		}
	}
}

func indexSettings(e *edit) {
	for _, setting := range e.settings() {
		if e.release.IndexSetting(setting.key) {
			e.refuseSetting(setting, "is a setting of an index, and a node does not start with it; put it in an index template")
		}
	}
}

func foreignSettings(e *edit) {
	for _, setting := range e.settings() {
		if other, foreign := e.release.ForeignSetting(setting.key); foreign && !e.reserved(setting.key) {
			e.refuseSetting(setting, "is a setting of %s, and %s does not start with it; remove it", other, e.spec.Engine)
		}
	}
}

// reserved reports whether a setting is refused as the operator's, which says all that needs saying.
func (e *edit) reserved(key string) bool {
	_, owned := engine.OwnedSetting(key)
	return owned || e.release.RoleFlag(key)
}

func removedSettings(e *edit) {
	for _, setting := range e.settings() {
		if removal, removed := e.release.RemovedSetting(setting.key); removed && !e.reserved(setting.key) {
			wayOut := "remove it"
			if removal.Successor != "" {
				wayOut = "use " + removal.Successor
			}
			e.refuseSetting(setting, "is gone since %s at the latest, and %s does not start with it; %s",
				removal.In, e.release, wayOut)
		}
	}
}

func repeatedSettings(e *edit) {
	type mention struct{ set, key string }
	first := map[mention]writtenSetting{}
	for _, setting := range e.settings() {
		earlier, repeated := first[mention{setting.set, setting.key}]
		shared, hides := first[mention{"", setting.key}]
		switch {
		case repeated && setting.inConfig:
			e.refuseSetting(setting, "is given twice, with different nesting; keep one")
		case repeated:
			e.refuseSetting(setting, "is also given in %s; keep one", ShownPath(earlier.path.String()))
		case hides && !setting.inConfig:
			e.warn(setting.path, "%s hides %s; to give one node set its own value, use that set's config",
				shown(setting.key), ShownPath(shared.path.String()))
		}
		first[mention{setting.set, setting.key}] = setting
	}
}

func misspeltSettings(e *edit) {
	if len(e.settings()) == 0 {
		return
	}
	known, meanings := e.release.KnownSettings(), map[string]string{}
	for _, setting := range e.settings() {
		_, listed := slices.BinarySearch(known, setting.key)
		_, removed := e.release.RemovedSetting(setting.key)
		if listed || removed || e.reserved(setting.key) || engine.FreelyNamed(setting.key) {
			continue
		}
		if _, checked := meanings[setting.key]; !checked && len(meanings) < maxSpellChecks {
			meanings[setting.key] = nearest(setting.key, known)
		}
		if meant := meanings[setting.key]; meant != "" {
			e.warn(setting.path, "%s is not a known setting, and a node does not start with one "+
				"that neither it nor a plugin knows; did you mean %s?", shown(setting.key), meant)
		}
	}
}
