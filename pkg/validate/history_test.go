package validate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// clusterOf makes a cluster of three masters and further node sets, which are given as YAML.
func clusterOf(t testing.TB, version, sets string) *v1.SearchCluster {
	t.Helper()
	cluster := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Name: "logs"}}
	text := fmt.Sprintf("{engine: OpenSearch, version: %s, nodeSets: [%s, {name: masters, count: 3, roles: [master]}]}",
		version, sets)
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &cluster.Spec))
	return cluster
}

func dataSet(name, fields string) string {
	return fmt.Sprintf("{name: %s, count: 2, roles: [data], %s}", name, fields)
}

func rulesOf(findings []Finding) []string {
	var broken []string
	for _, finding := range findings {
		broken = append(broken, finding.Rule)
	}
	return broken
}

func TestAnEditIsRefusedOnlyForWhatItWorsens(t *testing.T) {
	const index, removed = "config: {index.number_of_shards: 2}", "config: {gateway.expected_nodes: 2}"
	for name, test := range map[string]struct {
		before, after, version string
		errors, warnings       []string
	}{
		"heap left alone": {
			before:   dataSet("a", "heap: 3Gi"),
			after:    dataSet("b", "") + "," + dataSet("a", "heap: 3Gi"),
			warnings: []string{"heap-fits"},
		},
		"heap eased": {
			before: dataSet("a", "heap: 3Gi"), after: dataSet("a", "heap: 2Gi"), warnings: []string{"heap-fits"},
		},
		"heap raised": {
			before: dataSet("a", "heap: 3Gi"), after: dataSet("a", "heap: 4Gi"), errors: []string{"heap-fits"},
		},
		"limit lowered": {
			before: dataSet("a", "heap: 3Gi"),
			after:  dataSet("a", "heap: 3Gi, resources: {limits: {memory: 1Gi}}"),
			errors: []string{"heap-fits"},
		},
		"one of two fixed": {
			before: dataSet("a", "heap: 3Gi, "+index), after: dataSet("a", index), warnings: []string{"index-settings"},
		},
		"setting respelt": {
			before:   dataSet("a", index),
			after:    dataSet("a", "config: {index: {number_of_shards: 2}}"),
			warnings: []string{"index-settings"},
		},
		"setting copied": {
			before:   dataSet("a", index),
			after:    dataSet("a", index) + "," + dataSet("b", index),
			errors:   []string{"index-settings"},
			warnings: []string{"index-settings"},
		},
		"broken by a version": {
			before: dataSet("a", removed), after: dataSet("a", removed), version: "3.0.0", errors: []string{"removed-settings"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := clusterOf(t, "2.19.1", test.before), clusterOf(t, "2.19.1", test.after)
			if test.version != "" {
				after.Spec.Version = test.version
			}
			for place, verdict := range map[string]Verdict{
				"webhook":    Check(before, after, Facts{}),
				"controller": Check(nil, after, Facts{LastGoodSpec: &before.Spec}),
			} {
				assert.Equal(t, test.errors, rulesOf(verdict.Errors), place)
				assert.Equal(t, test.warnings, rulesOf(verdict.Warnings), place)
			}
		})
	}
}

func TestAStoredHarmfulEditCanBeFixedButNeverTakesEffect(t *testing.T) {
	good := clusterOf(t, "2.19.1", dataSet("a", "storage: {size: 20Gi}"))
	stored := clusterOf(t, "2.18.0", dataSet("a", "storage: {size: 10Gi}"))
	halfFixed := clusterOf(t, "2.19.1", dataSet("a", "storage: {size: 10Gi}"))
	facts := Facts{LastGoodSpec: &good.Spec}

	assert.Empty(t, Check(stored, halfFixed, facts).Errors)
	assert.Equal(t, []string{"no-volume-shrink"}, rulesOf(Check(nil, halfFixed, facts).Errors), "the controller")
	assert.Equal(t, Verdict{}, Check(stored, good, facts), "the revert")
	worse := clusterOf(t, "2.17.0", dataSet("a", "storage: {size: 5Gi}"))
	assert.Equal(t, []string{"no-downgrade", "no-volume-shrink"}, rulesOf(Check(stored, worse, facts).Errors))
}

func TestStorageIsValidatedAgainstThePVCs(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		capacities    []string
		errors        []string
	}{
		"failed growth taken back":  {"size: 20Gi", "size: 10Gi", []string{"10Gi", "10Gi"}, nil},
		"partial growth taken back": {"size: 20Gi", "size: 10Gi", []string{"10Gi", "20Gi"}, []string{"no-volume-shrink"}},
		"below the real capacity":   {"size: 20Gi", "size: 5Gi", []string{"10Gi", "10Gi"}, []string{"no-volume-shrink"}},
		"volumes larger than asked": {"size: 10Gi", "size: 11Gi", []string{"16Gi", "16Gi"}, nil},
		"a leftover PVC is larger":  {"size: 20Gi", "size: 10Gi", []string{"10Gi", "10Gi", "50Gi"}, nil},
		"the real class named":      {"", "storageClassName: standard", []string{"10Gi"}, nil},
		"another class named":       {"", "storageClassName: fast", []string{"10Gi"}, []string{"same-storage-class"}},
		"a class named on no proof": {"", "storageClassName: standard", nil, []string{"same-storage-class"}},
	} {
		t.Run(name, func(t *testing.T) {
			var facts Facts
			for ordinal, capacity := range test.capacities {
				facts.Objects.Claims = append(facts.Objects.Claims, corev1.PersistentVolumeClaim{
					ObjectMeta: metav1.ObjectMeta{
						Name: "data-" + names.Pod("logs", "a", ordinal), Labels: map[string]string{names.NodeSetLabel: "a"},
					},
					Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: new("standard")},
					Status: corev1.PersistentVolumeClaimStatus{
						Capacity: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(capacity)},
					},
				})
			}
			with := func(storage string) *v1.SearchCluster {
				return clusterOf(t, "2.19.1", dataSet("a", "storage: {"+storage+"}"))
			}
			assert.Equal(t, test.errors, rulesOf(Check(with(test.before), with(test.after), facts).Errors))
		})
	}
}

func TestALoneEphemeralMasterCanBeFixedIfItHoldsNothing(t *testing.T) {
	pod := func(state corev1.ContainerState) []corev1.Pod {
		return []corev1.Pod{{
			ObjectMeta: metav1.ObjectMeta{Name: "logs-all-0"},
			Status: corev1.PodStatus{
				ContainerStatuses: []corev1.ContainerStatus{{Name: names.EngineContainer, State: state}},
			},
		}}
	}
	running := pod(corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	pulling := pod(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}})
	for name, test := range map[string]struct {
		pods   []corev1.Pod
		uuid   string
		errors []string
	}{
		"in a cluster":     {running, "abc", []string{"ephemeral-master-restart"}},
		"never formed":     {running, "", nil},
		"never started":    {pulling, "abc", nil},
		"never made a pod": {nil, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			before := clusterOf(t, "2.19.1", "{name: all, count: 1, storage: {ephemeral: true}}")
			before.Spec.NodeSets, before.Status.ClusterUUID = before.Spec.NodeSets[:1], test.uuid
			after := before.DeepCopy()
			after.Spec.Image = "registry.example/search:2"
			facts := Facts{LastGoodSpec: &before.Spec}
			facts.Objects.Pods = test.pods
			assert.Equal(t, test.errors, rulesOf(Check(before, after, facts).Errors))
		})
	}
}
