package validate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// usedPVCs returns bound PVCs of 20Gi in class fast, on which members of a cluster have run with some roles.
func usedPVCs(set string, count int, roles ...string) (pvcs []corev1.PersistentVolumeClaim) {
	for ordinal := range count {
		pvc := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
			Name: "data-" + names.Pod("logs", set, ordinal), Labels: map[string]string{names.NodeSetLabel: set},
		}}
		pvc.Spec.VolumeName, pvc.Spec.StorageClassName = "volume", new("fast")
		pvc.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("20Gi")}
		record.PVC{ClusterUUID: "uuid"}.WriteTo(&pvc)
		record.MarkRoles(&pvc, roles)
		pvcs = append(pvcs, pvc)
	}
	return pvcs
}

func TestASetThatComesBackIsValidatedAgainstItsVolumes(t *testing.T) {
	type pvc = corev1.PersistentVolumeClaim
	const same = "{name: a, count: 2, roles: [data], storage: {size: 20Gi}}"
	const noData = "{name: a, count: 2, roles: [ingest], storage: {size: 20Gi}}"
	drained := func(c *pvc) { record.PVC{ClusterUUID: "uuid", Drained: true}.WriteTo(c) }
	for name, test := range map[string]struct {
		set               string
		alter             func(*pvc)
		errors, warnings  []string
		onlyForNewCluster bool
	}{
		"as it was":         {set: same},
		"class named":       {set: dataSet("a", "storage: {size: 20Gi, storageClassName: fast}")},
		"grown":             {set: dataSet("a", "storage: {size: 30Gi}")},
		"autoscaled":        {set: dataSet("a", "autoscaling: {maxSize: 50Gi}")},
		"data role dropped": {set: noData, errors: []string{"keep-data-role"}},
		"drained first":     {set: noData, alter: drained},
		"roles not recorded": {
			set:      noData,
			alter:    func(c *pvc) { delete(c.Annotations, names.RolesAnnotation) },
			warnings: []string{"retained-volumes"},
		},
		"shrunk": {set: dataSet("a", "storage: {size: 5Gi}"), errors: []string{"no-volume-shrink"}},
		"another class": {
			set: dataSet("a", "storage: {size: 20Gi, storageClassName: slow}"), errors: []string{"same-storage-class"},
		},
		"made ephemeral":      {set: dataSet("a", "storage: {ephemeral: true}"), errors: []string{"same-storage-kind"}},
		"renamed":             {set: dataSet("c", ""), errors: []string{"retained-volumes"}, onlyForNewCluster: true},
		"renamed and drained": {set: dataSet("c", ""), alter: drained},
		"never seen": {
			set: same, alter: func(c *pvc) { c.Annotations = nil }, warnings: []string{"made-beforehand"},
		},
		"size dropped": {set: dataSet("a", ""), warnings: []string{"irreversible"}, alter: func(c *pvc) {
			c.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("1Gi")
		}},
		"one grown by hand": {set: same, alter: func(c *pvc) {
			if strings.HasSuffix(c.Name, "-0") {
				c.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("50Gi")
			}
		}},
		"going with their cluster": {set: dataSet("c", ""), alter: func(c *pvc) {
			c.OwnerReferences = []metav1.OwnerReference{{Kind: v1.Kind, UID: "deleted", Controller: new(true)}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var facts Facts
			facts.Objects.Claims = usedPVCs("a", 2, "data")
			for i := range facts.Objects.Claims {
				if test.alter != nil {
					test.alter(&facts.Objects.Claims[i])
				}
			}
			proposed := clusterOf(t, "2.19.1", test.set+","+dataSet("b", ""))
			verdicts := map[string]Verdict{"re-created": Check(nil, proposed, facts)}
			if !test.onlyForNewCluster {
				verdicts["re-added"] = Check(clusterOf(t, "2.19.1", dataSet("b", "")), proposed, facts)
			}
			for how, verdict := range verdicts {
				assert.Equal(t, test.errors, rulesOf(verdict.Errors), how)
				assert.Equal(t, test.warnings, rulesOf(verdict.Warnings), how)
			}

			proposed.Status.ClusterUUID = "uuid"
			assert.Empty(t, Check(nil, proposed, facts).Errors, "a running cluster that has lost its record")
			assert.Empty(t, Check(proposed, proposed, facts).Errors, "a stored spec")
		})
	}
}

func TestACountOfZeroIsNoWayToDropTheDataRole(t *testing.T) {
	var facts Facts
	facts.Objects.Claims = usedPVCs("a", 2, "data")
	before := clusterOf(t, "2.19.1", "{name: a, count: 0, roles: [ingest]},"+dataSet("b", ""))
	after := clusterOf(t, "2.19.1", "{name: a, count: 2, roles: [ingest]},"+dataSet("b", ""))

	assert.Equal(t, []string{"keep-data-role"}, rulesOf(Check(before, after, facts).Errors))
}

func TestARecreatedClusterKeepsItsMastersAndTiers(t *testing.T) {
	rolesByMessage := map[string]engine.Roles{"hold the votes": {"master", "data_warm"}, "role data_cold": {"data_cold"}}
	for says, roles := range rolesByMessage {
		var facts Facts
		facts.Objects.Claims = usedPVCs("a", 3, roles...)
		proposed := clusterOf(t, "8.19.4", "{name: a, count: 3, roles: [data_warm], storage: {size: 20Gi}},"+dataSet("b", ""))
		proposed.Spec.Engine = v1.Elasticsearch

		verdict := Check(nil, proposed, facts)

		assert.Equal(t, []string{"retained-volumes"}, rulesOf(verdict.Errors))
		assert.Regexp(t, `^spec.nodeSets\[0\].roles: .*`+says, verdict.Refusal())
	}
}

func TestDroppingRetainWarnsOfTheRetainedPVCs(t *testing.T) {
	var facts Facts
	facts.Objects.Claims = usedPVCs("gone", 1, "data")
	record.PVC{Drained: true}.WriteTo(&facts.Objects.Claims[0])
	before, after := clusterOf(t, "2.19.1", dataSet("a", "")), clusterOf(t, "2.19.1", dataSet("a", ""))
	before.Spec.VolumeClaimPolicy.WhenScaled = v1.RetainClaim

	assert.Equal(t, []string{"irreversible"}, rulesOf(Check(before, after, facts).Warnings))
	assert.Empty(t, Check(before, after, Facts{}).Warnings)
}
