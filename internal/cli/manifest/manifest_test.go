package manifest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const asYAML, a, b = "kind: A\nsize: 1\n---\nkind: B\n", `{"kind": "A", "size": 1}`, `{"kind": "B"}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asYAML)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"YAML":             asYAML,
		"CRLF":             strings.ReplaceAll(asYAML, "\n", "\r\n"),
		"byte order marks": "\ufeff" + strings.Replace(asYAML, "kind: B", "\ufeffkind: B", 1),
		"UTF-16":           utf16,
		"empty documents":  "---\n# a note\n---\n" + asYAML + "...\n---\n",
		"merged anchor":    "<<: &base {kind: X, size: 1}\nkind: A\n--- {kind: B}",
		"JSON in a row":    "\ufeff" + a + "\n\t" + b,
		"JSON array":       "[" + a + "," + b + "]",
		"JSON documents":   a + "\n---\n" + b,
		"List":             `{"kind": "List", "items": [` + a + "," + b + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := Read(strings.NewReader(text))
			require.NoError(t, err)
			require.Len(t, objects, 2)
			assert.Equal(t, map[string]any{"kind": "A", "size": int64(1)}, objects[0].Object)
			assert.Empty(t, objects[0].Repeated)
			assert.Equal(t, "B", objects[1].GetKind())
		})
	}
}

func TestRepeatedKeysAreListed(t *testing.T) {
	for _, text := range []string{
		"spec: {sets: [{a: 1, a: 2}]}",
		`{"spec": {"sets": [{"a": 1, "a": 2}]}}`,
		"{kind: List, items: [{spec: {sets: [{a: 1, a: 2}]}}]}",
	} {
		objects, err := Read(strings.NewReader(text))
		require.NoError(t, err)
		require.Len(t, objects, 1)
		assert.Equal(t, []string{"spec.sets[0].a"}, objects[0].Repeated, text)
	}
}

func TestSlipsAreListed(t *testing.T) {
	for text, want := range map[string]string{
		"a: {b: {x: 1, y: 2}}":                      "a.b: YAML turns the key y in line 1",
		"---\n---\na:\n- Off: 1":                    "a[0]: YAML turns the key Off in line 4",
		"{kind: List, items: [{a: {n: 1}}]}":        "a: YAML turns the key n",
		"a: {\"b\": 1, // hunter2\n  \"c\":\"d\"}":  "a: YAML takes the comment in line 1",
		"a: [\"b\",\n  // hunter2\n  \"c\"]":        "a: YAML takes the comment in line 2",
		"a: {\"b\": 1 /* hunter2 */}":               "a: YAML takes the comment",
		`a: {"y": on, true: 1, "//": "b // c"}`:     "",
		"a: [https://example.com, /*]\nb: c // d\n": "",
	} {
		objects, err := Read(strings.NewReader(text))
		require.NoError(t, err, text)
		require.Len(t, objects, 1)
		if want == "" {
			assert.Empty(t, objects[0].Slips, text)
			continue
		}
		require.Len(t, objects[0].Slips, 1, text)
		said := objects[0].Slips[0].Path + ": " + objects[0].Slips[0].Message
		assert.True(t, strings.HasPrefix(said, want), said)
		assert.NotContains(t, said, "hunter2")
	}
}

func TestErrorsNameTheCauseAndShowNoValue(t *testing.T) {
	for says, text := range map[string]string{
		"line 4":                  "a: 1\n---\nb: 1\nc: d: hunter2\n",
		"Markdown":                "```yaml\na: 1\n```\n",
		"no-break spaces":         "a:\u00a01\nb: 2\n",
		"not tabs":                "a:\n\tb: hunter2\n",
		"save the file as UTF-8":  "a\x00:\x00",
		"document 2 is not":       "a: 1\n---\nhunter2\n",
		"cannot decode":           "a: !!int hunter2",
		"invalid map key":         "a: {{ hunter2 }}",
		"render the template":     "a:\n- {{ hunter2 }}",
		"write # for a comment":   "a: { // hunter2\n  \"b\": [{\"c\": 1}]}",
		"single quotes":           `a: {"b": """hunter2"""}`,
		"Kubernetes cannot store": "a: .inf",
		"larger than 16 MiB":      strings.Repeat("#", maxBytes+1),
	} {
		_, err := Read(strings.NewReader(text))
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
