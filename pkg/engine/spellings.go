package engine

import (
	"regexp"
	"strings"
)

var (
	dottedVariable = regexp.MustCompile(`^[-a-z0-9_]+\.[-a-z0-9_]`)
	// The option may stand in a shell script, so quotes and white space around it count as its edge.
	settingOption = regexp.MustCompile(`(?:^|[\s"'])-E[\s"'=]*([a-z][-\w.]*)=`)
	// launcherCall runs from the name of a launcher or an entry point to the end of that shell command.
	launcherCall = regexp.MustCompile(`(?:^|[\s/"';&|])(?:opensearch|elasticsearch|[-\w]*entrypoint(?:\.sh)?)` +
		`["']?[ \t](?:"[^"]*"|'[^']*'|\\\n|[^;|&\n])*`)
)

// SettingOfVariable finds the setting that the vendor's image makes of an environment variable.
func (r Release) SettingOfVariable(name string) (key string, isSetting bool) {
	if words, prefixed := strings.CutPrefix(name, "ES_SETTING_"); prefixed && r.Has(prefixedVariables) {
		return strings.NewReplacer("__", "_", "_", ".").Replace(strings.ToLower(words)), true
	}
	return name, dottedVariable.MatchString(name)
}

// SettingsOfArguments lists the settings that a command line gives the engine with -E. In a script,
// other programs have an -E of their own.
func SettingsOfArguments(words []string) []string {
	var keys []string
	for i, word := range words {
		calls := launcherCall.FindAllString(word, -1)
		if word == "-E" && i+1 < len(words) {
			calls = []string{word + " " + words[i+1]}
		} else if strings.HasPrefix(word, "-E") {
			calls = []string{word}
		}
		for _, call := range calls {
			for _, match := range settingOption.FindAllStringSubmatch(call, -1) {
				keys = append(keys, match[1])
			}
		}
	}
	return keys
}
