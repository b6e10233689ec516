package engine

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
)

func configOf(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func TestFlattenKeepsBothSpellingsOfAKey(t *testing.T) {
	settings, err := Flatten(configOf(`{"a.b": 12345678901234567890, "a": {"b": true, "c": [1, "x"]}}`))
	require.NoError(t, err)
	assert.Equal(t, []Setting{{"a.b", "true"}, {"a.c", []any{"1", "x"}}, {"a.b", "12345678901234567890"}}, settings)

	_, err = Flatten(configOf(`[1]`))
	require.ErrorContains(t, err, "must be a map")
}

func TestLaterLayersWinAndNullUnsets(t *testing.T) {
	merged, err := MergeSettings(configOf(`{"a.b": 1, "c": 1, "d": 1}`), nil, configOf(`{"a": {"b": 2}, "c": null}`))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"a.b": "2", "d": "1"}, merged)
}

func TestSettingsInVariablesAndArguments(t *testing.T) {
	for variable, want := range map[string]string{
		"cluster.name":                     "cluster.name",
		"ES_SETTING_DISCOVERY_SEED__HOSTS": "discovery.seed_hosts",
		"ES_JAVA_OPTS":                     "",
		"Cluster.Name":                     "",
	} {
		key, isSetting := releaseOf(t, elastic, "8.19.4").SettingOfVariable(variable)
		assert.Equal(t, want != "", isSetting, variable)
		assert.True(t, !isSetting || key == want, "%s gave %s", variable, key)
	}
	_, isSetting := releaseOf(t, search, "2.19.1").SettingOfVariable("ES_SETTING_CLUSTER_NAME")
	assert.False(t, isSetting)
	arguments := []string{"-Ea.b=1", "-E", "c.d=2", `grep -E 'x.y=' && bin/opensearch -E "e.f=3" -Dg-Eh=4; sed -E i.j=5`}
	assert.Equal(t, []string{"a.b", "c.d", "e.f"}, SettingsOfArguments(arguments))
}

func TestEverySettingThatTheOperatorGivesIsReserved(t *testing.T) {
	for _, release := range []Release{
		releaseOf(t, elastic, "6.8.0"), releaseOf(t, elastic, "7.5.0"), releaseOf(t, elastic, "9.1.0"),
		releaseOf(t, search, "1.3.0"), releaseOf(t, search, "3.5.0"),
	} {
		for _, settings := range []map[string]any{
			release.NodeSettings(Identity{Roles: Roles{roleMaster, roleVotingOnly}}), release.SecurityOffSettings(),
			{release.BootstrapSetting(): "", DrainSetting: ""},
		} {
			for key := range settings {
				_, owned := OwnedSetting(key)
				assert.True(t, owned || release.RoleFlag(key), "%s on %s", key, release)
			}
		}
	}
}

func TestRemovalsAreDated(t *testing.T) {
	for _, test := range []struct {
		key            string
		last, removing Release
	}{
		{"gateway.recover_after_nodes", releaseOf(t, search, "2.19.9"), releaseOf(t, search, "3.0.0")},
		{"discovery.zen.fd.ping_timeout", releaseOf(t, search, "1.3.0"), releaseOf(t, search, "2.0.0")},
		{"thread_pool.bulk.size", releaseOf(t, elastic, "6.8.0"), releaseOf(t, elastic, "7.0.0")},
		{"search.remote.other.seeds", releaseOf(t, elastic, "7.17.0"), releaseOf(t, elastic, "8.0.0")},
	} {
		_, removed := test.last.RemovedSetting(test.key)
		assert.False(t, removed, test.key)
		removal, removed := test.removing.RemovedSetting(test.key)
		assert.True(t, removed, test.key)
		assert.Equal(t, test.removing.Version(), removal.In)
		assert.NotContains(t, test.removing.KnownSettings(), test.key)
	}
}

func TestSuccessorsAreCatalogued(t *testing.T) {
	for _, successor := range successors {
		assert.Contains(t, releaseOf(t, elastic, "9.1.4").KnownSettings(), successor)
	}
}

func TestHeapOptions(t *testing.T) {
	for options, want := range map[string][2]int64{
		"-Xms512m -Xmx1G":                                 {512 << 20, 1 << 30},
		"-Xmx1g\n-XX:MaxHeapSize=2048k":                   {0, 2 << 20},
		"-XX:InitialHeapSize=7 -Dnote=-Xmx1g -Xmx -Xmx1x": {7, 0},
		"-Xmx99999999999999999999":                        {0, math.MaxInt64},
	} {
		initial, maximum := HeapOptions(options)
		assert.Equal(t, want, [2]int64{initial, maximum}, options)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"a.b": 1, "a": {"c": [true, {"d": null}], "e": null}}`)
	f.Add(`-Xms1g -Xmx99999999t -E a.b=c`)
	f.Fuzz(func(t *testing.T, text string) {
		initial, maximum := HeapOptions(text)
		assert.GreaterOrEqual(t, min(initial, maximum), int64(0))
		for _, key := range SettingsOfArguments([]string{text}) {
			assert.Contains(t, text, key+"=")
		}
		merged, err := MergeSettings(configOf(text))
		if err != nil {
			return
		}
		dotted, err := json.Marshal(merged)
		require.NoError(t, err)
		again, err := MergeSettings(configOf(string(dotted)))
		require.NoError(t, err)
		assert.Equal(t, merged, again, "the dotted form means the same")
	})
}
