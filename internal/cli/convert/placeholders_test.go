package convert

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	fromConfigMap = "configMap: {name: files}"
	fromSecret    = "valueFrom: {secretKeyRef: {name: a, key: b}}"
	manyVariables = "envFrom: [{secretRef: {name: a}}]"
)

// elastic7 has security off by default. With a volume, it mounts its config file from that.
func elastic7(volume, container string) string {
	pod, mounts := "", "{name: data, mountPath: /usr/share/elasticsearch/data}"
	if volume != "" {
		pod = "volumes: [{name: file, " + volume + "}],"
		mounts += ", {name: file, mountPath: /usr/share/elasticsearch/config/elasticsearch.yml, subPath: elasticsearch.yml}"
	}
	return statefulSet("logs-all", pod, "image: 'elasticsearch:7.17.28', volumeMounts: ["+mounts+"], "+container)
}

func configMap(key, text string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: files}, data: {%s: %q}}\n", key, text)
}

func withFile(text, container string) string {
	return elastic7(fromConfigMap, container) + configMap("elasticsearch.yml", text)
}

func TestSecurityIsOffOnlyIfThatIsKnownAndSaid(t *testing.T) {
	const (
		on, off, plainHTTP = "<nil>", "map[enabled:false]", "map[httpTLS:false]"
		isOff, noTLS       = "leaves security off", "leaves TLS for HTTP off"
		unknown            = "may switch security on or off"
		switched           = securedSetting + ": "
		variable           = "{name: " + securedSetting + ", "
		both               = switched + "true\n" + tlsSetting + ": true"
	)
	const bitnami = "image: 'bitnami/elasticsearch:8.18.0', volumeMounts: [{name: data, mountPath: " +
		"/bitnami/elasticsearch/data}],"
	for name, test := range map[string]struct{ source, want, note string }{
		"the image's default":  {elastic7("", ""), off, isOff},
		"a placeholder":        {withFile(switched+"${A}", "env: [{name: A, value: 'true'}]"), plainHTTP, noTLS},
		"one that says off":    {withFile(switched+"${A:true}", "env: [{name: A, value: 'false'}]"), off, isOff},
		"its default":          {withFile(switched+"true\n"+tlsSetting+": ${A:true}", ""), on, ""},
		"no value":             {withFile(switched+"${A}", ""), plainHTTP, unknown},
		"a value in a Secret":  {withFile(switched+"${A:false}", "env: [{name: A, "+fromSecret+"}]"), plainHTTP, unknown},
		"an exported value":    {withFile(switched+"${A:false}", "command: [sh, -c, 'A=true run']"), plainHTTP, unknown},
		"a circle":             {withFile(switched+"${A}", "env: [{name: A, value: '${A}${A}'}]"), plainHTTP, unknown},
		"valueFrom":            {elastic7("", "env: ["+variable+fromSecret+"}]"), plainHTTP, unknown},
		"a reference":          {elastic7("", "env: [{name: A, value: 'true'}, "+variable+"value: $(A)}]"), plainHTTP, noTLS},
		"an option":            {elastic7("", "args: [-E"+securedSetting+"=true]"), plainHTTP, unknown},
		"envFrom":              {elastic7("", manyVariables), on, unknown},
		"envFrom over a file":  {withFile(switched+"false", manyVariables), on, unknown},
		"env over envFrom":     {elastic7("", manyVariables+", env: ["+variable+"value: 'false'}]"), off, isOff},
		"a missing ConfigMap":  {elastic7(fromConfigMap, ""), on, unknown},
		"a file in a Secret":   {elastic7("secret: {secretName: a}", ""), on, unknown},
		"a file with a fault":  {withFile("a: *", ""), on, unknown},
		"another directory":    {elastic7("", "env: [{name: ES_PATH_CONF, value: /etc/a}]"), on, unknown},
		"a file that is quiet": {withFile("a.b: c", ""), off, isOff},
		"a projected volume": {
			elastic7("projected: {sources: [{"+fromConfigMap+"}]}", "") + configMap("elasticsearch.yml", both), on, ""},
		"a key that an item renames": {
			elastic7("configMap: {name: files, items: [{key: a, path: elasticsearch.yml}]}", "") + configMap("a", both), on, ""},
		"a key that the mount renames": {
			strings.Replace(elastic7(fromConfigMap, ""), "subPath: elasticsearch.yml", "subPath: a", 1) + configMap("a", both),
			on, ""},
		"StatefulSets that differ": {strings.Replace(elastic7("", ""), "logs-all", "logs-b", 1) + withFile(both, ""),
			on, "unlike another"},
		"OpenSearch's variable": {
			statefulSet("logs-all", "", runsEngine+"env: [{name: DISABLE_SECURITY_PLUGIN, "+fromSecret+"}]"), on, unknown},
		"Bitnami's variable": {
			statefulSet("logs-all", "", bitnami+"env: [{name: ELASTICSEARCH_ENABLE_SECURITY, "+fromSecret+"}]"),
			plainHTTP, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := converted(t, test.source)

			notes := fmt.Sprint(result.Notes)
			assert.Equal(t, test.want, fmt.Sprint(result.Manifest["spec"].(map[string]any)["security"]))
			assert.Contains(t, notes, test.note)
			assert.Equal(t, test.note == unknown, strings.Contains(notes, unknown), notes)
		})
	}
}

