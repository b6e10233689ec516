package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func TestADataRoleCanBeTakenBackOnlyOnProof(t *testing.T) {
	for name, test := range map[string]struct{ podRoles, errors []string }{
		"no pod has it":     {[]string{"ingest", "ingest"}, nil},
		"one pod has it":    {[]string{"ingest", "data,ingest"}, []string{"keep-data-role"}},
		"one pod is absent": {[]string{"ingest"}, []string{"keep-data-role"}},
		"no pods":           {nil, []string{"keep-data-role"}},
	} {
		t.Run(name, func(t *testing.T) {
			var facts Facts
			labels := map[string]string{names.NodeSetLabel: "a"}
			for ordinal := range 2 {
				pod := names.Pod("logs", "a", ordinal)
				facts.Objects.Claims = append(facts.Objects.Claims, corev1.PersistentVolumeClaim{
					ObjectMeta: metav1.ObjectMeta{Name: "data-" + pod, Labels: labels},
				})
				if ordinal < len(test.podRoles) {
					roles := map[string]string{names.RolesAnnotation: test.podRoles[ordinal]}
					facts.Objects.Pods = append(facts.Objects.Pods, corev1.Pod{
						ObjectMeta: metav1.ObjectMeta{Name: pod, Labels: labels, Annotations: roles},
					})
				}
			}
			before := clusterOf(t, "2.19.1", "{name: a, count: 2, roles: [data, ingest]},"+dataSet("b", ""))
			after := clusterOf(t, "2.19.1", "{name: a, count: 2, roles: [ingest]},"+dataSet("b", ""))
			assert.Equal(t, test.errors, rulesOf(Check(before, after, facts).Errors))
		})
	}
}

func TestEphemeralNodesNeedRoomForTheirShards(t *testing.T) {
	with := func(fields string) *v1.SearchCluster {
		return clusterOf(t, "2.19.1", "{name: a, count: 1, storage: {ephemeral: true}, "+fields+"},"+dataSet("b", ""))
	}
	copies := func(most int32) Facts { return Facts{Engine: &v1.Facts{MostCopies: most, MostCopiesIndex: "orders"}} }
	before, restarted := with("roles: [data]"), with("roles: [data], heap: 768Mi")

	assert.Equal(t, []string{"enough-data-nodes"}, rulesOf(Check(before, with("roles: [ingest]"), copies(3)).Errors))
	assert.Equal(t, []string{"room-to-drain"}, rulesOf(Check(before, restarted, copies(3)).Warnings))
	assert.Equal(t, Verdict{}, Check(before, restarted, copies(2)))
}

func TestAnOldViolationOfTheInitOrderBlocksNoOtherEdit(t *testing.T) {
	const broken = "initOrder: [b, a], " +
		"podTemplate: {spec: {initContainers: [{name: a, image: busybox}, {name: b, image: busybox}]}}"
	before := clusterOf(t, "2.19.1", dataSet("a", broken))
	after := clusterOf(t, "2.19.1", dataSet("a", "heap: 768Mi, "+broken))

	assert.Empty(t, Check(before, after, Facts{}).Errors)
	assert.Equal(t, []string{"init-order"},
		rulesOf(Check(clusterOf(t, "2.19.1", dataSet("a", "")), after, Facts{}).Errors))
}
