package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/offline"
)

func read(t *testing.T, text string) Source {
	t.Helper()
	sources := sourcesIn(t, text)
	require.Len(t, sources, 1)
	return sources[0]
}

func sourcesIn(t *testing.T, text string) []Source {
	t.Helper()
	objects, err := manifest.Read(strings.NewReader(text))
	require.NoError(t, err)
	var all []*manifest.Object
	for i := range objects {
		all = append(all, &objects[i])
	}
	return Sources(all)
}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func converted(t *testing.T, text string) (result Result, output string) {
	t.Helper()
	result, err := Convert(read(t, text), Known{})
	require.NoError(t, err)
	printed, err := result.YAML()
	require.NoError(t, err)
	return result, string(printed)
}

func fieldsOf(remarks []Remark) (fields []string) {
	for _, remark := range remarks {
		fields = append(fields, remark.Field)
	}
	return fields
}

func assertAdmitted(t *testing.T, result Result) {
	t.Helper()
	object := &manifest.Object{Unstructured: unstructured.Unstructured{Object: result.Manifest}}
	verdict, err := offline.Check(t.Context(), nil, object)
	require.NoError(t, err)
	assert.Empty(t, verdict.Errors)
}

func TestTypicalManifests(t *testing.T) {
	for name, dropped := range map[string][]string{
		"eck": {
			"metadata.annotations[eck.k8s.elastic.co/downward-node-labels]",
			"spec.auth.fileRealm",
			"spec.monitoring",
			"spec.nodeSets[0].config[cluster.routing.allocation.awareness.attributes]",
			"spec.nodeSets[1].config.node.attr.zone",
			"spec.nodeSets[1].podTemplate.spec.containers[0].env[1]",
			"spec.nodeSets[1].podTemplate.spec.containers[0].env[2]",
			"spec.nodeSets[1].podTemplate.spec.initContainers[0].name",
			"spec.podDisruptionBudget",
		},
		"opensearch": {
			"spec.general.additionalVolumes[0].restartPods",
			"spec.general.setVMMaxMapCount",
			"spec.nodePools[1].pdb",
			"spec.security.tls.transport.perNode",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, output := converted(t, sample(t, name+".yaml"))

			assert.Equal(t, sample(t, name+".converted.yaml"), output)
			assert.Equal(t, dropped, fieldsOf(result.Dropped))
			assertAdmitted(t, result)
		})
	}
}

func TestBothOpenSearchGroupsConvertAlike(t *testing.T) {
	renamed := strings.NewReplacer("opensearch.opster.io/v1", "opensearch.org/v1", "opster.io/", "opensearch.org/")

	_, output := converted(t, renamed.Replace(sample(t, "opensearch.yaml")))

	assert.Equal(t, sample(t, "opensearch.converted.yaml"), output)
}

func eck(version, spec, set string) string {
	return fmt.Sprintf("{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {name: logs}, "+
		"spec: {version: %s, %s nodeSets: [{name: all, count: 3}, {name: other, count: 2, %s}]}}", version, spec, set)
}

func eckEngineWith(fields string) string {
	return eck("8.19.4", "", "podTemplate: {spec: {containers: [{name: elasticsearch, "+fields+"}]}}")
}

func openSearch(general, pool string) string {
	return fmt.Sprintf(`{apiVersion: opensearch.org/v1, kind: OpenSearchCluster, metadata: {name: logs},
		spec: {general: {version: 2.19.1, %s}, nodePools: [
			{component: all, replicas: 3, roles: [master, data]},
			{component: other, replicas: 2, roles: [data], %s}]}}`, general, pool)
}

