package manifest

import (
	"bytes"
	"fmt"
	"regexp"

	yamltree "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Slip is valid YAML that kubectl sends as something else than it seems to say. Path is that of the map or list that
// holds it, and is empty at the top. Message has no value.
type Slip struct{ Path, Message string }

var (
	booleanWord = regexp.MustCompile(`^([yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF)$`)
	jsonComment = regexp.MustCompile(`(^|\s)(//|/\*\s)`)
)

// findSlips reads the text again, with the parser that shows what stood in quotes.
func findSlips(text []byte, documents []document) {
	decoder := yamltree.NewDecoder(bytes.NewReader(text))
	for i := range documents {
		var root yamltree.Node
		if decoder.Decode(&root) != nil {
			return // kubectl's parser has taken it, and that counts
		}
		for _, content := range root.Content {
			documents[i].slips = appendSlips(nil, nil, content)
		}
	}
}

func appendSlips(slips []Slip, path *field.Path, holder *yamltree.Node) []Slip {
	isMap := holder.Kind == yamltree.MappingNode
	for i, child := range holder.Content {
		bare := child.Kind == yamltree.ScalarNode && child.Style == 0
		switch {
		case len(slips) >= maxRepeats:
			return slips
		case bare && isMap && i%2 == 0 && booleanWord.MatchString(child.Value):
			slips = append(slips, Slip{pathText(path), fmt.Sprintf(
				"YAML turns the key %s in line %d into true or false; put quotes around it", child.Value, child.Line)})
		case bare && holder.Style&yamltree.FlowStyle != 0 && jsonComment.MatchString(child.Value):
			slips = append(slips, Slip{pathText(path), fmt.Sprintf("YAML takes the comment in line %d for text, together "+
				"with what follows it; start it with #, or put quotes around what is text", child.Line)})
		case !isMap:
			slips = appendSlips(slips, path.Index(i), child)
		case i%2 == 1:
			slips = appendSlips(slips, path.Child(holder.Content[i-1].Value), child)
		}
	}
	return slips
}

func pathText(path *field.Path) string {
	if path == nil {
		return ""
	}
	return path.String()
}
