// Package manifest reads Kubernetes objects from YAML or JSON, as people and tools save it.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
}

type document struct {
	value    any
	repeated []string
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
		documents, err = readYAML(text)
	}
	if errors.As(err, &tooLargeError{}) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("is neither YAML nor JSON: %w%s", err, hint(text))
	}
	var objects []Object
	for i, document := range documents {
		if objects, err = appendObjects(objects, document.value, document.repeated); err != nil {
			return nil, fmt.Errorf("document %d %w", i+1, err)
		}
	}
	return objects, nil
}

// hint names the usual causes that cannot be seen on a screen.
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

func appendObjects(objects []Object, value any, repeated []string) ([]Object, error) {
	items, isList := value.([]any)
	itemsPath := ""
	if fields, isMap := value.(map[string]any); isMap {
		object := Object{unstructured.Unstructured{Object: fields}, repeated}
		if !object.IsList() || !strings.HasSuffix(object.GetKind(), "List") {
			return append(objects, object), nil
		}
		items, itemsPath = fields["items"].([]any), "items"
	} else if !isList && value != nil {
		return nil, errors.New("is not a Kubernetes object; it needs apiVersion and kind")
	}
	for i, item := range items {
		var within []string
		for _, path := range repeated {
			if rest, ok := strings.CutPrefix(path, fmt.Sprintf("%s[%d].", itemsPath, i)); ok {
				within = append(within, rest)
			}
		}
		var err error
		if objects, err = appendObjects(objects, item, within); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// ReadValue reads one YAML document that is no object, such as a config file.
func ReadValue(text string) (any, error) {
	documents, err := readYAML([]byte(text))
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0].value, nil
}
