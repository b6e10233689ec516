// Package cases holds edits with the verdict that admission must give, for every place that gives one.
package cases

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

// FileVariable names a file to use in place of the built-in cases. It holds one Case in each document.
const FileVariable = "SHARDWARDEN_CASES"

// Secret stands in the cases wherever a value could be one. No output may show it.
const Secret = "hunter2"

//go:embed *.yaml
var builtIn embed.FS

// Case is an edit and its verdict.
type Case struct {
	Name string
	// Verdict is reject, warn or accept. An accepted edit gives no warning.
	Verdict string
	// Field, Rule and Says must each be in the output, if they are given.
	Field, Rule, Says string
	// From is nil for a new cluster.
	From, To map[string]any
}

// shorthand is a case of cases.yaml, which says how to read it.
type shorthand struct {
	Name, Reject, Warn, Field, Says string
	Engine                          v1.Engine
	From, To                        map[string]any
}

// All lists the cases.
func All(t testing.TB) []Case {
	t.Helper()
	if file := os.Getenv(FileVariable); file != "" {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		return read[Case](t, text)
	}
	files, err := builtIn.ReadDir(".")
	require.NoError(t, err)
	var written []shorthand
	for _, file := range files {
		text, err := builtIn.ReadFile(file.Name())
		require.NoError(t, err)
		written = append(written, read[shorthand](t, text)...)
	}
	var all []Case
	for _, short := range written {
		for _, engine := range []v1.Engine{v1.OpenSearch, v1.Elasticsearch} {
			if short.Engine == "" || short.Engine == engine {
				all = append(all, short.expand(engine))
			}
		}
	}
	return all
}

func read[T any](t testing.TB, text []byte) []T {
	t.Helper()
	documents, err := manifest.Read(bytes.NewReader(text))
	require.NoError(t, err)
	require.NotEmpty(t, documents)
	list := make([]T, len(documents))
	for i, document := range documents {
		decoder := json.NewDecoder(strings.NewReader(JSON(t, document.Object)))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(&list[i]), "case %d", i+1)
	}
	return list
}

func (s shorthand) expand(engine v1.Engine) Case {
	full := Case{
		Name:    fmt.Sprintf("%s (%s)", s.Name, engine),
		Verdict: "accept",
		Field:   s.Field,
		Rule:    cmp.Or(s.Reject, s.Warn),
		Says:    s.Says,
	}
	if s.Reject != "" {
		full.Verdict = "reject"
	} else if s.Warn != "" {
		full.Verdict = "warn"
	}
	if s.From != nil {
		full.From = cluster(engine, s.From)
	}
	full.To = cluster(engine, s.From, s.To)
	return full
}

func cluster(engine v1.Engine, changes ...map[string]any) map[string]any {
	metadata := map[string]any{"name": "logs"}
	versions := map[v1.Engine]string{v1.OpenSearch: "2.19.1", v1.Elasticsearch: "8.19.4"}
	spec := map[string]any{"engine": engine, "version": versions[engine]}
	sets := []map[string]any{
		{"name": "masters", "count": 3, "roles": []any{"master"}},
		{"name": "data", "count": 3, "roles": []any{"data"}},
	}
	for _, change := range changes {
		for _, key := range slices.Sorted(maps.Keys(change)) {
			fields, _ := change[key].(map[string]any)
			name, isSet := strings.CutPrefix(key, "+")
			at := slices.IndexFunc(sets, func(set map[string]any) bool { return set["name"] == name })
			switch {
			case key == "metadata":
				maps.Copy(metadata, fields)
			case !isSet:
				spec[key] = change[key]
			case fields == nil:
				sets = slices.Delete(sets, at, at+1)
			case at < 0:
				sets = append(sets, map[string]any{"name": name})
				maps.Copy(sets[len(sets)-1], fields)
			default:
				maps.Copy(sets[at], fields)
			}
		}
	}
	spec["nodeSets"] = sets
	return map[string]any{"apiVersion": v1.GroupVersion.String(), "kind": v1.Kind, "metadata": metadata, "spec": spec}
}

// JSON makes a manifest of an object.
func JSON(t testing.TB, object map[string]any) string {
	t.Helper()
	text, err := json.Marshal(object)
	require.NoError(t, err)
	return string(text)
}

var warning = regexp.MustCompile(`(?m)^Warning: .*$`)

// Verify compares the case with what a command did and printed.
func (c Case) Verify(t testing.TB, admitted bool, output string) {
	t.Helper()
	require.Contains(t, []string{"reject", "warn", "accept"}, c.Verdict)
	require.Equal(t, c.Verdict != "reject", admitted, output)
	assert.NotContains(t, output, Secret)
	relevant := strings.Join(warning.FindAllString(output, -1), "\n")
	if admitted {
		assert.Equal(t, c.Verdict == "warn", relevant != "", output)
	} else {
		relevant = warning.ReplaceAllString(output, "")
	}
	assert.Contains(t, relevant, c.Field)
	assert.Contains(t, relevant, c.Says)
	// The API server does not name its schema.
	if c.Rule != "" && c.Rule != "schema" {
		assert.Contains(t, relevant, "["+c.Rule+"]")
	}
}
