package record

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// These literals are what users have stored. They have to open in every later release.

func TestFormatOneOpensWhole(t *testing.T) {
	const stored = `{"format": 1, "clusterUUID": "U", "restart": "monday",
		"lastGoodSpec": {"engine": "OpenSearch", "version": "2.19.1",
		"nodeSets": [{"name": "front", "count": 0, "roles": []}]},
		"settings": {"cluster.routing.allocation.enable": {"earlier": null, "since": "2026-01-02T03:04:05Z"}}}`

	read, err := Read(&corev1.ConfigMap{Data: map[string]string{"record.json": stored}})
	require.NoError(t, err)
	written, err := read.Data()
	require.NoError(t, err)

	assert.JSONEq(t, stored, written["record.json"])
	assert.Empty(t, read.LastGoodSpec.NodeSets[0].RoleNames())
}

func TestAnUnreadableRecordIsAnError(t *testing.T) {
	for stored, expected := range map[string]string{"": "is damaged", "{": "is damaged",
		`{"format": 2}`: "newer operator"} {
		_, err := Read(&corev1.ConfigMap{Data: map[string]string{"record.json": stored}})
		assert.ErrorContains(t, err, expected)
	}
}

func TestAPVCsRecord(t *testing.T) {
	recorded := PVC{
		ClusterUUID: "U", Engine: v1.OpenSearch, HighestVersion: engine.VersionOf("3.5.0"), Drained: true, Removed: true,
	}
	pvc := &corev1.PersistentVolumeClaim{}

	recorded.WriteTo(pvc)

	assert.Equal(t, map[string]string{
		"shardwarden.dev/cluster-uuid": "U", "shardwarden.dev/engine": "OpenSearch",
		"shardwarden.dev/highest-version": "3.5.0", "shardwarden.dev/drained": "true", "shardwarden.dev/removed": "true",
	}, pvc.Annotations)
	assert.Equal(t, recorded, OfPVC(pvc))
	PVC{}.WriteTo(pvc)
	assert.Empty(t, pvc.Annotations)
}