func TestFields(t *testing.T) {
	const set, pool = "spec.nodeSets[1].", "spec.nodePools[1]."
	const engine = set + "podTemplate.spec.containers[0]."
	for name, test := range map[string]struct {
		source string
		// field is of the spec or, after "set.", of the second node set.
		field, want string
		dropped     []string
	}{
		"the engine's default roles": {eck("8.19.4", "", ""),
			"set.roles", "[master, data, ingest, ml, remote_cluster_client, transform]", nil},
		"no roles": {eck("8.19.4", "", "config: {node.roles: []}"),
			"set.roles", "[]", nil},
		"roles in a string": {eck("8.19.4", "", `config: {node.roles: "data, ingest"}`),
			"set.roles", "[data, ingest]", nil},
		"role flags": {eck("7.17.28", "", `config: {node.master: false, node: {data: "false", ml: false}}`),
			"set.roles", "[ingest, remote_cluster_client]", nil},
		"roles in a variable": {eck("8.19.4", "", `config: {node.roles: "${ROLES}"},
			podTemplate: {spec: {containers: [{name: elasticsearch, env: [{name: ROLES, value: "data,ml"}]}]}}`),
			"set.roles", "[data, ml]", nil},
		"an annotation that only names secrets": {openSearch("", "annotations: {secrets.example.com/role: a}"),
			"set.podTemplate", "{metadata: {annotations: {secrets.example.com/role: a}}}", nil},
		"a flag that stays one": {eck("7.5.0", "", "config: {node.master: false, node.ml: false}"),
			"set.config", "{node.ml: false}", nil},
		"an owned setting": {eck("8.19.4", "", "config: {network.host: 0.0.0.0}"),
			"set.config", "", []string{set + "config[network.host]"}},
		"a realm of ours": {eck("8.19.4", "", "config: {xpack.security.authc.realms.file.file1.order: 0}"),
			"set.config", "", []string{set + "config[xpack.security.authc.realms.file.file1.order]"}},
		"a setting in two spellings": {eck("8.19.4", "", "config: {node.attr.a: x, node: {attr: {a: z}}}"),
			"set.config", "{node.attr.a: z}", []string{set + "config[node.attr.a]"}},
		"awareness of a set attribute": {
			eck("8.19.4", "", "config: {node.attr.rack: a, cluster.routing.allocation.awareness.attributes: rack}"),
			"set.config", "{node.attr.rack: a, cluster.routing.allocation.awareness.attributes: rack}", nil},
		"awareness of a set attribute and of ECK's": {
			eck("8.19.4", "", `config: {node.attr.rack: a, cluster.routing.allocation.awareness: {
				attributes: [k8s_node_name, rack], force: {rack.values: a, k8s_node_name.values: b}}}`),
			"set.config", `{node.attr.rack: a, cluster.routing.allocation.awareness.attributes: rack,
				cluster.routing.allocation.awareness.force.rack.values: a}`,
			[]string{set + "config[cluster.routing.allocation.awareness].force[k8s_node_name.values]"}},
		"awareness of an attribute that one set loses": {
			strings.Replace(
				eck("8.19.4", "", "config: {node.attr.rack: a, cluster.routing.allocation.awareness.attributes: rack}"),
				"count: 3", `count: 3, config: {node.attr.rack: "${RACK}"}`, 1),
			"set.config", "{node.attr.rack: a}", []string{
				"spec.nodeSets[0].config[node.attr.rack]",
				set + "config[cluster.routing.allocation.awareness.attributes]",
			}},
		"a sole PVC of another name": {eck("8.19.4", "",
			"volumeClaimTemplates: [{metadata: {name: disk}, spec: {resources: {requests: {storage: 80Gi}}}}]"),
			"set.storage", "{size: 80Gi}", []string{set + "volumeClaimTemplates[0].metadata.name"}},
		"an init container with a secret": {eck("8.19.4", "", `podTemplate: {spec: {initContainers: [
			{name: a, command: [elasticsearch-plugin, install, 'https://me:pw@example.com/a.zip']}]}}`),
			"set.podTemplate", "", []string{set + "podTemplate.spec.initContainers[0]"}},
		"a sidecar with a secret": {
			openSearch("", "sidecarContainers: [{name: a, image: b, command: [run, --password], args: [pw]}]"),
			"set.podTemplate", "", []string{pool + "sidecarContainers[0]"}},
		"a probe with a secret": {
			eckEngineWith("readinessProbe: {periodSeconds: 5, exec: {command: [curl, -u, 'me:pw']}}"),
			"set.podTemplate", "", []string{engine + "readinessProbe"}},
		"ECK's default size": {eck("8.19.4", "", ""), "set.storage", "{size: 1Gi}", nil},
		"an emptyDir": {eck("8.19.4", "",
			"podTemplate: {spec: {volumes: [{name: elasticsearch-data, emptyDir: {sizeLimit: 2Gi, medium: Memory}}]}}"),
			"set.storage", "{ephemeral: true, size: 2Gi}", []string{set + "podTemplate.spec.volumes[0].emptyDir.medium"}},
		"a second PVC": {eck("8.19.4", "", `
			volumeClaimTemplates: [{metadata: {name: more}}, {metadata: {name: elasticsearch-data}}],
			podTemplate: {spec: {containers: [{name: elasticsearch, volumeMounts: [{name: more, mountPath: /more}]}]}}`),
			"set.podTemplate", "", []string{engine + "volumeMounts[0]", set + "volumeClaimTemplates[0]"}},
		"only a heap": {eckEngineWith("env: [{name: ES_JAVA_OPTS, value: -Xms1536m -Xmx1536m}]"),
			"set.heap", "1536Mi", nil},
		"ECK's probe": {eckEngineWith("readinessProbe: {exec: {command: [/mnt/elastic-internal/scripts/probe.sh]}}"),
			"set.podTemplate", "", []string{engine + "readinessProbe"}},
		"no change budget": {eck("8.19.4", "updateStrategy: {changeBudget: {maxSurge: -1, maxUnavailable: -1}},", ""),
			"changeBudget", "", []string{"spec.updateStrategy.changeBudget.maxUnavailable"}},
		"PVCs deleted": {eck("8.19.4", "volumeClaimDeletePolicy: DeleteOnScaledownAndClusterDeletion,", ""),
			"volumeClaimPolicy", "{whenDeleted: Delete}", nil},
		"no TLS": {eck("8.19.4", "http: {tls: {selfSignedCertificate: {disabled: true}}},", ""),
			"security", "{httpTLS: false}", nil},
		"ECK's Service": {eck("8.19.4", "", ""), "services", "[{name: logs-es-http}]", nil},
		"a Service with another port": {openSearch("serviceName: search, httpPort: 9400", ""),
			"services", "[{name: search, port: 9400}]", nil},
		"metrics": {openSearch("monitoring: {enable: true, scrapeInterval: 30s}", ""),
			"monitoring", "{enabled: true}", []string{"spec.general.monitoring.scrapeInterval"}},
		"Dashboards": {openSearch(`vendor: opensearch}, dashboards: {enable: true, replicas: 2, version: 2.19.0,
			basePath: /ui, image: "example.com:5000/osd:2.19.1-a", env: [{name: A, value: b}],
			additionalConfig: {server.host: a, opensearch_security.auth.type: '["basicauth", "saml"]'}`, ""),
			"dashboards", `{count: 2, tls: false, image: "example.com:5000/osd:{version}-a",
				config: {server.basePath: /ui, server.rewriteBasePath: true, opensearch_security.auth.type: [basicauth, saml]},
				podTemplate: {spec: {containers: [{name: dashboards, env: [{name: A, value: b}]}]}}}`,
			[]string{"spec.dashboards.additionalConfig[server.host]", "spec.dashboards.version"}},
		"a script that does more than install": {eck("8.19.4", "", `podTemplate: {spec: {initContainers: [
			{name: a, command: [sh, -c, 'bin/elasticsearch-plugin install x; touch y']}]}}`),
			"set.plugins", "", []string{set + "podTemplate.spec.initContainers[0]"}},
		"what a stored object is full of": {eck("8.19.4",
			"auth: {}, transport: {service: {metadata: {}}}, monitoring: {logs: {}},",
			"podTemplate: {metadata: {creationTimestamp: null}, spec: {containers: null}}"),
			"set.podTemplate", "", nil},

		"a size in gibibytes": {openSearch("", "diskSize: 30"), "set.storage", "{size: 30Gi}", nil},
		"a host path": {openSearch("", "persistence: {hostPath: {path: /data}}"),
			"set.storage", "{size: 30Gi}", []string{pool + "persistence.hostPath"}},
		"the OpenSearch operator's default size": {openSearch("", ""), "set.storage", "{size: 30Gi}", nil},
		"a node set's own resources": {eck("8.19.4", "", `resources: {requests: {cpu: 0.5}, limits: {memory: 16Gi}},
			podTemplate: {spec: {containers: [{name: elasticsearch, resources: {limits: {memory: 1Gi, cpu: 2}}}]}}`),
			"set.resources", `{requests: {cpu: "0.5"}, limits: {memory: 16Gi, cpu: 2}}`, nil},
		"ECK's zones": {eck("8.19.4", "", "zoneAwareness: {zones: [a, b]}"), "set.zone", "", []string{set + "zoneAwareness"}},
		"client certificates": {eck("8.19.4", "http: {tls: {client: {authentication: true}}},", ""),
			"security", "", []string{"spec.http.tls.client.authentication"}},
		"an unknown field in a known one": {eck("8.19.4", "http: {tls: {new: {a: 1, b: 2}}},", ""),
			"security", "", []string{"spec.http.tls.new"}},
		"an annotation of Elastic's": {
			strings.Replace(eck("8.19.4", "", ""), "name: logs",
				"name: logs, annotations: {elasticsearch.alpha.elastic.co/autoscaling-spec: a}", 1),
			"set.autoscaling", "", []string{"metadata.annotations[elasticsearch.alpha.elastic.co/autoscaling-spec]"}},
		"a required anti-affinity": {eck("8.19.4", "", `podTemplate: {spec: {affinity: {podAntiAffinity: {
			requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {
				matchLabels: {elasticsearch.k8s.elastic.co/cluster-name: logs}}}]}}}}`),
			"set.podTemplate", `{spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
				{topologyKey: a, labelSelector: {matchLabels: {app.kubernetes.io/instance: logs}}}]}}}}`, nil},
		"a raised limit of memory maps": {openSearch("", `initContainers: [
			{name: a, image: b, command: [sysctl, -w, vm.max_map_count=262144], securityContext: {privileged: true}},
			{name: c, image: d}]`),
			"set.podTemplate", `{spec: {initContainers: [
				{name: a, image: b, command: [sysctl, -w, vm.max_map_count=262144],
					securityContext: {privileged: true, runAsUser: 0, runAsNonRoot: false}},
				{name: prepare}, {name: c, image: d}]}}`, nil},
		"a mirror": {openSearch("defaultRepo: mirror.example.com/search", ""),
			"image", "mirror.example.com/search/opensearch:2.19.1", nil},
		"another port": {openSearch("httpPort: 9400", ""), "config", "", []string{"spec.general.httpPort"}},
		"security off": {openSearch(`additionalConfig: {plugins.security.disabled: "true"}`, ""),
			"security", "{enabled: false}", nil},
		"other Java options": {openSearch("", "jvm: -Xmx1g -Xms1g -Da=b"), "set.podTemplate",
			"{spec: {containers: [{name: engine, env: [{name: OPENSEARCH_JAVA_OPTS, value: -Da=b}]}]}}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := converted(t, test.source)

			holder := result.Manifest["spec"].(map[string]any)
			field, ofSet := strings.CutPrefix(test.field, "set.")
			if ofSet {
				holder = holder["nodeSets"].([]any)[1].(map[string]any)
			}
			got, err := json.Marshal(holder[field])
			require.NoError(t, err)
			want, err := yaml.YAMLToJSON([]byte(test.want))
			require.NoError(t, err)
			assert.JSONEq(t, string(want), string(got))
			assert.Equal(t, test.dropped, fieldsOf(result.Dropped))
			assertAdmitted(t, result)
		})
	}
}

