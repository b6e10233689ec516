package validate

import (
	"strings"
	"unicode"
)

// shown is the part of a key that a message may show. What follows a separator may be the value,
// written on the wrong side of the colon.
func shown(key string) string {
	if i := strings.IndexFunc(key, func(r rune) bool { return r == '=' || r == ':' || unicode.IsSpace(r) }); i >= 0 {
		return key[:i]
	}
	return key
}

// ShownPath cuts a field path where a value may have slipped into one of its keys.
func ShownPath(path string) string {
	cut := shown(path)
	if cut != path && strings.LastIndex(cut, "[") > strings.LastIndex(cut, "]") {
		return cut + "]"
	}
	return cut
}
