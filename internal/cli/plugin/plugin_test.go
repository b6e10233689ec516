package plugin

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/repo"
)

func run(t *testing.T, stdin string, arguments ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	code = Run(t.Context(), arguments, strings.NewReader(stdin), &out, &errs)
	return code, out.String(), errs.String()
}

func TestBadUseNamesTheWayOut(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for arguments, want := range map[string]string{
		"status":            "no Kubernetes cluster is configured; set KUBECONFIG",
		"status logs -A":    "leave out the name, or use -n",
		"status -o wide":    "use json or yaml",
		"restart":           "name one cluster, as in: kubectl shardwarden restart logs",
		"plan":              "name a file with -f",
		"convert":           "name a file with -f",
		"convert -f -":      "nothing to convert in -; it needs an Elasticsearch",
		"staus":             "Did you mean this?\n\tstatus",
		"convert -f absent": "no such file",
	} {
		code, stdout, stderr := run(t, plain, strings.Fields(arguments)...)

		assert.Equal(t, exitFailed, code, arguments)
		assert.Empty(t, stdout, arguments)
		assert.Contains(t, stderr, want, arguments)
	}
}

func TestVersion(t *testing.T) {
	_, byFlag, _ := run(t, "", "--version")
	_, byCommand, _ := run(t, "", "version")

	assert.Regexp(t, `^kubectl-shardwarden \S+ \(go`, byFlag)
	assert.Equal(t, byFlag, byCommand)
}

func TestCompletionForKubectlAndForTheShell(t *testing.T) {
	_, offered, _ := run(t, "", Arguments([]string{"/usr/bin/kubectl_complete-shardwarden", "res"})...)
	assert.Regexp(t, `^restart\t.*\nresume\t.*\n:4\n$`, offered)

	_, script, _ := run(t, "", Arguments([]string{"kubectl-shardwarden", "completion", "bash"})...)
	assert.Contains(t, script, "-F __start_kubectl-shardwarden kubectl-shardwarden\n")
}

func TestCheckAsJSON(t *testing.T) {
	code, stdout, stderr := run(t, changed("count: 3", "roles: [data]"), "check", "-f", "-", "-o", "json")

	var printed list[verdict]
	require.NoError(t, json.Unmarshal([]byte(stdout), &printed))
	assert.Equal(t, exitRefused, code)
	assert.Empty(t, stderr)
	require.Len(t, printed.Items, 1)
	require.Len(t, printed.Items[0].Errors, 1)
	assert.Equal(t, "electable-master", printed.Items[0].Errors[0].Rule)
}

func TestWhatConvertPrintsPassesCheck(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}"
	samples := repo.Path("internal/cli/convert/testdata")
	for _, format := range []string{"yaml", "json"} {
		code, stdout, stderr := run(t, secret, "convert",
			"-f", samples+"/eck.yaml", "-f", "-", "-f", samples+"/opensearch.yaml", "-o", format)

		require.Equal(t, exitOK, code, stderr)
		assert.Contains(t, stderr, "Secret \"login\" is skipped\n")
		assert.Contains(t, stderr, "* spec.podDisruptionBudget: ")
		assert.NotContains(t, stdout+stderr, "hunter2")
		code, stdout, stderr = run(t, stdout, "check", "-f", "-")
		assert.Equal(t, exitOK, code, stderr)
		assert.Equal(t, "SearchCluster \"shop/orders\" is admitted\nSearchCluster \"observe/logs\" is admitted\n", stdout)
	}
}

func TestConvertSaysWhenTheResultNeedsAnEdit(t *testing.T) {
	code, stdout, stderr := run(t, `{apiVersion: opensearch.org/v1, kind: OpenSearchCluster, metadata: {name: logs},
  spec: {general: {version: 2.19.1}, nodePools: [{component: data, roles: [data]}]}}`, "convert", "-f", "-")

	assert.Equal(t, exitRefused, code)
	assert.Contains(t, stdout, "kind: SearchCluster")
	assert.Contains(t, stderr, "[electable-master]")
}

func TestAWarningIsTakenApartWithoutLoss(t *testing.T) {
	for text, want := range map[string]finding{
		"spec.nodeSets[0]: two masters: one too few [two-masters]": {
			"two-masters", "spec.nodeSets[0]", "two masters: one too few",
		},
		"the running cluster was not fully checked (a: b)": {
			Message: "the running cluster was not fully checked (a: b)",
		},
	} {
		assert.Equal(t, want, findingIn(text))
		assert.Equal(t, text, want.String())
	}
}

func TestAFileCannotSteerTheTerminal(t *testing.T) {
	for command, input := range map[string]string{
		"check": plain + `  "\e[2J\u009b": x`,
		"convert": `{apiVersion: v1, kind: "\e[2J"}
---
{apiVersion: opensearch.org/v1, kind: OpenSearchCluster, metadata: {name: "\e[2J"},
 spec: {general: {version: 2.19.1, serviceName: a, "\e[2J": x}}}`,
	} {
		_, stdout, stderr := run(t, input, command, "-f", "-")

		assert.Contains(t, stderr, "[2J", command)
		assert.NotRegexp(t, `[\x1b\x{9b}]`, stdout+stderr, command)
	}
}