func TestAPartialVersionIsLeftToCheck(t *testing.T) {
	result, output := converted(t, strings.Replace(openSearch("", ""), "2.19.1", `"3"`, 1))

	verdict, err := offline.Check(t.Context(), nil,
		&manifest.Object{Unstructured: unstructured.Unstructured{Object: result.Manifest}})
	require.NoError(t, err)
	assert.Contains(t, output, `version: "3"`)
	assert.Contains(t, verdict.Refusal(), "spec.version")
}

func TestAnUnreadableVersionNamesItsCause(t *testing.T) {
	for says, source := range map[string]string{
		"spec.version: YAML reads it as a number":          eck("8.10", "", ""),
		"spec.version: it is missing":                      eck("null", "", ""),
		"containers[main].image: its tag names no version": statefulSet("a", "", "image: 'opensearch:latest'"),
	} {
		_, err := Convert(read(t, source), Known{})
		assert.ErrorContains(t, err, says)
	}
}

func TestAMissingNamespaceMatchesAKibana(t *testing.T) {
	for _, test := range []struct {
		cluster, kibana, reference string
		beside                     int
	}{{"", "a", "", 1}, {"", "", "a", 1}, {"a", "", "", 1}, {"a", "b", "a", 1}, {"a", "b", "", 0}, {"a", "a", "b", 0}} {
		source := read(t, strings.Replace(eck("8.19.4", "", ""), "logs", "logs, namespace: '"+test.cluster+"'", 1)+
			fmt.Sprintf(`
--- {apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana, metadata: {name: ui, namespace: %q},
  spec: {elasticsearchRef: {name: logs, namespace: %q}}}`, test.kibana, test.reference))

		assert.Len(t, source.Beside, test.beside, test)
	}
}

