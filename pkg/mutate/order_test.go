package mutate

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// mutated applies the patch as the API server would, and says how many operations it had.
func mutated(t require.TestingT, cluster *v1.SearchCluster) (*v1.SearchCluster, int) {
	operations, err := RecordOrder(cluster)
	require.NoError(t, err)
	for _, operation := range operations {
		require.True(t, strings.HasPrefix(operation.Path, "/metadata/annotations"), operation.Path)
	}
	if len(operations) == 0 {
		return cluster, 0
	}
	patch, err := jsonpatch.DecodePatch(encode(t, operations))
	require.NoError(t, err)
	patched, err := patch.Apply(encode(t, cluster))
	require.NoError(t, err)
	var result v1.SearchCluster
	require.NoError(t, json.Unmarshal(patched, &result))
	return &result, len(operations)
}

func encode(t require.TestingT, value any) []byte {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return data
}

func TestTheRecordHoldsEachSetsConstraints(t *testing.T) {
	const template = `{"spec": {"initContainers": [
			{"name": "fetch"}, {"name": "edit", "volumeMounts": [{"name": "shardwarden-config", "mountPath": "/config"}]}]}}`
	cluster := &v1.SearchCluster{Spec: v1.SearchClusterSpec{NodeSets: []v1.NodeSet{
		{Name: "plain"},
		{
			Name:        "custom",
			InitOrder:   []string{"prepare", "istio-init"},
			PodTemplate: &runtime.RawExtension{Raw: []byte(template)},
		},
	}}}
	cluster.Name, cluster.Annotations = "logs", map[string]string{v1.PodOrderAnnotation: "forged", "other": "kept"}

	result, _ := mutated(t, cluster)

	assert.JSONEq(t,
		`{"plain": [["prepare"]], "custom": [["prepare", "edit"], ["fetch", "edit"], ["prepare", "istio-init"]]}`,
		result.Annotations[v1.PodOrderAnnotation])
	assert.Equal(t, "kept", result.Annotations["other"])
}

func TestMutatingTwiceEqualsMutatingOnce(t *testing.T) {
	name := rapid.SampledFrom([]string{"prepare", "fetch", "istio-init", "a/b~c", `"`})
	container := rapid.Custom(func(t *rapid.T) corev1.Container {
		volume := rapid.SampledFrom([]string{"shardwarden-config", "data"}).Draw(t, "volume")
		return corev1.Container{Name: name.Draw(t, "name"), VolumeMounts: []corev1.VolumeMount{{Name: volume}}}
	})
	set := rapid.Custom(func(t *rapid.T) v1.NodeSet {
		template := encode(t, corev1.PodTemplateSpec{
			Spec: corev1.PodSpec{InitContainers: rapid.SliceOfN(container, 0, 4).Draw(t, "containers")},
		})
		template = rapid.SampledFrom([][]byte{template, template, []byte(`{"spec":7}`), []byte(`{}`)}).Draw(t, "template")
		return v1.NodeSet{
			Name:        name.Draw(t, "set"),
			InitOrder:   rapid.SliceOfN(name, 0, 3).Draw(t, "order"),
			PodTemplate: &runtime.RawExtension{Raw: template},
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		cluster := &v1.SearchCluster{Spec: v1.SearchClusterSpec{NodeSets: rapid.SliceOfN(set, 0, 4).Draw(t, "sets")}}
		cluster.Name = "logs"
		annotations := rapid.MapOf(rapid.SampledFrom([]string{v1.PodOrderAnnotation, "other"}), name).Draw(t, "annotations")
		if len(annotations) > 0 {
			cluster.Annotations = annotations
		}

		once, first := mutated(t, cluster)
		_, second := mutated(t, once)

		assert.Equal(t, 1, first)
		assert.Zero(t, second)
		assert.JSONEq(t, string(encode(t, cluster.Spec)), string(encode(t, once.Spec)))
	})
}
