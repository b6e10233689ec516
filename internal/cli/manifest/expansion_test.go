package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatWouldFillTheMemoryIsRefused(t *testing.T) {
	large, aliases := strings.Repeat("x", 100_000), strings.Repeat("*a, ", 100)
	deep := func(open, end string) string {
		items := "[" + strings.Repeat("1,", 5000) + "1]"
		return `{"a": ` + strings.Repeat(open, 5000) + items + strings.Repeat(end, 5000) + "}"
	}
	for name, test := range map[string]struct{ text, says string }{
		"aliases of a string": {
			fmt.Sprintf("a: &a %s\nb: [%s]", large, aliases), "line 2: its aliases stand for more than 4 MiB",
		},
		"of binary data": {fmt.Sprintf("a: &a !!binary %s\nb: [%s]", large, aliases), "aliases stand for"},
		"of aliases": {
			fmt.Sprintf("a: &a %s\nb: &b [*a, *a, *a, *a, *a, *a, *a]\nc: [*b, *b, *b, *b, *b, *b, *b]", large), "line 3",
		},
		"merged maps": {
			fmt.Sprintf("a: &a {k: %s}\nb: [%s]", large, strings.Repeat("{<<: *a}, ", 100)), "aliases stand for",
		},
		"across documents": {
			strings.Repeat(fmt.Sprintf("a: &a %s\nb: [%s]\n---\n", large[:10_000], aliases), 10), "aliases stand for",
		},
		"tiny items": {"a: [" + strings.Repeat("[],", 600_000) + "]", "more than a million"},
		"deep YAML":  {deep("{a: ", "}"), "nested too deeply"},
		"deep JSON":  {deep(`{"a": `, "}"), "nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read(strings.NewReader(test.text))
			require.ErrorContains(t, err, test.says)
			assert.NotContains(t, err.Error(), "neither YAML")
		})
	}
}

func TestOrdinaryAliasesAreExpanded(t *testing.T) {
	objects, err := Read(strings.NewReader("a: &a {k: v}\nb: {<<: *a, l: w}"))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"k": "v", "l": "w"}, objects[0].Object["b"])

	_, err = Read(strings.NewReader("a: &a [*a]"))
	require.ErrorContains(t, err, "contains itself")
}
