package apiserver

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func manifest(spec string) string {
	return "{apiVersion: shardwarden.dev/v1, kind: SearchCluster, metadata: {name: logs}, " +
		"spec: {engine: OpenSearch, " + spec + "}}"
}

func TestDefaultsComeFromTheSchema(t *testing.T) {
	spec := "version: 2.19.1, nodeSets: [{name: all}, {name: front, count: 0, roles: []}]"
	output, err := runKubectl(t.Context(), "---\n"+manifest(spec),
		"-n", newNamespace(t), "create", "-f", "-", "-o", "jsonpath={.spec}")
	require.NoError(t, err, output)
	assert.JSONEq(t, `{
		"engine": "OpenSearch", "version": "2.19.1", "paused": false, "security": {"enabled": true},
		"changeBudget": {"maxUnavailable": 1},
		"volumeClaimPolicy": {"whenScaled": "Delete", "whenDeleted": "Retain"},
		"nodeSets": [
			{"name": "all", "count": 1, "roles": ["master", "data", "ingest"],
				"resources": {"limits": {"memory": "2Gi"}}, "storage": {"size": "10Gi"}},
			{"name": "front", "count": 0, "roles": [],
				"resources": {"limits": {"memory": "2Gi"}}, "storage": {"size": "10Gi"}}
		]}`, regexp.MustCompile(`(?m)^Warning: .*\n`).ReplaceAllString(output, ""))
}

func TestAClusterThatNoControllerHasSeenSaysSo(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	require.NoError(t, api.Create(t.Context(), cluster))
	assert.EqualValues(t, -1, cluster.Status.ObservedGeneration)
}

func TestTheSchemaRefusesWhatNeedsNoHistory(t *testing.T) {
	namespace := newNamespace(t)
	for _, test := range []struct{ spec, expected string }{
		{"version: latest, nodeSets: [{name: a}]", "spec.version: Invalid value"},
		{"version: 2.19.1, nodeSets: []", "spec.nodeSets: Invalid value"},
		{"version: 2.19.1, nodeSets: [{name: a}, {name: a}]", "spec.nodeSets[1]: Duplicate value"},
		{"version: 2.19.1, nodeSets: [{name: A_b}]", "becomes part of pod names"},
		{"version: 2.19.1, nodeSets: [{name: a, count: -1}]", "spec.nodeSets[0].count"},
		{"version: 2.19.1, nodeSets: [{name: a, heap: lots}]", "spec.nodeSets[0].heap"},
		{
			"version: 2.19.1, nodeSets: [{name: a}], changeBudget: {maxUnavailable: -1}",
			"spec.changeBudget.maxUnavailable",
		},
		{
			"version: 2.19.1, nodeSets: [{name: a, storage: {ephemeral: true, storageClassName: standard}}]",
			"remove storageClassName or ephemeral",
		},
	} {
		output, err := runKubectl(t.Context(), "---\n"+manifest(test.spec), "-n", namespace, "apply", "-f", "-")
		require.Error(t, err, test.spec)
		assert.Contains(t, output, test.expected)
	}
}

func TestColumnsAndDescriptions(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	require.NoError(t, api.Create(t.Context(), cluster))

	output, err := runKubectl(t.Context(), "", "-n", cluster.Namespace, "get", "search", "-o", "wide")
	require.NoError(t, err, output)
	assert.Regexp(t, `^NAME +READY +HEALTH +NODES +VERSION +PHASE +AGE +WAITING FOR\n`, output)

	eventually(t, func(collect *assert.CollectT) {
		output, err = runKubectl(t.Context(), "", "explain", "searchcluster.spec.nodeSets")
		require.NoError(collect, err, output)
	})
	assert.Contains(t, output, "coordinating-only")
	assert.NotContains(t, output, "<no description>")
}
