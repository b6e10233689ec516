package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// placeholder is the engine's ${NAME} or ${NAME:default}, or Kubernetes' $(NAME).
var placeholder = regexp.MustCompile(`\$\{([^:{}]+)(:[^{}]*)?\}|\$\(([^()]+)\)`)

// Variables can name each other, in a circle too. What is resolved is a switch, a name, a path or some roles.
const maxRounds, maxResolved = 4, 1024

// resolve is the text that a setting has in a container, with commas between the items of a list. It is for settings
// that become fields; the others keep their placeholders.
func resolve(container, setting *node) (text string, known bool) {
	if setting == nil || setting.isMap() { // a map is a variable's valueFrom
		return "", false
	}
	if text = fmt.Sprint(setting.value); setting.isList() {
		text = strings.Join(wordsOf(setting), ",")
	}
	for round := 0; round < maxRounds && len(text) <= maxResolved; round++ {
		text = placeholder.ReplaceAllStringFunc(text, func(use string) string { return valueOf(container, use) })
	}
	if strings.Contains(text, "$") {
		return "", false
	}
	return text, true
}

// valueOf returns the placeholder itself if only the running pod can tell.
func valueOf(container *node, use string) string {
	parts := placeholder.FindStringSubmatch(use)
	name := cmp.Or(parts[1], parts[3])
	if env := container.at("env"); env != nil {
		for _, variable := range slices.Backward(env.children) {
			if variable.at("name").text() != name {
				continue
			}
			value := fmt.Sprint(cmp.Or(variable.at("value"), &node{value: ""}).value)
			if variable.dropped != "" || variable.at("valueFrom") != nil || len(value) > maxResolved {
				return use
			}
			return value
		}
	}
	fallback, hasDefault := strings.CutPrefix(parts[2], ":")
	if !hasDefault || container.at("envFrom") != nil || commandMentions(container, name) {
		return use
	}
	return fallback
}

// commandMentions also looks at a command that was dropped.
func commandMentions(container *node, word string) bool {
	fields, _ := container.raw().(map[string]any)
	return strings.Contains(fmt.Sprint(fields["command"], fields["args"]), word)
}

// resolveSwitch takes only the two words that the engine does.
func resolveSwitch(container, setting *node) (on, known bool) {
	text, _ := resolve(container, setting)
	return text == "true", text == "true" || text == "false"
}

// dropUnknown lists a setting that could not be resolved, unless the running cluster will tell its value.
func (c *conversion) dropUnknown(setting *node, outcome string) {
	if c.known.InPlace {
		setting.carry()
	} else {
		setting.drop("its value cannot be told from the input, so " + outcome)
	}
}
