package podtemplate

import (
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const everyInput = `roles: [master, data], heap: 1Gi, resources: {limits: {memory: 4Gi}, requests: {cpu: 500m}},
	config: {node: {attr.rack: a}}, storage: {ephemeral: true, size: 5Gi}, ` +
	`podTemplate: {metadata: {labels: {team: search}}}`

// A change to one of these hashes would restart every user's pods when they upgrade the operator.
func TestRevisionIDsNeverChange(t *testing.T) {
	assert.Equal(t, "5ffc62434e", inputsOf(t, specOf(t, "")).RevisionID())
	assert.Equal(t, "cc410d534d", inputsOf(t, specOf(t, everyInput)).RevisionID())
	assert.Equal(t, "aab26142b9", inputsOf(t, securedSpec(t, v1.OpenSearch, "2.19.1", "")).RevisionID())
	assert.Equal(t, "fb1ec7c2ec",
		inputsOf(t, securedSpec(t, v1.Elasticsearch, "8.19.4", extended)).WithKeystore("0a").RevisionID())
}

func TestWhatIsRenderedChangesOnlyOnPurpose(t *testing.T) {
	for golden, spec := range map[string]*v1.SearchClusterSpec{
		"testdata/default.yaml":  specOf(t, ""),
		"testdata/secured.yaml":  securedSpec(t, v1.OpenSearch, "2.19.1", ""),
		"testdata/extended.yaml": securedSpec(t, v1.Elasticsearch, "8.19.4", extended),
	} {
		revision := render(t, spec)
		template, err := revision.Template()
		require.NoError(t, err)
		stored := revision.ConfigMap()
		// The rendered hash covers these.
		maps.DeleteFunc(stored.Data, func(name, _ string) bool {
			return name == templateFile || strings.HasSuffix(name, ".sh")
		})
		rendered, err := yaml.Marshal(map[string]any{"configMap": stored, "template": template.Clone()})
		require.NoError(t, err)

		if *update {
			require.NoError(t, os.WriteFile(golden, rendered, 0o644))
		}
		expected, err := os.ReadFile(golden)
		require.NoError(t, err)
		assert.Equal(t, string(expected), string(rendered), "if this is meant, raise templateRevision and run with -update")
	}
}

func TestSpellingsOfTheSamePodShareARevision(t *testing.T) {
	for name, pair := range map[string][2]string{
		"master role's name": {"roles: [master]", "roles: [cluster_manager]"},
		"order of roles":     {"roles: [data, master]", "roles: [master, data]"},
		"default roles":      {"", "roles: [master, data, ingest]"},
		"default resources":  {"", "resources: {limits: {memory: 2048Mi}}, heap: 1Gi"},
		"nested settings":    {"config: {a: {b: 1}}", `config: {a.b: "1"}`},
		"count and size":     {"count: 1", "count: 5, storage: {size: 1Ti}"},
		"PVC metadata":       {"", "storage: {labels: {a: b}, annotations: {c: d}}"},
		"a constraint":       {"", "initOrder: [prepare, istio-init]"},
		"generated nulls":    {"", "podTemplate: {metadata: {creationTimestamp: null}, spec: {containers: null}}"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, render(t, specOf(t, pair[0])), render(t, specOf(t, pair[1])))
		})
	}
}

// Go walks a map in a new order each time, so a list that is made from one would restart pods at random.
func TestRenderingAgainGivesTheSameRevision(t *testing.T) {
	const many = `plugins: [b, a, c], config: {a: 1, b: {c: 2, d: 3}, e: 4}, resources: {limits: {cpu: 1, memory: 4Gi}},
		secureSettings: [{secretName: s3, entries: [{key: c, setting: c.c}, {key: a, setting: a.a}, ` +
		`{key: b, setting: b.b}]}, {secretName: gcs}],
		podTemplate: {metadata: {labels: {a: a, b: b, c: c}}, ` +
		`spec: {containers: [{name: engine, env: [{name: B, value: b}, {name: A, value: a}]}]}}`
	for product, version := range map[v1.Engine]string{v1.OpenSearch: "2.19.1", v1.Elasticsearch: "8.19.4"} {
		first := render(t, securedSpec(t, product, version, many))
		for range 20 {
			// Render would give what it has remembered.
			again, err := inputsOf(t, securedSpec(t, product, version, many)).render()
			require.NoError(t, err)
			require.Equal(t, first, again)
		}
	}
}

func TestEveryInputMakesANewRevision(t *testing.T) {
	seen := map[string]bool{}
	note := func(inputs Inputs) {
		assert.False(t, seen[inputs.RevisionID()], "%+v", inputs.hashed)
		seen[inputs.RevisionID()] = true
	}
	for _, fields := range []string{
		"", "roles: []", "heap: 512Mi", "resources: {requests: {cpu: 1}}", "config: {a: b}", "storage: {ephemeral: true}",
		"zone: a", "storage: {ephemeral: true, size: 1Gi}", "podTemplate: {metadata: {labels: {a: b}}}",
	} {
		note(inputsOf(t, specOf(t, fields)))
	}
	for _, change := range []func(*v1.SearchClusterSpec){
		func(spec *v1.SearchClusterSpec) { spec.Version = "3.5.0" },
		func(spec *v1.SearchClusterSpec) { spec.Image = "example.com/search:1" },
		func(spec *v1.SearchClusterSpec) { spec.Config = specOf(t, "config: {c: d}").NodeSets[0].Config },
	} {
		spec := specOf(t, "")
		change(spec)
		note(inputsOf(t, spec))
	}
	spec := specOf(t, "")
	restarted, err := InputsOf("logs", spec, &spec.NodeSets[0], "now")
	require.NoError(t, err)
	note(restarted)
}

func TestHeap(t *testing.T) {
	for fields, expected := range map[string]string{
		"":                                     "1Gi",
		"heap: 300Mi":                          "300Mi",
		"resources: {limits: {memory: 128Gi}}": "31Gi",
		"resources: {requests: {memory: 8Gi}}": "4Gi",
		"resources: {requests: {cpu: 1}}":      "1Gi",
		"podTemplate: {spec: {containers: [{name: engine, resources: {limits: {memory: 6Gi}}}]}}":                   "3Gi",
		"podTemplate: {spec: {containers: [{name: engine, env: [{name: OPENSEARCH_JAVA_OPTS, value: -Xmx600m}]}]}}": "600Mi",
	} {
		size := resource.MustParse(expected)
		assert.Equal(t, size.Value(), inputsOf(t, specOf(t, fields)).HeapBytes(), fields)
	}
}
