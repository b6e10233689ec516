package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestNoSecretOfAManifestIsKept(t *testing.T) {
	var manifest any
	require.NoError(t, yaml.Unmarshal([]byte(`
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"anything": "hunter2-a"}'
    vendor.example/api-token: hunter2-b
    monitor.example/engine.instances: '[{"login": "hunter2-m"}]'
    shardwarden.dev/restart: kept-a
spec:
  config:
    xpack.notification.email.password: hunter2-c
    s3: {client: {secret_key: hunter2-d}}
    chat.url: https://hooks.example.test/services/hunter2-n
    node.attr.rack: kept-b
  plugins: ["https://me:hunter2-e@example.test/kept-c.zip", "https://example.test/kept-d.zip?signature=hunter2-f"]
  secureSettings: [{secretName: kept-e}]
  snapshots: {repositories: [{name: backups, settings: {key: hunter2-g, bucket: kept-f}}]}
  nodeSets:
    - podTemplate:
        spec:
          tolerations: [{key: kept-g}]
          containers:
            - name: engine
              env:
                - {name: INNOCENT, value: hunter2-h}
                - {name: ES_JAVA_OPTS, value: -Xss1m -Dkept-h -Djavax.net.ssl.keyStorePassword=hunter2-i}
                - {name: OPENSEARCH_JAVA_OPTS, value: -Dotel.headers=team=hunter2-o -javaagent:/a.jar=hunter2-p}
                - {name: FROM_SECRET, valueFrom: {secretKeyRef: {name: kept-i, key: password}}}
              readinessProbe: {exec: {command: [curl, -u, "admin:hunter2-j"]}}
            - name: sidecar
              args: [--login, hunter2-k]
              livenessProbe: {httpGet: {httpHeaders: [{name: X-Key, value: hunter2-l}]}}
`), &manifest))
	s := newScrubber()

	text, err := yaml.Marshal(s.document(manifest, ""))

	require.NoError(t, err)
	scrubbed := s.text(string(text))
	assert.NotContains(t, scrubbed, "hunter2")
	for _, letter := range "abcdefghi" {
		assert.Contains(t, scrubbed, "kept-"+string(letter))
	}
	assert.ElementsMatch(t, []string{"kept-e", "kept-i"}, s.secretNames.UnsortedList())
	assert.Equal(t, "bad value [REDACTED]", s.text("bad value [hunter2-c]"), "a log that quotes the setting")
}

func TestTheValuesOfSecretsAreTakenOutOfLogs(t *testing.T) {
	s := newScrubber()
	s.learnSecret(map[string][]byte{
		"username":  []byte("operator"),
		"password":  []byte("first-value\n"),
		"users.yml": []byte("ingest:\n  password: second-value\n  roles: [writer]\n"),
		"lines":     []byte("third-value\nfourth-value\n"),
	})

	for _, line := range []string{
		"first-value", "Zmlyc3QtdmFsdWU=", "second-value", "fourth-value", "Authorization: Basic dW5rbm93bjp2YWx1ZQ==",
		"-----BEGIN EC PRIVATE KEY-----\nunknown-value\n-----END EC PRIVATE KEY-----",
	} {
		scrubbed := s.text("operator is a writer: " + line)
		assert.Regexp(t, `^operator is a writer: (Authorization: Basic )?REDACTED$`, scrubbed)
	}
}

func TestUnknownSecretsAreKnownByTheirNames(t *testing.T) {
	s := newScrubber()
	for _, line := range []string{
		"password: hunter2", `{"apiKey":"hunter2"}`, `"message": "{\"access_token\": \"hunter2\"}"`,
		`JVM arguments [-Xss1m, -Dagent.login="a hunter2"]`,
	} {
		assert.NotContains(t, s.text(line), "hunter2")
	}
	const harmless = "automountServiceAccountToken: false\nsecret:\n  secretName: logs-ca\n"
	assert.Equal(t, harmless, s.text(harmless))
}
