package credentials

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

func TestTheProtectionOfSystemIndicesNeverFlips(t *testing.T) {
	for _, open := range []bool{false, true} {
		w := newWorld(t, v1.OpenSearch, "2.19.1")
		require.False(t, w.settle().OpenSystemIndices)
		inputs, err := podtemplate.InputsOf("logs", &w.cluster.Spec, &w.cluster.Spec.NodeSets[0], "")
		require.NoError(t, err)
		if open { // as the first release left it
			inputs = inputs.WithOpenSystemIndices()
			delete(w.data("logs-authority"), systemIndicesKey)
		}
		revision, err := inputs.Render()
		require.NoError(t, err)
		template, err := revision.Template()
		require.NoError(t, err)
		var pvc corev1.PersistentVolumeClaim
		record.PVC{ClusterUUID: "uuid"}.WriteTo(&pvc)

		w.objects = input.Objects{
			ConfigMaps:   []corev1.ConfigMap{*revision.ConfigMap()},
			StatefulSets: []appsv1.StatefulSet{{Spec: appsv1.StatefulSetSpec{Template: template.Clone()}}},
		}
		assert.Equal(t, open, w.settle().OpenSystemIndices, "before any pod has run")
		delete(w.own, "logs-authority")
		assert.Equal(t, open, w.settle().OpenSystemIndices, "after the record is lost")
		w.objects = input.Objects{Claims: []corev1.PersistentVolumeClaim{pvc}}
		assert.Equal(t, open, w.settle().OpenSystemIndices, "applied again over its volumes")
		w.objects = input.Objects{}
		assert.False(t, w.settle().OpenSystemIndices, "applied again without them")
	}
}
