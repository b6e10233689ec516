package convert

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/test/repo"
)

var update = flag.Bool("update", false, "rewrite the expected conversions of the layouts")

func layout(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(repo.Path("test/layouts", name+".yaml"))
	require.NoError(t, err)
	return string(text)
}

var layouts = []string{"elastic-chart", "opensearch-chart", "bitnami-chart", "by-hand"}

func TestLayouts(t *testing.T) {
	for _, name := range layouts {
		t.Run(name, func(t *testing.T) {
			result, output := converted(t, layout(t, name))

			for _, remark := range slices.Concat(result.Dropped, result.Notes) {
				output += "# " + remark.String() + "\n"
			}
			if *update {
				require.NoError(t, os.WriteFile("testdata/"+name+".converted.yaml", []byte(output), 0o600))
			}
			assert.Equal(t, sample(t, name+".converted.yaml"), output)
			assertAdmitted(t, result)
		})
	}
}

func statefulSet(name, pod, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s}, spec: {replicas: 3,
		volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {%s containers: [{name: main, %s}]}}}}`+"\n---\n",
		name, pod, container)
}

const (
	mountsData = "volumeMounts: [{name: data, mountPath: /usr/share/opensearch/data}],"
	runsEngine = "image: 'opensearchproject/opensearch:2.19.1'," + mountsData
)

func TestStatefulSetsAreGroupedByTheirCluster(t *testing.T) {
	in := func(cluster string) string { return runsEngine + "env: [{name: cluster.name, value: " + cluster + "}]" }

	sources := sourcesIn(t, statefulSet("a-hot", "", in("a"))+statefulSet("b-all", "", in("b"))+
		statefulSet("a-warm", "", in("a"))+statefulSet("db", "", "image: postgres")+
		statefulSet("ui", "", "image: opensearchproject/opensearch-dashboards"))

	require.Len(t, sources, 2)
	result, err := Convert(sources[0], Known{})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a-hot": "hot", "a-warm": "warm"}, result.Sets)
}

func TestUnrelatedStatefulSetsStayApart(t *testing.T) {
	const named = "{name: cluster.name, value: '${NAME}'}, {name: NAME, value: "
	for _, variables := range [][2]string{
		{"{name: discovery.type, value: single-node}", "{name: discovery.type, value: single-node}"},
		{named + "a}", named + "b}"},
	} {
		var names []any
		for _, source := range sourcesIn(t, statefulSet("search-a", "", runsEngine+"env: ["+variables[0]+"]")+
			statefulSet("search-b", "", runsEngine+"env: ["+variables[1]+"]")) {
			result, err := Convert(source, Known{})
			require.NoError(t, err)
			names = append(names, result.Manifest["metadata"].(map[string]any)["name"])
		}
		assert.Equal(t, []any{"search-a", "search-b"}, names)
	}

	result, _ := converted(t, statefulSet("a-hot", "", runsEngine)+statefulSet("a-warm", "", runsEngine))
	assert.Contains(t, fmt.Sprint(result.Notes), "shows no cluster.name")
}

func TestWhatAStatefulSetSays(t *testing.T) {
	for name, test := range map[string]struct{ pod, container, comesOut, listed string }{
		"a mirror": {"", "image: 'example.com:5000/opensearch:2.19.1-a'," + mountsData,
			"image: example.com:5000/opensearch:2.19.1-a", ""},
		"Bitnami's image": {"securityContext: {fsGroup: 1001},",
			"image: 'bitnamilegacy/opensearch:2.19.1-debian-12-r0', volumeMounts: [{name: data, mountPath: " +
				"/bitnami/opensearch/data}]",
			"enabled: false", "securityContext.fsGroup"},
		"plugins in the command": {"", runsEngine + "command: [sh, -c, 'bin/opensearch-plugin install -b analysis-icu; run']",
			"- analysis-icu", "command"},
		"a keystore": {`volumes: [{name: s3, secret: {secretName: backup,
			items: [{key: id, path: s3.client.a.access_key}]}}], initContainers: [{name: keystore, image: a,
			command: [sh, -c, opensearch-keystore create], volumeMounts: [{name: s3, mountPath: /a}]}],`, runsEngine,
			"setting: s3.client.a.access_key", "initContainers[keystore]"},
		"data in a directory of the volume": {"",
			"image: 'opensearchproject/opensearch:2.19.1', volumeMounts: [{name: data, mountPath: " +
				"/usr/share/opensearch/data, subPath: a}]",
			"count: 3", "subPath"},
		"a config file that is not in the input": {"volumes: [{name: c, configMap: {name: c}}],",
			strings.Replace(runsEngine, "}]", "}, {name: c, mountPath: /usr/share/opensearch/config/opensearch.yml}]", 1),
			"count: 3", "settings were not seen"},
		"plain HTTP": {"", runsEngine + "env: [{name: plugins.security.ssl.http.enabled, value: 'false'}]", "httpTLS: false",
			""},
		"a password": {"", runsEngine + "env: [{name: OPENSEARCH_INITIAL_ADMIN_PASSWORD, value: hunter2}]", "count: 3",
			"env[OPENSEARCH_INITIAL_ADMIN_PASSWORD]"},
	} {
		t.Run(name, func(t *testing.T) {
			result, output := converted(t, statefulSet("logs-all", test.pod, test.container))

			assert.Contains(t, output, test.comesOut)
			assert.Contains(t, fmt.Sprint(result.Dropped), test.listed)
			assert.Equal(t, test.listed == "", len(result.Dropped) == 0, result.Dropped)
			assert.NotContains(t, fmt.Sprint(output, result.Dropped), "hunter2")
			assertAdmitted(t, result)
		})
	}
}

// A field that no code here knows comes out or is reported, and no value of the wrong type is fatal.
func TestNoFieldOfAStatefulSetIsLostInSilence(t *testing.T) {
	const mark = "unforeseen"
	// These are accounted for as a whole.
	mechanical := regexp.MustCompile(`\.selector|\.updateStrategy|RetentionPolicy|\.ports|\.env\[|\.emptyDir`)
	for _, name := range layouts {
		source := read(t, layout(t, name))
		for _, object := range slices.Concat(source.Objects[:1], source.Beside) {
			root := newNode(field.NewPath(object.GetKind()+"/"+object.GetName()), "", object.Object)
			eachValue(root, func(n *node, replace func(any)) {
				if n.key == "kind" {
					return
				}
				for _, wrong := range []any{int64(1), []any{mark}} {
					replace(wrong)
					_, _ = Convert(source, Known{})
				}
				fields, isMap := n.value.(map[string]any)
				if !isMap || mechanical.MatchString(n.path.String()) {
					return
				}
				grown := maps.Clone(fields)
				grown[mark] = mark
				replace(grown)
				result, err := Convert(source, Known{})
				require.NoError(t, err)
				reported := slices.ContainsFunc(result.Dropped, func(r Remark) bool {
					return strings.HasPrefix(n.path.String()+"."+mark, r.Field)
				})
				assert.True(t, reported || strings.Contains(fmt.Sprint(result.Manifest), mark), "%s in %s", n.path, name)
			})
		}
	}
}
