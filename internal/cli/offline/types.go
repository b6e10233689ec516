package offline

import (
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/pkg/validate"
)

const needsQuotes = "YAML reads it as a number or a boolean, so put quotes around it"

// wrongType is all that the schema's library tells of the two types.
var wrongType = regexp.MustCompile(`must be of type (\w+): "(\w+)"$`)

// typeAdvice adds the way out to the API server's words for a value of the wrong type.
func typeAdvice(err *field.Error) string {
	types := wrongType.FindStringSubmatch(err.Detail)
	if types == nil {
		return ""
	}
	switch wanted, found := types[1], types[2]; {
	case err.Field == "spec.version":
		return "; YAML reads fewer than three numbers as one, so write all three, such as 2.19.1"
	case wanted == "string" && found != "object" && found != "array":
		return "; " + needsQuotes
	case wanted == "object" && found == "string":
		return "; write the map itself, in YAML or JSON, with no |, quotes or request line before it"
	case wanted == "object":
		return "; write a map, with a name and a colon before each value"
	case wanted == "array":
		return "; write a list, with a dash before each item"
	case wanted == "integer":
		return "; write a whole number, without quotes"
	case wanted == "boolean":
		return "; write true or false, without quotes"
	}
	return ""
}

// unquotedMetadata names the fields that the decoder of metadata refuses without naming them.
func unquotedMetadata(object map[string]any) (errs field.ErrorList) {
	check := func(path *field.Path, value any) {
		switch value.(type) {
		case bool, int64, float64:
			errs = append(errs, field.TypeInvalid(field.NewPath(validate.ShownPath(path.String())), field.OmitValueType{},
				"must be text; "+needsQuotes))
		}
	}
	metadata, _ := object["metadata"].(map[string]any)
	for _, key := range []string{"name", "namespace"} {
		check(field.NewPath("metadata", key), metadata[key])
	}
	for _, section := range []string{"labels", "annotations"} {
		entries, _ := metadata[section].(map[string]any)
		for key, value := range entries {
			check(field.NewPath("metadata", section).Key(key), value)
		}
	}
	return errs
}
