package plugin

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/cases"
	"github.com/shardwarden/shardwarden/test/repo"
)

const plain = `apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata: {name: logs}
spec:
  engine: OpenSearch
  version: 2.19.1
  nodeSets:
  - {name: all, count: 3}
`

func runCheck(t *testing.T, stdin string, arguments ...string) (int, string) {
	t.Helper()
	var output bytes.Buffer
	code := Run(t.Context(), append([]string{"check"}, arguments...), strings.NewReader(stdin), &output, &output)
	return code, output.String()
}

func saved(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "manifest.yaml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }

func TestCases(t *testing.T) {
	for _, test := range cases.All(t) {
		t.Run(test.Name, func(t *testing.T) {
			arguments := []string{"-f", "-"}
			if test.From != nil {
				arguments = append(arguments, "--from", saved(t, cases.JSON(t, test.From)))
			}
			code, output := runCheck(t, cases.JSON(t, test.To), arguments...)
			t.Log(output)
			require.NotEqual(t, exitFailed, code)
			test.Verify(t, code == exitOK, output)
		})
	}
}

func TestSamplesAreAdmitted(t *testing.T) {
	code, output := runCheck(t, "", "-f", repo.Path("config", "samples"))
	assert.Equal(t, exitOK, code, output)
	assert.NotContains(t, output, "Warning")
}

func TestOutcomes(t *testing.T) {
	for name, test := range map[string]struct {
		input, from string
		code        int
		says        []string
		never       string
	}{
		"other kinds mixed in": {input: "apiVersion: v1\nkind: Namespace\n---\n" + plain,
			says: []string{`SearchCluster "logs" is admitted`}},
		"one of two refused": {input: changed("count: 3", "count: 0") + "---\n" + changed("logs", "other"), code: exitRefused,
			says: []string{`"logs" is refused`, `"other" is admitted`}},
		"both stages at once": {
			input: changed("count: 3", "count: 3, cuont: 1, heap: 4Gi", "{name: logs}", "{name: logs, lables: {}}"),
			code:  exitRefused,
			says:  []string{"spec.nodeSets[0].cuont: Forbidden: unknown field", "metadata.lables", "[heap-fits]"}},
		"rules beside a value of the wrong type": {input: changed("count: 3", "count: three, heap: 4Gi"),
			code: exitRefused, says: []string{"spec.nodeSets[0].count", "[heap-fits]"}, never: "[electable-master]"},
		"key given twice": {input: plain + "  version: 2.19.2\n", code: exitRefused,
			says: []string{"spec.version: Forbidden: given twice"}},
		"mistyped apiVersion": {input: changed("dev/v1", "dev/v2"), code: exitRefused,
			says: []string{"apiVersion: Unsupported value"}},
		"no name": {input: changed("{name: logs}", "{}"), code: exitRefused,
			says: []string{"metadata.name: Required"}},
		"no spec": {input: strings.Split(plain, "spec:")[0], code: exitRefused,
			says: []string{"spec: Required"}, never: "[supported-version]"},
		"generated name": {input: changed("name: logs", "generateName: logs-")},
		"earlier self from kubectl get": {input: changed("2.19.1", "2.18.0"),
			from: changed("{name: logs}", "{name: logs, namespace: prod, resourceVersion: '7'}") +
				"status: {phase: Running}\n",
			code: exitRefused, says: []string{"[no-downgrade]"}},
		"no earlier self": {input: changed("2.19.1", "2.18.0"), from: changed("logs", "other"),
			says: []string{"Warning: --from has no SearchCluster"}},
		"ambiguous earlier self": {input: plain, code: exitFailed, says: []string{"metadata.namespace"},
			from: changed("logs", "logs, namespace: a") + "---\n" + changed("logs", "logs, namespace: b")},
		"schema fault left alone": {input: changed("count: 3", "count: 2000, heap: 512Mi"),
			from: changed("count: 3", "count: 2000")},
		"unreadable earlier self": {input: plain, from: changed("count: 3", "count: three"), code: exitFailed,
			says: []string{"earlier SearchCluster"}},
		"hidden by a missing separator": {input: plain + "---\n" + plain + "apiVersion: v1\nkind: Service\n",
			code: exitFailed, says: []string{"put a line with --- between"}},
		"a key that YAML changes": {input: plain + "  config: {node: {attr: {y: a}}}\n",
			says: []string{`Warning: SearchCluster "logs": spec.config.node.attr: YAML turns the key y in line 9`}},
		"a chart's config file": {input: plain + "  config: {opensearch.yml: 'a.secret_key: hunter2'}\n",
			code: exitRefused, says: []string{"spec.config[opensearch.yml]: names a file"}, never: "hunter2"},
		"a chart's config file as a map": {input: plain + "  config: {opensearch.yml: {a: b}}\n",
			code: exitRefused, says: []string{"names a file"}},
		"off without quotes": {input: plain + "  clusterSettings: {logger.a: off}\n",
			code: exitRefused, says: []string{`write "off"`}},
		"off in quotes": {input: plain + "  clusterSettings: {logger.a: 'off'}\n"},
		"a version that is a number": {input: changed("2.19.1", "2.19"), code: exitRefused,
			says: []string{"spec.version", "write all three"}},
		"a label that is a number": {input: changed("{name: logs}", "{name: logs, labels: {version: 2.19}}"),
			code: exitRefused, says: []string{"metadata.labels[version]", "put quotes around it"}},
		"a name that is a number": {input: changed("name: all", "name: 1"), code: exitRefused,
			says: []string{"spec.nodeSets[0].name", "put quotes around it"}},
		"a count in quotes": {input: changed("count: 3", "count: '3'"), code: exitRefused, says: []string{"without quotes"}},
		"no cluster":        {input: "kind: Namespace\n", code: exitFailed, says: []string{"no SearchCluster"}},
		"not YAML":          {input: "a: [", code: exitFailed, says: []string{"standard input", "line 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			arguments := []string{"-f", "-"}
			if test.from != "" {
				arguments = append(arguments, "--from", saved(t, test.from))
			}
			code, output := runCheck(t, test.input, arguments...)
			assert.Equal(t, test.code, code, output)
			for _, words := range test.says {
				assert.Contains(t, output, words)
			}
			if test.never != "" {
				assert.NotContains(t, output, test.never)
			}
		})
	}
}

func TestMisuseExitsWithTwo(t *testing.T) {
	for says, arguments := range map[string][]string{
		"no input":         {},
		"no such file":     {"-f", filepath.Join(t.TempDir(), "absent.yaml")},
		"cannot both read": {"-f", "-", "--from", "-"},
		"unknown flag":     {"--form", "a"},
	} {
		code, output := runCheck(t, plain, arguments...)
		assert.Equal(t, exitFailed, code, output)
		assert.Contains(t, output, says)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(plain, "")
	f.Add(plain+"  config: &a {node: {attr.a: [1, b]}}\n---\n- {kind: List, items: []}", plain)
	for i, test := range cases.All(f) {
		if i%8 == 0 {
			f.Add(cases.JSON(f, test.To), cases.JSON(f, test.From))
		}
	}
	f.Fuzz(func(t *testing.T, input, from string) {
		code, output := runCheck(t, input, "-f", "-", "--from", saved(t, from))
		says := map[int]string{exitOK: "is admitted", exitRefused: "is refused", exitFailed: "Error: "}
		assert.Contains(t, output, says[code])
	})
}
