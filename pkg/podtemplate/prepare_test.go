package podtemplate

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// prepared is what the real script leaves behind.
type prepared struct {
	settings map[string]any
	report   Report
	config   string
}

// prepare runs the script twice, as a suspended host would. extra adds to or replaces its surroundings.
func prepare(t *testing.T, spec *v1.SearchClusterSpec, extra map[string]string) prepared {
	t.Helper()
	result, failure := tryPrepare(t, spec, extra)
	require.Empty(t, failure)
	return result
}

// tryPrepare also returns the output of a run that fails.
func tryPrepare(t *testing.T, spec *v1.SearchClusterSpec, extra map[string]string) (prepared, string) {
	t.Helper()
	root, inputs := t.TempDir(), inputsOf(t, spec)
	configFile := inputs.release.Layout().ConfigFile
	files := map[string]string{
		"image/config/" + configFile: "cluster.name: docker-cluster\n", "image/config/jvm.options": "-Xmx1g",
		"config/.mount": "", "max_map_count": "262144\n",
	}
	for name, content := range render(t, spec).ConfigMap().Data {
		files["revision/"+name] = content
	}
	maps.Copy(files, extra)
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o755))
	}
	arguments := append([]string{root + "/revision/prepare.sh"}, inputs.prepareArguments(root)...)
	arguments[2] = root + "/image"
	for range 2 {
		command := exec.CommandContext(t.Context(), "bash", append(arguments, root+"/report", root+"/max_map_count")...)
		command.Env = os.Environ()
		for _, variable := range ContainerNamed(podOfSpec(t, spec).Spec.InitContainers, "prepare").Env {
			command.Env = append(command.Env, variable.Name+"="+strings.Replace(variable.Value, names.PrepareRoot, root, 1))
		}
		output, err := command.CombinedOutput()
		if err != nil {
			return prepared{}, err.Error() + ": " + string(output)
		}
	}

	result := prepared{config: root + "/config/"}
	// Strict, because the engine refuses a key that stands twice.
	require.NoError(t, yaml.UnmarshalStrict([]byte(read(t, result.config+configFile)), &result.settings))
	result.report = ReportOf(&corev1.Pod{Status: corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{{
		Name:  "prepare",
		State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: read(t, root+"/report")}},
	}}}})
	return result, ""
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestEachVersionGetsItsOwnNames(t *testing.T) {
	for _, test := range []struct {
		engine                   v1.Engine
		version, role, bootstrap string
	}{
		{v1.OpenSearch, "1.3.1", "master", "cluster.initial_master_nodes"},
		{v1.OpenSearch, "2.19.1", "cluster_manager", "cluster.initial_cluster_manager_nodes"},
		{v1.Elasticsearch, "8.19.4", "master", "cluster.initial_master_nodes"},
	} {
		spec := specOf(t, "roles: [master]")
		spec.Engine, spec.Version = test.engine, test.version
		result := prepare(t, spec, map[string]string{"bootstrap/masters": `["a","b"]`})
		assert.Equal(t, []any{test.role}, result.settings["node.roles"])
		assert.Equal(t, []any{"a", "b"}, result.settings[test.bootstrap])
		assert.Equal(t, Report{Bootstrap: `["a","b"]`}, result.report)
	}
}

func TestOnlyMastersOfAnUnformedClusterBootstrap(t *testing.T) {
	const setting = "cluster.initial_cluster_manager_nodes"
	assert.NotContains(t, prepare(t, specOf(t, "roles: [master]"), nil).settings, setting)
	coordinating := prepare(t, specOf(t, "roles: []"), map[string]string{"bootstrap/masters": `["a"]`})
	assert.NotContains(t, coordinating.settings, setting)
	assert.Equal(t, []any{}, coordinating.settings["node.roles"])
}

func TestMmapFollowsTheHostUnlessTheUserChose(t *testing.T) {
	const setting = "node.store.allow_mmap"
	low := map[string]string{"max_map_count": "65530\n"}
	assert.NotContains(t, prepare(t, specOf(t, ""), nil).settings, setting)

	result := prepare(t, specOf(t, ""), low)
	assert.Equal(t, "false", result.settings[setting])
	assert.Equal(t, "65530", result.report.LowMapCount)

	assert.Equal(t, "true", prepare(t, specOf(t, "config: {node.store: {allow_mmap: true}}"), low).settings[setting])
}

func TestSecurityIsSwitchedOffOnlyWhereTheImageHasIt(t *testing.T) {
	const setting = "plugins.security.disabled"
	assert.NotContains(t, prepare(t, specOf(t, ""), nil).settings, setting)
	assert.Equal(t, "true",
		prepare(t, specOf(t, ""), map[string]string{"image/plugins/opensearch-security/jar": ""}).settings[setting])
}

func TestTheHeapReachesTheJVMOptions(t *testing.T) {
	spec := specOf(t, "heap: 384Mi")
	old := read(t, prepare(t, spec, nil).config+"jvm.options")
	assert.Regexp(t, `^-Xmx1g\n-Xms384m\n-Xmx384m\n(-D.*\n)*$`, old)
	current := prepare(t, spec, map[string]string{"image/config/jvm.options.d/.keep": ""})
	assert.Contains(t, read(t, current.config+"jvm.options.d/shardwarden.options"), "-Xmx384m\n")
}

func TestUsersTextStaysText(t *testing.T) {
	settings := map[string]any{
		"a":                "x\ncluster.name: other",
		"b":                "$(touch spoilt) `id` '\" # no comment",
		"c: d\n- e":        "yes",
		"large":            json.Number("12345678901234567890"),
		"list":             []any{"1.10", "a,b"},
		"trailing.newline": "text\n\n",
	}
	encoded, err := json.Marshal(settings)
	require.NoError(t, err)
	spec := specOf(t, "config: {unset: null, cluster.name: ignored}")
	spec.Config = &runtime.RawExtension{Raw: append(encoded[:len(encoded)-1], `,"unset":"x"}`...)}

	written := prepare(t, spec, map[string]string{"max_map_count": "1"}).settings

	settings["large"] = "12345678901234567890"
	assert.Subset(t, written, settings)
	assert.Equal(t, "logs", written["cluster.name"])
	assert.NotContains(t, written, "unset")
}

func TestAZoneDecidesPlacementAndAllocation(t *testing.T) {
	const awareness = "cluster.routing.allocation.awareness.attributes"
	assert.NotContains(t, prepare(t, specOf(t, ""), nil).settings, awareness)
	assert.Equal(t, map[string]string{"topology.kubernetes.io/zone": "b"}, podOf(t, "zone: b").Spec.NodeSelector)
	for config, expected := range map[string]any{
		"{}":                          "shardwarden_zone",
		"{" + awareness + ": rack}":   "rack,shardwarden_zone",
		"{" + awareness + ": [rack]}": []any{"rack", "shardwarden_zone"},
	} {
		settings := prepare(t, specOf(t, "zone: b, config: "+config), nil).settings
		assert.Equal(t, "b", settings["node.attr.shardwarden_zone"])
		assert.Equal(t, expected, settings[awareness])
	}
}
