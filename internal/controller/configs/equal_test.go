package configs

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
)

// What the engine gives back was read from OpenSearch 3.5.0 and Elasticsearch 6.8.23, or from their source.
func TestEqualSeesThroughTheEnginesSpelling(t *testing.T) {
	for _, test := range []struct {
		kind           searchconfig.Kind
		declared, live string
		equal          bool
	}{
		{searchconfig.ComponentTemplate, `{template: {settings: {number_of_shards: 1, index.refresh_interval: 5s}}}`,
			`{template: {settings: {index: {number_of_shards: "1", refresh_interval: 5s}}}}`, true},
		{searchconfig.ComponentTemplate, `{template: {settings: {number_of_shards: 1}}}`,
			`{template: {settings: {index: {number_of_shards: "1", refresh_interval: 5s}}}}`, false},
		{searchconfig.IndexTemplate, `{index_patterns: "a*", data_stream: {}}`,
			`{index_patterns: ["a*"], composed_of: [], data_stream: {timestamp_field: {name: "@timestamp"}}}`, true},
		{searchconfig.IndexTemplate, `{index_patterns: "a*"}`, `{index_patterns: ["a*"], data_stream: {}}`, false},
		{searchconfig.Policy, `{policy: {phases: {warm: {actions: {allocate: {number_of_replicas: 1}}}}}}`,
			`{policy: {phases: {warm: {min_age: 0ms, actions: {
				allocate: {number_of_replicas: 1, include: {}, exclude: {}, require: {}}}}}}}`, true},
		{searchconfig.Policy, `{policy: {phases: {warm: {actions: {allocate: {number_of_replicas: 1}}}}}}`,
			`{policy: {phases: {warm: {actions: {allocate: {number_of_replicas: 1, require: {tier: warm}}}}}}}`, false},
		{searchconfig.IndexTemplate, `{composed_of: [a, b]}`, `{composed_of: [b, a]}`, false},
		{searchconfig.LegacyTemplate, `{index_patterns: [a], settings: {number_of_shards: 1}}`,
			`{order: 0, index_patterns: [a], settings: {index: {number_of_shards: "1"}}, mappings: {}, aliases: {}}`, true},
		{searchconfig.Policy, `{policy: {phases: {hot: {actions: {rollover: {max_size: 50GB}}}}}}`,
			`{version: 1, modified_date: "2026-12-31T04:08:40.787Z",
			  policy: {phases: {hot: {min_age: 0ms, actions: {rollover: {max_size: 50gb}}}}}}`, true},
		{searchconfig.Policy, `{policy: {phases: {delete: {actions: {}}}}}`,
			`{policy: {phases: {delete: {actions: {delete: {}}}}}}`, false},
		{searchconfig.Role, `{indices: [{names: ["a*"], privileges: [write, read]}]}`,
			`{cluster: [], indices: [{names: ["a*"], privileges: [read, write], allow_restricted_indices: false}],
			  applications: [], run_as: [], metadata: {}, transient_metadata: {enabled: true}}`, true},
		{searchconfig.Role, `{cluster: [all]}`, `{cluster: [all], metadata: {_reserved: true}}`, false},
		{searchconfig.User, `{roles: [a], enabled: true}`,
			`{username: u, roles: [a], full_name: null, email: null, metadata: {}, enabled: true}`, true},
		{searchconfig.User, `{roles: [a], enabled: true}`, `{roles: [a], enabled: false}`, false},
	} {
		var declared, live map[string]any
		require.NoError(t, errors.Join(yaml.Unmarshal([]byte(test.declared), &declared),
			yaml.Unmarshal([]byte(strings.ReplaceAll(test.live, "\t", "")), &live)))
		dropStamps(test.kind, live)
		assert.Equal(t, test.equal, equal(test.kind, declared, live), "%s and %s", test.declared, test.live)
	}
}
