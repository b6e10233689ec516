//go:build e2e && long

package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func zipOf(t testing.TB, files map[string]string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := writer.Create(name)
		require.NoError(t, err)
		_, err = file.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return archive.String()
}

// idlePlugin is a plugin of one class, `public class Idle extends Plugin {}`, assembled here so that the
// test needs no compiler.
func idlePlugin(t testing.TB, engine v1.Engine, version string) string {
	product := strings.ToLower(string(engine))
	class := []byte("\xca\xfe\xba\xbe\x00\x00\x00\x34\x00\x0a") // Java 8, and nine constants
	for _, text := range []string{"Idle", "org/" + product + "/plugins/Plugin", "<init>", "()V", "Code"} {
		class = append(binary.BigEndian.AppendUint16(append(class, 1), uint16(len(text))), text...)
	}
	class = append(class,
		"\x07\x00\x01\x07\x00\x02\x0c\x00\x03\x00\x04\x0a\x00\x07\x00\x08"+ // both classes; the parent's constructor
			"\x00\x21\x00\x06\x00\x07\x00\x00\x00\x00"+ // a public class without interfaces or fields
			"\x00\x01\x00\x01\x00\x03\x00\x04\x00\x01"+ // one public constructor
			"\x00\x05\x00\x00\x00\x11\x00\x01\x00\x01\x00\x00\x00\x05"+ // with five bytes of code,
			"\x2a\xb7\x00\x09\xb1\x00\x00\x00\x00"+ // which call the parent's
			"\x00\x00"...)
	descriptor := fmt.Sprintf("name=idle\ndescription=Does nothing\nversion=1\nclassname=Idle\n"+
		"java.version=11\n%s.version=%s\n", product, version)
	return zipOf(t, map[string]string{
		// As repository-s3 has. The installer gives this folder the owner of its parent.
		"config/idle.yml":              "idle: true\n",
		"idle.jar":                     zipOf(t, map[string]string{"Idle.class": string(class)}),
		"plugin-descriptor.properties": descriptor,
	})
}

func TestSecureSettingsAndPlugins(t *testing.T) {
	onBothEngines(t, func(t *testing.T, engine v1.Engine, version string) {
		const value = "a secure value, $(not) a command"
		extended := nodeSet("data", 1, "data")
		extended.Plugins = []string{"file:///plugins/idle.zip"}
		extended.PodTemplate = raw(`{"spec": {"volumes": [{"name": "zips", "secret": {"secretName": "zips"}}],
			"initContainers": [{"name": "prepare", "volumeMounts": [{"name": "zips", "mountPath": "/plugins"}]}]}}`)
		// The engine refuses to start with a setting that it does not know, and these are known without a plugin.
		setting := map[v1.Engine]string{v1.OpenSearch: "keystore.seed", v1.Elasticsearch: "bootstrap.password"}[engine]
		extended.SecureSettings = []v1.SecureSettings{
			{SecretName: "keys", Entries: []v1.SecureSetting{{Key: "KEY", Setting: setting}}},
		}
		c := newSecuredCluster(t, engine, version, nodeSet("nodes", 1), extended)
		c.putSecret("zips", map[string]string{"placeholder": ""})
		zips := c.secret(t, "zips")
		zips.Data["idle.zip"] = []byte(idlePlugin(t, engine, version))
		require.NoError(t, api.Update(t.Context(), zips))

		c.apply(func(*v1.SearchClusterSpec) {})
		eventually(t, "the missing Secret is named", func(t *assert.CollectT) {
			assert.Contains(t, c.status(t).WaitingFor, "the Secret keys does not exist")
		})
		c.putSecret("keys", map[string]string{"KEY": value})
		c.awaitGreen()
		var plugins []struct{ Name, Component string }
		c.call(t, http.MethodGet, "/_cat/plugins?format=json", "", &plugins)
		assert.Contains(t, plugins, struct{ Name, Component string }{"logs-data-0", "idle"})
		assert.NotContains(t, plugins, struct{ Name, Component string }{"logs-nodes-0", "idle"})
		assert.Equal(t, "idle: true\n", c.kubectl("exec", "logs-data-0", "-c", "engine", "--", "cat", "config/idle/idle.yml"))

		t.Log("a new value restarts only the node set that uses it")
		before := c.podUIDs()
		c.putSecret("keys", map[string]string{"KEY": value + "!"})
		eventually(t, "the pod is replaced", func(t *assert.CollectT) {
			assert.NotEqual(t, before["logs-data-0"], c.podUIDs()["logs-data-0"])
		})
		eventually(t, "and is back", func(t *assert.CollectT) { assert.Len(t, c.versions(t), 2) })
		c.awaitGreen()
		assert.Equal(t, before["logs-nodes-0"], c.podUIDs()["logs-nodes-0"])
		if engine == v1.Elasticsearch {
			assert.Equal(t, http.StatusOK,
				c.statusFor("elastic:"+value+"!", "logs-data-0.logs-nodes", http.MethodGet, "/_cluster/health"))
		}
		assert.Equal(t, 1, strings.Count(c.kubectl("get", "secrets", "-o", "name"), "logs-keystore-"))
		c.assertNoLeak(value)

		t.Log("a plugin that cannot be installed is named")
		c.apply(func(spec *v1.SearchClusterSpec) { spec.NodeSet("data").Plugins = []string{"file:///plugins/idel.zip"} })
		eventually(t, "in the status", func(t *assert.CollectT) {
			assert.Contains(t, c.status(t).WaitingFor, "cannot install plugin file:///plugins/idel.zip")
		})
	})
}