func TestAdoptionGetsNoGuesses(t *testing.T) {
	source := strings.Replace(withFile("node.data: ${A}", manyVariables), "/usr/share/elasticsearch/data", "/data", 1)

	result, err := Convert(read(t, source), Known{InPlace: true})

	require.NoError(t, err)
	assert.NotRegexp(t, "security|TLS|data path|cannot be told", fmt.Sprint(result.Notes, result.Dropped))
}

func TestRolesAndStorageOfAStatefulSet(t *testing.T) {
	const (
		byDefault = "[master data ingest ml remote_cluster_client transform]"
		noMaster  = "[data ingest ml remote_cluster_client transform]"
		unknown   = "cannot be told"
	)
	elsewhere := func(source string) string {
		return strings.Replace(source, "/usr/share/elasticsearch/data", "/data", 1)
	}
	for name, test := range map[string]struct{ source, field, want, says string }{
		"flags": {withFile("node.data: ${DATA:true}\nnode.master: ${MASTER:true}", "env: [{name: MASTER, value: 'false'}]"),
			"roles", noMaster, ""},
		"a list":             {withFile("node.roles: [master, '${MORE:data}']", ""), "roles", "[master data]", ""},
		"an unknown flag":    {withFile("node.data: ${DATA}", ""), "roles", byDefault, unknown},
		"a flag and envFrom": {withFile("node.data: ${DATA:false}", manyVariables), "roles", byDefault, unknown},
		"valueFrom":          {elastic7("", "env: [{name: node.roles, "+fromSecret+"}]"), "roles", byDefault, unknown},
		"a secret": {withFile("node.roles: ${TOKEN}", "env: [{name: TOKEN, value: hunter2}]"),
			"roles", byDefault, unknown},
		"an option": {elastic7("", "args: [-E, node.data=false]"), "roles", byDefault, "config or roles: node.data"},

		"a data path":     {elsewhere(withFile("path.data: ${DIR:/data}", "")), "storage", "<nil>", ""},
		"a PVC elsewhere": {elsewhere(elastic7("", "")), "storage", "<nil>", "is taken for the data"},
		"no volume mounted": {statefulSet("a", "", "image: 'opensearch:2.19.1'"),
			"storage", "map[ephemeral:true]", "IS LOST"},
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := converted(t, test.source)

			set := result.Manifest["spec"].(map[string]any)["nodeSets"].([]any)[0].(map[string]any)
			said := fmt.Sprint(result.Dropped, result.Notes)
			assert.Equal(t, test.want, fmt.Sprint(set[test.field]))
			assert.Contains(t, said, test.says)
			if test.says == "" {
				assert.NotRegexp(t, unknown+"|data path", said)
			}
		})
	}
}
