package podtemplate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestNoSecondJVMStartsUnlessTheUserAsks(t *testing.T) {
	const name = "DISABLE_PERFORMANCE_ANALYZER_AGENT_CLI"
	off, on := corev1.EnvVar{Name: name, Value: "true"}, corev1.EnvVar{Name: name, Value: "false"}
	assert.Contains(t, engineOf(t, v1.OpenSearch, "1.3.20", true, "").Env, off)
	assert.Contains(t, engineOf(t, v1.OpenSearch, "2.19.1", false, "").Env, off)
	assert.NotContains(t, engineOf(t, v1.Elasticsearch, "8.19.4", true, "").Env, off)

	asked := engineOf(t, v1.OpenSearch, "2.19.1", true,
		`podTemplate: {spec: {containers: [{name: engine, env: [{name: `+name+`, value: "false"}]}]}}`).Env
	assert.Contains(t, asked, on)
	assert.NotContains(t, asked, off)
}

func TestVersionsThatMakeAnExtensionsDirectoryGetOne(t *testing.T) {
	mounted := func(version, fields string) (volumes []string) {
		for _, mount := range engineOf(t, v1.OpenSearch, version, false, fields).VolumeMounts {
			spellings := []string{"/usr/share/opensearch/extensions", "/usr/share/opensearch/extensions/"}
			if slices.Contains(spellings, mount.MountPath) {
				volumes = append(volumes, mount.Name)
			}
		}
		return volumes
	}
	assert.Equal(t, []string{scratchVolume}, mounted("2.5.0", ""))
	assert.Equal(t, []string{scratchVolume}, mounted("2.8.0", ""))
	assert.Empty(t, mounted("2.4.1", ""))
	assert.Empty(t, mounted("2.9.0", ""))
	assert.Equal(t, []string{"own"}, mounted("2.8.0", `podTemplate: {spec: {volumes: [{name: own, emptyDir: {}}],
		containers: [{name: engine, volumeMounts: [{name: own, mountPath: /usr/share/opensearch/extensions/}]}]}}`))
}

func TestOnlyVersionsThatDropSIGTERMGetAHookThatSendsIt(t *testing.T) {
	for version, hooked := range map[string]bool{
		"1.3.6": false, "1.3.7": true, "1.3.16": true, "1.3.17": false, "2.4.0": false, "2.5.0": true, "2.14.0": true,
		"2.15.0": false,
	} {
		assert.Equal(t, hooked, engineOf(t, v1.OpenSearch, version, true, "").Lifecycle.PreStop.Exec != nil, version)
	}
}

func TestTheFirstMajorKeepsItsBundledRoles(t *testing.T) {
	const bundled = "image/plugins/opensearch-security/securityconfig/"
	seeds := prepare(t, securedSpec(t, v1.OpenSearch, "1.3.20", ""), map[string]string{
		bundled + "roles.yml":          "bundled roles",
		bundled + "action_groups.yml":  "bundled groups",
		bundled + "internal_users.yml": "admin: {hash: demo}",
	}).config + "opensearch-security/"

	assert.Equal(t, "bundled roles", read(t, seeds+"roles.yml"))
	assert.Equal(t, "bundled groups", read(t, seeds+"action_groups.yml"))
	assert.NotContains(t, read(t, seeds+"internal_users.yml"), "admin")
}
