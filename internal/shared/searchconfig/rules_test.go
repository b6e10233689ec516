package searchconfig

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func configOf(t *testing.T, name, spec string) *v1.SearchConfig {
	if spec == "" {
		return nil
	}
	config := &v1.SearchConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1.SearchConfigSpec{Cluster: "logs"}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &config.Spec))
	return config
}

func ilm(hot, after string) string {
	return `lifecyclePolicies: {p: {policy: {phases: {hot: {actions: ` + hot + `}, ` +
		`delete: {min_age: ` + after + `, actions: {delete: {}}}}}}}`
}

func ism(conditions, patterns string) string {
	return `lifecyclePolicies: {p: {policy: {default_state: hot, ism_template: [{index_patterns: ` + patterns + `}], ` +
		`states: [{name: hot, transitions: [{state_name: warm, conditions: {min_index_age: 7d}}]}, ` +
		`{name: warm, transitions: [{state_name: hot}, {state_name: gone, conditions: ` + conditions + `}]}, ` +
		`{name: gone, actions: [{delete: {}}]}]}}}`
}

func TestRules(t *testing.T) {
	openSearch := &v1.SearchClusterSpec{Engine: v1.OpenSearch, Version: "2.19.1"}
	elasticsearch6 := &v1.SearchClusterSpec{Engine: v1.Elasticsearch, Version: "6.8.23"}
	unsecured := openSearch.DeepCopy()
	unsecured.Security.Enabled = new(false)
	const keeps = `lifecyclePolicies: {p: {policy: {phases: {hot: {}}}}}`
	const usesPolicy = "\nindexTemplates: {t: {index_patterns: [a], template: {settings: {lifecycle.name: p}}}}"
	for name, test := range map[string]struct {
		from, to, other string
		cluster         *v1.SearchClusterSpec
		// says is the one finding, with "refuses" or "warns" and the rule first. Empty means none.
		says string
	}{
		"nothing":          {to: `{}`},
		"a wildcard":       {to: `ingestPipelines: {"a*": {processors: []}}`, says: "refuses object-names"},
		"a list of names":  {to: `roles: {"a,b": {}}`, says: "refuses object-names"},
		"a path":           {to: `roles: {"../x": {}}`, says: "refuses object-names"},
		"the engine's own": {to: `componentTemplates: {.own: {template: {}}}`, says: "refuses object-names"},
		"a capital":        {to: `indexTemplates: {Up: {index_patterns: [a]}}`, says: "refuses object-names .*lower case"},
		"no patterns":      {to: `indexTemplates: {a: {template: {}}}`, says: "refuses object-bodies .*index_patterns"},
		"a bare policy":    {to: `lifecyclePolicies: {a: {phases: {}}}`, says: "refuses object-bodies .*no key policy"},
		"two formats": {to: `indexTemplates: {a: {index_patterns: [a], settings: {}, priority: 1}}`,
			says: "refuses object-bodies .*below template"},
		"an unknown phase": {to: `lifecyclePolicies: {a: {policy: {phases: {hott: {}}}}}`,
			says: `refuses object-bodies .*"hott"`},
		"an unknown state": {to: `lifecyclePolicies: {a: {policy: {default_state: b, states: [{name: a}]}}}`,
			says: `refuses object-bodies .*no state "b"`},
		"ILM on OpenSearch":    {to: keeps, cluster: openSearch, says: "refuses engine-format .*has ISM"},
		"ILM on Elasticsearch": {to: keeps, cluster: elasticsearch6},
		"the other's role": {to: `roles: {a: {indices: []}}`, cluster: openSearch,
			says: "refuses engine-format .*indices"},
		"a legacy template": {to: `indexTemplates: {a: {index_patterns: [a], order: 1}}`, cluster: elasticsearch6},
		"a composable one too early": {to: `indexTemplates: {a: {index_patterns: [a], template: {}}}`,
			cluster: elasticsearch6, says: "refuses engine-format .*only legacy"},
		"a user without security": {to: `users: [{secretName: a}]`, cluster: unsecured, says: "refuses engine-format"},
		"a second owner":          {to: `roles: {a: {}}`, other: `roles: {a: {}}`, says: "refuses one-owner .*other"},
		"a second user": {to: `users: [{secretName: a}]`, other: `users: [{secretName: a}]`,
			says: "refuses one-owner"},
		"a fault that was there": {from: `roles: {a: {}}`, to: `roles: {a: {}, b: {}}`, other: `roles: {a: {}}`,
			says: "warns one-owner .*there before"},
		"overlapping templates": {to: `indexTemplates: {a: {index_patterns: [logs-a]}}`,
			other: `indexTemplates: {b: {index_patterns: ["logs-*"]}}`, says: "refuses template-priority .*template b"},
		"at two priorities": {to: `indexTemplates: {a: {index_patterns: [a]}, b: {index_patterns: [a], priority: 1}}`},
		"at two priorities in quotes": {
			to: `indexTemplates: {a: {index_patterns: [a], priority: "1"}, b: {index_patterns: [a], priority: "2"}}`},
		"at one priority, once in quotes": {says: "refuses template-priority",
			to: `indexTemplates: {a: {index_patterns: [a], priority: "1"}, b: {index_patterns: [a], priority: 1}}`},

		"a role's flags": {to: `roles: {a: {reserved: false, hidden: false, static: false}}`,
			says: "refuses object-bodies .*reply to a GET; remove hidden, reserved, static$"},
		"a hidden role":                 {to: `roles: {a: {hidden: true}}`, says: "refuses object-bodies .*cluster's admin"},
		"a role that can be taken over": {to: `roles: {a: {static: false}}`},
		"ILM's stamps": {to: `lifecyclePolicies: {a: {version: 1, in_use_by: {}, policy: {phases: {}}}}`,
			says: "refuses object-bodies .*remove version, in_use_by$"},
		"ISM's stamps": {to: `lifecyclePolicies: {a: {_id: a, _seq_no: 0, policy: {}}}`,
			says: "refuses object-bodies .*remove _id, _seq_no$"},
		"an index's stamps": {to: `componentTemplates: {a: {template: {settings: {index: {uuid: a, creation_date: 1}}}}}`,
			says: "refuses object-bodies .*remove index.creation_date, index.uuid$"},
		"a creation date alone": {to: `componentTemplates: {a: {template: {settings: {creation_date: 1}}}}`},
		"a template's version":  {to: `indexTemplates: {a: {index_patterns: [a], version: 1}}`},
		"a wrapped role":        {to: `roles: {a: {b: {cluster: []}}}`, says: `refuses object-bodies is wrapped.*"b"`},
		"a wrapped mapping":     {to: `roleMappings: {a: {a: {users: []}}}`, says: "refuses object-bodies is wrapped"},
		"a wrapped pipeline": {to: `ingestPipelines: {a: {a: {processors: []}}}`,
			says: "refuses object-bodies is wrapped"},
		"a wrapped template": {to: `indexTemplates: {a: {index_templates: [{name: a}]}}`,
			says: `refuses object-bodies is wrapped.*"index_template"`},
		"a role with only metadata":     {to: `roles: {metadata: {metadata: {cluster: a}}}`},
		"a template named like its key": {to: `componentTemplates: {template: {template: {}}}`},
		"an empty action of ILM": {to: `lifecyclePolicies: {a: {policy: {phases: {delete: {actions: {delete: null}}}}}}`,
			says: `refuses object-bodies .*"delete" without a value`},
		"an empty action of ISM": {says: `refuses object-bodies .*"close" without a value`,
			to: `lifecyclePolicies: {a: {policy: {default_state: a, states: [{name: a, actions: [{close: null}]}]}}}`},

		"a new deletion": {from: keeps, to: ilm("{}", "30d"), says: "warns deletes-data newly deletes .*after 30d"},
		"a later one":    {from: ilm("{}", "30d"), to: ilm("{}", "60d")},
		"a sooner one": {from: ilm("{}", "30d"), to: ilm("{}", "12h"),
			says: "warns deletes-data may delete data sooner: an index goes after 12h, and went after 30d"},
		"a sooner rollover": {from: ilm("{rollover: {max_age: 30d}}", "1d"), to: ilm("{rollover: {max_age: 1d}}", "1d"),
			says: "warns deletes-data .*sooner"},
		"a rollover by size": {from: ilm("{rollover: {max_age: 1d}}", "1d"),
			to: ilm("{rollover: {max_age: 1d, max_size: 1gb}}", "1d"), says: "warns deletes-data .*max_size"},
		"a template that takes the policy": {from: ilm("{}", "1d"), to: ilm("{}", "1d") + usesPolicy,
			says: "warns deletes-data newly deletes"},
		"ISM deletes": {to: ism("{min_state_age: 3d}", "[a]"), says: "warns deletes-data newly deletes .*after 10d"},
		"ISM is later": {from: ism("{min_index_age: 30d}", "[a]"), to: ism("{min_index_age: 31d}", "[a]"),
			says: "warns deletes-data keeps only new indices longer: .* after 30d"},
		"ISM is sooner": {from: ism("{min_index_age: 30d}", "[a]"), to: ism("{min_index_age: 1d}", "[a]"),
			says: "warns deletes-data .*goes after 7d, and went after 30d"},
		"ISM reaches more": {from: ism("{min_index_age: 30d}", "[a]"), to: ism("{min_index_age: 30d}", `[a, "*"]`),
			says: `warns deletes-data newly deletes indices that match "\*"`},
	} {
		t.Run(name, func(t *testing.T) {
			around := Surroundings{Cluster: test.cluster}
			if test.other != "" {
				around.Others = []*v1.SearchConfig{configOf(t, "other", test.other)}
			}
			refusals, warnings := Check(configOf(t, "team", test.from), configOf(t, "team", test.to), around)
			var said []string
			for verb, findings := range map[string][]Finding{"refuses": refusals, "warns": warnings} {
				for _, finding := range findings {
					said = append(said, verb+" "+finding.Rule+" "+finding.Message)
				}
			}
			if test.says == "" {
				assert.Empty(t, said)
				return
			}
			require.Len(t, said, 1)
			assert.Regexp(t, "^"+test.says, said[0])
		})
	}
}