func TestKibanaBecomesDashboards(t *testing.T) {
	result, _ := converted(t, eck("8.19.4", "", "")+`
---
apiVersion: kibana.k8s.elastic.co/v1
kind: Kibana
metadata: {name: ui}
spec:
  version: 8.19.4
  count: 2
  elasticsearchRef: {name: logs}
  enterpriseSearchRef: {name: other}
  config: {server.publicBaseUrl: "https://logs.example.com", xpack.security.encryptionKey: hunter2}
  http: {tls: {selfSignedCertificate: {disabled: true}}}
  podTemplate: {spec: {containers: [{name: kibana, resources: {limits: {memory: 2Gi}}}]}}`)

	got, err := json.Marshal(result.Manifest["spec"].(map[string]any)["dashboards"])
	require.NoError(t, err)
	assert.JSONEq(t,
		`{"count": 2, "url": "https://logs.example.com", "tls": false, "resources": {"limits": {"memory": "2Gi"}}}`,
		string(got))
	assert.Equal(t, []string{"Kibana/ui.spec.config[xpack.security.encryptionKey]", "Kibana/ui.spec.enterpriseSearchRef"},
		fieldsOf(result.Dropped))
	assertAdmitted(t, result)
}

func TestNoSecretIsPrinted(t *testing.T) {
	for name, source := range map[string]string{
		"setting": eck("8.19.4", "",
			"config: {xpack.security.authc.realms.ldap.main: {bind_password: hunter2}}"),
		"variable":    eckEngineWith("env: [{name: AWS_SECRET_ACCESS_KEY, value: hunter2}]"),
		"Java option": eckEngineWith("env: [{name: ES_JAVA_OPTS, value: -Djavax.net.ssl.trustStorePassword=hunter2}]"),
		"command": eckEngineWith(
			`lifecycle: {postStart: {exec: {command: [sh, -c, "curl -u elastic:hunter2 localhost"]}}}`),
		"login in two words":  eckEngineWith(`args: [-u, "elastic:hunter2"]`),
		"flag in two words":   eckEngineWith(`args: [--es.password, hunter2]`),
		"header":              eckEngineWith(`command: [curl, -H, "Authorization: Basic hunter2"]`),
		"YAML in a string":    openSearch("", `annotations: {check: "user: me\npassword: hunter2"}`),
		"JSON in a string":    openSearch("", `annotations: {check: '{"token":"$T","password":"hunter2"}'}`),
		"storage key":         eckEngineWith("env: [{name: AZURE_STORAGE_KEY, value: hunter2}]"),
		"Azure's key":         eck("8.19.4", "", "config: {azure.client.default.key: hunter2}"),
		"Azure's key, nested": eck("8.19.4", "", "config: {azure: {client.default: {key: hunter2}}}"),
		"signing key":         openSearch("additionalConfig: {jwt.signing_key: hunter2}", ""),
		"encryption key": openSearch(
			"additionalConfig: {plugins.query.datasources.encryption.masterkey: hunter2}", ""),
		"plugin URL": openSearch(`pluginsList: ["https://me:hunter2@example.com/a.zip"]`, ""),
		"repository": openSearch(
			"snapshotRepositories: [{name: a, type: s3, settings: {bucket: b, secret_key: hunter2}}]", ""),
		"list":                  eck("8.19.4", "", "config: {a.keyRotation.decryptionOnlyKeys: [hunter2]}"),
		"below secrets":         eck("8.19.4", "", "config: {a: {secrets: {b: {c: [hunter2]}}}}"),
		"below secrets, dotted": eck("8.19.4", "", "config: {a.secrets.routingKey: hunter2}"),
		"name in two levels":    eck("8.19.4", "", "config: {a: {api: {key: hunter2}}}"),
		"Slack account": eck("6.8.23", "",
			"config: {xpack.notification.slack.account: {a: {url: 'https://a/hunter2'}}}"),
		"webhook by its name": eckEngineWith("env: [{name: CHAT_WEBHOOK_URL, value: 'https://a/hunter2'}]"),
		"webhook by its host": openSearch("", "annotations: {alerts: 'https://hooks.slack.com/services/hunter2'}"),
		"in a key":            openSearch(`"password=hunter2": x`, ""),
		"last applied": strings.Replace(openSearch("", ""),
			"name: logs", "name: logs, annotations: {"+lastApplied+": hunter2}", 1),
	} {
		t.Run(name, func(t *testing.T) {
			result, output := converted(t, source)

			assert.NotContains(t, fmt.Sprint(output, result.Dropped, result.Notes), "hunter2")
			assert.Len(t, result.Dropped, 1)
		})
	}
}

