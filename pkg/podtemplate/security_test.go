package podtemplate

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const extended = `plugins: [analysis-icu], secureSettings: [{secretName: s3}]`

func securedSpec(t *testing.T, product v1.Engine, version, setFields string) *v1.SearchClusterSpec {
	t.Helper()
	spec := specOf(t, setFields)
	spec.Engine, spec.Version, spec.Security = product, version, v1.Security{}
	return spec
}

func TestNoDemoAccountSeedsTheSecurityIndex(t *testing.T) {
	result := prepare(t, securedSpec(t, v1.OpenSearch, "2.19.1", ""), map[string]string{
		"image/plugins/opensearch-security/jar":               "",
		"image/config/opensearch-security/internal_users.yml": "admin: {hash: demo}",
		"image/config/opensearch-security/roles.yml":          "bundled",
	})

	assert.NotContains(t, read(t, result.config+"opensearch-security/internal_users.yml"), "admin")
	assert.Equal(t, "bundled", read(t, result.config+"opensearch-security/roles.yml"))
	assert.Contains(t, read(t, result.config+"opensearch-security/action_groups.yml"), "actiongroups")
	assert.NotContains(t, result.settings, "plugins.security.disabled")
}

func TestTheFileRealmIsLinkedToWhatChanges(t *testing.T) {
	image := map[string]string{"image/modules/x-pack-security/jar": "", "image/config/users": ""}
	result := prepare(t, securedSpec(t, v1.Elasticsearch, "8.19.4", ""), image)
	target, err := os.Readlink(result.config + "users")
	require.NoError(t, err)
	assert.Equal(t, "shardwarden/users", target)
	assert.Equal(t, "true", result.settings["xpack.security.enabled"])

	t.Log("another realm would switch it off")
	result = prepare(t,
		securedSpec(t, v1.Elasticsearch, "7.17.28", "config: {xpack.security.authc.realms.native.a.order: 1}"), image)
	assert.Contains(t, result.settings, "xpack.security.authc.realms.file.shardwarden.order")
}

func TestAnImageWithoutSecurityNeverStartsOpen(t *testing.T) {
	_, failure := tryPrepare(t, securedSpec(t, v1.OpenSearch, "3.5.0", ""), nil)
	assert.Contains(t, failure, "the image has no plugins/opensearch-security")
}

// These stand in for the engine's tools, which fail on what is already there. The end-to-end tests use the real ones.
const (
	pluginTool = `#!/usr/bin/env bash
[[ $1$2$3 == install--batch-- && $4 != missing ]] || { echo "ERROR: Unknown plugin"; echo; exit 64; }
mkdir "${0%/bin/*}/plugins/${4##*/}"`
	keystoreTool = `#!/usr/bin/env bash
store=${0%/image/*}/config/opensearch.keystore
if [[ $1 == create ]]; then [[ ! -e $store ]] && : >"$store"; else echo "$4=$(<"$5")" >>"$store"; fi`
)

func TestPluginsAndTheKeystoreAreSafeToRepeat(t *testing.T) {
	const odd = "$(touch${IFS}spoilt);*"
	spec := specOf(t, `plugins: [bundled, "https://example.com/`+odd+`"], secureSettings: [{secretName: s3}]`)
	result := prepare(t, spec, map[string]string{
		"image/bin/opensearch-plugin":    pluginTool,
		"image/bin/opensearch-keystore":  keystoreTool,
		"image/plugins/bundled/jar":      "",
		"home/plugins/.installing-1/jar": "left by a run that was killed", "keystore/a.b": "$(id)", "keystore/c.d": "2",
	})

	plugins, err := os.ReadDir(result.config + "../home/plugins")
	require.NoError(t, err)
	require.Len(t, plugins, 2)
	assert.Equal(t, []string{odd, "bundled"}, []string{plugins[0].Name(), plugins[1].Name()})
	assert.Equal(t, "a.b=$(id)\nc.d=2\n", read(t, result.config+"opensearch.keystore"))

	_, failure := tryPrepare(t, specOf(t, "plugins: [missing]"),
		map[string]string{"image/bin/opensearch-plugin": pluginTool})
	assert.Regexp(t, "cannot install plugin missing: ERROR: Unknown plugin\n$", failure)
}
