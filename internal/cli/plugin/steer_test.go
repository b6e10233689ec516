package plugin

import (
	"bytes"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var ephemeral = v1.Storage{Ephemeral: true}

func runningWith(sets ...v1.NodeSet) *v1.SearchCluster {
	return &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "search", Name: "logs"},
		Spec:       v1.SearchClusterSpec{Engine: v1.OpenSearch, Version: "2.19.1", NodeSets: sets},
		Status:     v1.SearchClusterStatus{Phase: v1.PhaseRunning, Version: "2.19.1", ClusterUUID: "abc"},
	}
}

func TestARestartThatAdmissionWouldRefuseIsNotAskedFor(t *testing.T) {
	scheme := runtime.NewScheme()
	require.NoError(t, v1.AddToScheme(scheme))
	for rule, cluster := range map[string]*v1.SearchCluster{
		"ephemeral-master-restart": runningWith(v1.NodeSet{Name: "all", Count: 1, Storage: ephemeral}),
		"ephemeral-data-restart": runningWith(v1.NodeSet{Name: "masters", Count: 3, Roles: []string{"master"}},
			v1.NodeSet{Name: "data", Count: 1, Roles: []string{"data"}, Storage: ephemeral}),
	} {
		s := &session{api: fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster).Build(), namespace: "search"}
		var stderr bytes.Buffer
		command := &cobra.Command{}
		command.SetContext(t.Context())
		command.SetErr(&stderr)

		_, err := restarting.apply(command, s, "logs", true, false)

		require.ErrorIs(t, err, errRefused, rule)
		assert.Contains(t, stderr.String(), "["+rule+"]")
		stored, err := s.cluster(t.Context(), "logs")
		require.NoError(t, err)
		assert.NotContains(t, stored.Annotations, v1.RestartAnnotation)
	}
}

func TestDowntimeIsOnlyACaution(t *testing.T) {
	refusals, cautions := validateRestart(runningWith(v1.NodeSet{Name: "all", Count: 1}))

	assert.Empty(t, refusals)
	require.NotEmpty(t, cautions)
	assert.Contains(t, cautions[0], "downtime")
}

func TestPlanWarnsOfARestartThatWouldBeHeld(t *testing.T) {
	running := runningWith(v1.NodeSet{Name: "all", Count: 1, Storage: ephemeral})
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(running)
	require.NoError(t, err)
	stored := &unstructured.Unstructured{Object: fields}
	admitted := stored.DeepCopy()
	admitted.SetAnnotations(map[string]string{v1.RestartAnnotation: "now"})

	var planned verdict
	planned.addWhatAdmissionMisses(stored, admitted)

	require.Len(t, planned.Warnings, 1)
	assert.Equal(t, "ephemeral-master-restart", planned.Warnings[0].Rule)
}