func TestWhatOnlyRefersToASecretIsKept(t *testing.T) {
	for _, text := range []string{
		`curl -H "Authorization: Bearer $TOKEN"`,
		`curl -u "elastic:${PASSWORD}"`,
		"run --password $(PASSWORD)",
		"run --token-file /token",
		"run --no-password --quiet",
		`{"password": "${PASSWORD}"}`,
		`password="" run`,
		"password: {{ .Data.password }}",
		"example.com/refresh-token:1.2",
		"reload --webhook-url=http://localhost/reload",
		"https://hooks.slack.com/services/${HOOK}",
		"arn:aws:secretsmanager:eu-west-1:1:secret:logs",
	} {
		assert.False(t, textHoldsSecret(text), text)
	}
}

func TestWhatWorksDifferentlyGetsANote(t *testing.T) {
	const set, pod = "spec.nodeSets[1]", "spec.nodeSets[1].podTemplate.spec."
	spread := func(selector string) string {
		return "topologySpreadConstraints: [{labelSelector: {" + selector + "}}]"
	}
	for name, test := range map[string]struct{ source, field, phrase string }{
		"a repository": {
			openSearch("snapshotRepositories: [{name: a, type: s3, settings: {bucket: b, readonly: 'false'}}]", ""),
			"spec.general.snapshotRepositories[0]", "is now readonly"},
		"a node port": {
			eck("8.19.4", "http: {service: {spec: {type: NodePort, ports: [{port: 9200, nodePort: 30920}]}}},", ""),
			"spec.http.service.spec.ports[0].nodePort", "holds this port"},
		"ECK's address": {eck("8.19.4", "http: {service: {metadata: {annotations: {a: b}}}},", ""),
			"spec.http.service.metadata.annotations", "DNS name"},
		"OpenSearch's address": {openSearch("annotations: {a: b}", ""), "spec.general.annotations", "DNS name"},
		"a shared volume": {
			eck("8.19.4", "", "podTemplate: {spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: b}}]}}"),
			pod + "volumes[0].persistentVolumeClaim", "old pods"},
		"the cluster's label": {openSearch("", spread("matchLabels: {opster.io/opensearch-cluster: logs}")),
			"spec.nodePools[1].topologySpreadConstraints[0].labelSelector.matchLabels[opster.io/opensearch-cluster]",
			"rename"},
		"the cluster's label in an expression": {openSearch("",
			spread("matchExpressions: [{key: opster.io/opensearch-cluster, operator: In, values: [logs]}]")),
			"spec.nodePools[1].topologySpreadConstraints[0].labelSelector.matchExpressions[0].key", "rename"},
		"an init container with an image": {
			eck("8.19.4", "", "podTemplate: {spec: {initContainers: [{name: a, image: busybox}]}}"),
			pod + "initContainers[0]", "mounts"},
		"fewer attributes": {eck("8.19.4", "",
			"config: {node.attr.rack: a, cluster.routing.allocation.awareness.attributes: 'k8s_node_name,rack'}"),
			set + ".config[cluster.routing.allocation.awareness.attributes]", "keeps only"},
		"data on the host": {eck("8.19.4", "",
			"podTemplate: {spec: {volumes: [{name: elasticsearch-data, hostPath: {path: /data}}]}}"),
			set, "get 1Gi"},
		"ECK's policy for PVCs": {eck("8.19.4", "", ""), "spec", "keeps both"},
		"security off": {openSearch(`additionalConfig: {plugins.security.disabled: "true"}`, ""),
			"spec.general.additionalConfig[plugins.security.disabled]", "leaves security off"},
		"TLS off": {eck("8.19.4", "http: {tls: {selfSignedCertificate: {disabled: true}}},", ""),
			"spec.http.tls.selfSignedCertificate.disabled", "leaves TLS for HTTP off"},
		"no security block": {openSearch("", ""), "spec", "plain HTTP and no password"},
		"no resources":      {openSearch("", ""), "spec.nodePools[1]", "no memory limit"},
		"a Secret that ECK makes": {
			eckEngineWith("env: [{name: A, valueFrom: {secretKeyRef: {name: logs-es-elastic-user, key: elastic}}}]"),
			pod + "containers[0].env[0].valueFrom.secretKeyRef.name", "only the other operator makes"},
		"a file that the OpenSearch operator mounts": {
			openSearch("additionalConfig: {reindex.ssl.certificate_authorities: /usr/share/opensearch/config/tls-http/ca.crt}",
				""),
			"spec.general.additionalConfig[reindex.ssl.certificate_authorities]", "only the other operator makes"},
		"a variable that ECK sets": {eckEngineWith("env: [{name: A, value: $(POD_IP)}]"),
			pod + "containers[0].env[0].value", "POD_IP"},
		"two PVCs of other names": {
			eck("8.19.4", "", "volumeClaimTemplates: [{metadata: {name: a}}, {metadata: {name: b}}]"),
			set, "get 1Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := converted(t, test.source)

			// These have the notes on defaults and on ECK's Service.
			always := []string{"metadata.name", "spec", "spec.nodePools[0]", "spec.nodePools[1]"}
			notes := slices.DeleteFunc(result.Notes, func(note Remark) bool {
				return note.Field != test.field && slices.Contains(always, note.Field)
			})
			require.Equal(t, []string{test.field}, fieldsOf(notes))
			assert.Contains(t, notes[0].Message, test.phrase)
		})
	}
}

