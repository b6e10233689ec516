package validate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// grownCluster has no status, and a set that autoscaling took from one node of 10Gi to four of 30Gi, which hold 60Gi.
func grownCluster() (*v1.SearchCluster, Facts) {
	cluster := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Name: "logs"}, Spec: v1.SearchClusterSpec{
		Engine: v1.OpenSearch, Version: "2.19.1",
		NodeSets: []v1.NodeSet{
			{Name: "masters", Count: 3, Roles: []string{"master"}},
			{
				Name:        "data",
				Count:       1,
				Roles:       []string{"data"},
				Autoscaling: &v1.Autoscaling{MaxCount: 6, MaxSize: new(resource.MustParse("30Gi"))},
			},
		},
	}}
	size := resource.MustParse("30Gi")
	facts := Facts{Live: true, LastGoodSpec: &cluster.Spec, Engine: &v1.Facts{
		MostCopies: 1, DataSize: resource.MustParse("60Gi"), DiskSizes: map[string]resource.Quantity{"data": size},
	}}
	for ordinal := range 4 {
		pvc := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
			Name: "data-" + names.Pod("logs", "data", ordinal), Labels: map[string]string{names.NodeSetLabel: "data"},
		}}
		pvc.Status.Capacity = corev1.ResourceList{corev1.ResourceStorage: size}
		record.PVC{ClusterUUID: "uuid"}.WriteTo(&pvc)
		facts.Objects.Claims = append(facts.Objects.Claims, pvc)
	}
	return cluster, facts
}

func TestRulesCheckTheSizeThatASetHasGrownTo(t *testing.T) {
	for name, c := range map[string]struct {
		edit     func(*v1.NodeSet)
		findings []string
	}{
		"a higher count that it already has": {func(set *v1.NodeSet) { set.Count = 2 }, nil},
		"a bound that the data fits":         {func(set *v1.NodeSet) { set.Autoscaling.MaxCount = 3 }, nil},
		"a bound that it does not fit": {
			func(set *v1.NodeSet) { set.Autoscaling.MaxCount = 2 },
			[]string{"refused spec.nodeSets[1].autoscaling.maxCount enough-disk"},
		},
		"the end of autoscaling": {
			func(set *v1.NodeSet) { set.Autoscaling = nil },
			[]string{"refused spec.nodeSets[1].count enough-disk", "warned spec.nodeSets[1].autoscaling autoscaling-advice"},
		},
		"its end, keeping what it built": {
			func(set *v1.NodeSet) {
				set.Autoscaling, set.Count, set.Storage.Size = nil, 4, new(resource.MustParse("30Gi"))
			}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			stored, facts := grownCluster()
			proposed := stored.DeepCopy()
			c.edit(&proposed.Spec.NodeSets[1])
			verdict := Check(stored, proposed, facts)
			var findings []string
			for _, finding := range verdict.Errors {
				findings = append(findings, fmt.Sprint("refused ", finding.Field, " ", finding.Rule))
			}
			for _, finding := range verdict.Warnings {
				findings = append(findings, fmt.Sprint("warned ", finding.Field, " ", finding.Rule))
			}
			assert.Equal(t, c.findings, findings)
		})
	}
}

func TestALargestSizeForAClassThatCannotExpandWarns(t *testing.T) {
	stored, facts := grownCluster()
	stored.Spec.NodeSets[1].Storage.StorageClassName = new("fixed")
	proposed := stored.DeepCopy()
	proposed.Spec.NodeSets[1].Autoscaling.MaxSize = new(resource.MustParse("60Gi"))
	require.True(t, LookupsFor(stored, proposed, facts).StorageClasses)
	facts.StorageClasses = []storagev1.StorageClass{{ObjectMeta: metav1.ObjectMeta{Name: "fixed"}}}
	verdict := Check(stored, proposed, facts)
	assert.Empty(t, verdict.Errors)
	require.Len(t, verdict.Warnings, 1)
	assert.Contains(t, verdict.Warnings[0].Message, "does not allow expansion")
}
