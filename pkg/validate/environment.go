package validate

import (
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// maxExpansion bounds the text that references bring in, since each variable can double the one before.
const maxExpansion = 32 << 10

var variableReference = regexp.MustCompile(`\$\$|\$\([^()]*\)`)

// variable is the value that the kubelet gives a variable, with the references that only it can
// resolve left as written. The path is nil if the container has no such variable.
func (c writtenContainer) variable(name string) (value string, path *field.Path) {
	known, room := map[string]string{}, maxExpansion
	resolve := func(reference string) string {
		if text, literal := known[reference]; literal && len(text) <= room {
			room -= len(text)
			return text
		}
		return reference
	}
	for i, entry := range c.Env {
		expanded := variableReference.ReplaceAllStringFunc(entry.Value, resolve)
		if reference := "$(" + entry.Name + ")"; entry.ValueFrom == nil {
			known[reference] = expanded
		} else {
			delete(known, reference)
		}
		if entry.Name == name {
			value, path = expanded, c.path.Child("env").Index(i)
		}
	}
	return value, path
}