// eachValue calls visit with every value's path and with a way to replace it, which is undone afterwards.
func eachValue(n *node, visit func(n *node, replace func(any))) {
	for i, child := range n.children {
		replace := func(value any) {
			if n.isMap() {
				n.value.(map[string]any)[child.key] = value
			} else {
				n.value.([]any)[i] = value
			}
		}
		visit(child, replace)
		replace(child.value)
		eachValue(child, visit)
	}
}

// Whatever stands anywhere in a manifest, of whichever type, comes out or is reported.
func TestNothingIsLostInSilence(t *testing.T) {
	const mark = "unforeseen"
	for _, name := range []string{"eck.yaml", "opensearch.yaml"} {
		source := read(t, sample(t, name))
		eachValue(newNode(nil, "", source.Objects[0].Object), func(n *node, replace func(any)) {
			path := n.path.String()
			if slices.Contains([]string{"apiVersion", "kind"}, path) {
				return
			}
			replacements := []any{mark, []any{mark}, map[string]any{mark: mark}}
			if fields, isMap := n.value.(map[string]any); isMap {
				grown := maps.Clone(fields)
				grown[mark] = mark
				replacements = append(replacements, grown)
			}
			for _, replacement := range replacements {
				replace(replacement)
				result, err := Convert(source, Known{})
				if err != nil {
					require.ErrorContains(t, err, "version: ", path)
					continue
				}
				reported := slices.ContainsFunc(result.Dropped, func(r Remark) bool {
					return strings.HasPrefix(path, r.Field) || r.Field == path+"[0]" || r.Field == path+"."+mark
				})
				cameOut := strings.Contains(fmt.Sprint(result.Manifest), mark)
				assert.True(t, reported || cameOut, "%s as %T in %s", path, replacement, name)
			}
		})
	}
}
