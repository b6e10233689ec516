// Package manifest reads Kubernetes objects from YAML or JSON, as people and tools save it.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	strictjson "sigs.k8s.io/json"
)

const maxBytes = 16 << 20

// Object is one object of a manifest.
type Object struct {
	unstructured.Unstructured
	// Repeated lists the paths of keys that stand twice in one map. The last value was kept.
	Repeated []string
	// Slips lists what YAML has read otherwise than it was likely meant.
	Slips []Slip
}

type document struct {
	value    any
	repeated []string
	slips    []Slip
}

// Read reads every object, including the items of lists.
func Read(input io.Reader) ([]Object, error) {
	// PowerShell redirects output as UTF-16, and Windows editors put a mark before UTF-8.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("is larger than %d MiB; split it into several files", maxBytes>>20)
	}
	// Files that were joined keep their marks.
	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
	documents, err := readJSON(text)
	if err != nil && !errors.As(err, &tooLargeError{}) {
		if documents, err = readYAML(text); err == nil {
			findSlips(text, documents)
		}
	}
	if errors.As(err, &tooLargeError{}) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("is neither YAML nor JSON: %w%s", err, hint(text))
	}
	var objects []Object
	for i, document := range documents {
		if objects, err = appendObjects(objects, document); err != nil {
			return nil, fmt.Errorf("document %d %w", i+1, err)
		}
	}
	return objects, nil
}

var (
	bareTemplate = regexp.MustCompile(`(?m)(^|[:-] ) *\{\{`)
	// consoleSyntax is what the console of Kibana and Dashboards takes beyond JSON.
	consoleSyntax = regexp.MustCompile(`[,{\[]\s+(//|/\*)|: *"""`)
)

// hint names the usual causes that the parser's words do not.
func hint(text []byte) string {
	switch {
	case bytes.ContainsRune(text, 0):
		return "; save the file as UTF-8"
	case bytes.Contains(text, []byte("\n\t")):
		return "; indent YAML with spaces, not tabs"
	case bytes.HasPrefix(text, []byte("```")) || bytes.Contains(text, []byte("\n```")):
		return "; remove the lines of Markdown that start with ```"
	case bytes.ContainsRune(text, '\u00a0'):
		return "; replace its no-break spaces with plain ones"
	case bareTemplate.Match(text):
		return "; YAML reads {{ as the start of a map, so put quotes around such a value, or render the template first"
	case consoleSyntax.Match(text):
		return `; only Dev Tools takes // comments and """, so write # for a comment, and a string in single quotes`
	}
	return ""
}

func readJSON(text []byte) ([]document, error) {
	var documents []document
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		var read document
		repeats, err := strictjson.UnmarshalStrict(raw, &read.value, strictjson.DisallowDuplicateFields)
		if err != nil {
			return nil, err
		}
		if err := checkNesting(read.value); err != nil {
			return nil, err
		}
		for _, repeat := range repeats {
			if at := strictjson.FieldError(nil); errors.As(repeat, &at) {
				read.repeated = append(read.repeated, at.FieldPath())
			}
		}
		documents = append(documents, read)
	}
}

func appendObjects(objects []Object, read document) ([]Object, error) {
	items, isList := read.value.([]any)
	itemsPath := ""
	if fields, isMap := read.value.(map[string]any); isMap {
		object := Object{unstructured.Unstructured{Object: fields}, read.repeated, read.slips}
		if !object.IsList() || !strings.HasSuffix(object.GetKind(), "List") {
			return append(objects, object), nil
		}
		items, itemsPath = fields["items"].([]any), "items"
	} else if !isList && read.value != nil {
		return nil, errors.New("is not a Kubernetes object; it needs apiVersion and kind")
	}
	for i, item := range items {
		var err error
		if objects, err = appendObjects(objects, read.part(fmt.Sprintf("%s[%d].", itemsPath, i), item)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// part is the value whose paths start with a prefix.
func (d document) part(prefix string, value any) document {
	part := document{value: value}
	for _, path := range d.repeated {
		if rest, within := strings.CutPrefix(path, prefix); within {
			part.repeated = append(part.repeated, rest)
		}
	}
	for _, slip := range d.slips {
		if rest, within := strings.CutPrefix(slip.Path, prefix); within {
			part.slips = append(part.slips, Slip{rest, slip.Message})
		}
	}
	return part
}

// ReadValue reads one YAML document that is no object, such as a config file.
func ReadValue(text string) (any, error) {
	documents, err := readYAML([]byte(text))
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0].value, nil
}
