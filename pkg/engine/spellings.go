package engine

import (
	"regexp"
	"strings"
)

var (
	dottedVariable = regexp.MustCompile(`^[-a-z0-9_]+\.[-a-z0-9_]`)
	// The option may stand in a shell script, so quotes and white space around it count as its edge.
	settingOption = regexp.MustCompile(`(?:^|[\s"'])-E[\s"'=]*([a-z][-\w.]*)=`)
)

// SettingOfVariable finds the setting that the vendor's image makes of an environment variable.
func (r Release) SettingOfVariable(name string) (key string, isSetting bool) {
	if words, prefixed := strings.CutPrefix(name, "ES_SETTING_"); prefixed && r.Has(prefixedVariables) {
		return strings.NewReplacer("__", "_", "_", ".").Replace(strings.ToLower(words)), true
	}
	return name, dottedVariable.MatchString(name)
}

// SettingsOfArguments lists the settings that a command line gives with -E.
func SettingsOfArguments(words []string) []string {
	var keys []string
	for _, match := range settingOption.FindAllStringSubmatch(strings.Join(words, " "), -1) {
		keys = append(keys, match[1])
	}
	return keys
}