func TestPreview(t *testing.T) {
	const before = `{users: [{secretName: a}], roles: {r: {}}, ` +
		`ingestPipelines: {p: {processors: []}, q: {processors: []}}}`
	const after = `{ingestPipelines: {q: {processors: [{}]}, s: {processors: []}}, whenRemoved: %s}`
	stored := configOf(t, "team", before)

	assert.Equal(t, []string{
		"deletes role r, the user of Secret a", "leaves ingest pipeline p in the engine, no longer kept up",
		"creates ingest pipeline s", "changes ingest pipeline q",
	}, Preview(stored, configOf(t, "team", fmt.Sprintf(after, "Retain")), nil))
	assert.Contains(t, Preview(stored, configOf(t, "team", fmt.Sprintf(after, "Delete")), nil),
		"deletes ingest pipeline p, role r, the user of Secret a")
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{ilm("{rollover: {max_age: 1d}}", "1d"), ism("{min_size: 1gb}", "[a]")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		var config v1.SearchConfig
		if yaml.Unmarshal([]byte(spec), &config.Spec) != nil {
			return
		}
		refusals, _ := Check(&config, &config, Surroundings{})
		for _, refusal := range refusals {
			assert.Equal(t, "config-limits", refusal.Rule, "what is stored can always be applied again")
		}
	})
}
