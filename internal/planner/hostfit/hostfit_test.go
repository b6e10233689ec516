package hostfit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func memory(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount)}
}

func podWith(amount string, selector map[string]string) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{
		NodeSelector: selector,
		Containers:   []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: memory(amount)}}},
	}}
}

func nodeWith(amount, taint string) *corev1.Node {
	node := &corev1.Node{Status: corev1.NodeStatus{Allocatable: memory(amount)}}
	if taint != "" {
		node.Spec.Taints = []corev1.Taint{{Key: taint, Effect: corev1.TaintEffectNoSchedule}}
	}
	return node
}

func TestWhatKeepsAPodOffEveryNode(t *testing.T) {
	const tooLarge = "none that it may run on has the 32Gi of memory that it requests"
	for name, test := range map[string]struct {
		pod      *corev1.Pod
		nodes    []*corev1.Node
		obstacle string
	}{
		"the second fits":   {podWith("32Gi", nil), []*corev1.Node{nodeWith("8Gi", ""), nodeWith("64Gi", "")}, ""},
		"all are too small": {podWith("32Gi", nil), []*corev1.Node{nodeWith("8Gi", "")}, tooLarge},
		"the large is kept": {
			podWith("32Gi", nil), []*corev1.Node{nodeWith("8Gi", ""), nodeWith("64Gi", "gpu")}, tooLarge,
		},
		"a cordon passes": {
			podWith("32Gi", nil), []*corev1.Node{nodeWith("64Gi", corev1.TaintNodeUnschedulable)}, "",
		},
		"nothing to compare with": {podWith("32Gi", nil), nil, ""},
		"a misspelt selector": {
			podWith("1Gi", map[string]string{"pool": "serach"}), []*corev1.Node{nodeWith("8Gi", "")},
			"none matches its nodeSelector, node affinity and tolerations",
		},
	} {
		search := For(test.pod)
		for _, node := range test.nodes {
			if search.Try(node) {
				break
			}
		}
		assert.Equal(t, test.obstacle, search.Obstacle(), name)
	}
}

func TestOnlyAPodThatAsksMoreNeedsASearch(t *testing.T) {
	present := podWith("4Gi", nil)
	assert.False(t, AsksMore(podWith("4Gi", nil), present))
	assert.False(t, AsksMore(podWith("2Gi", nil), present))
	assert.True(t, AsksMore(podWith("5Gi", nil), present))
	assert.True(t, AsksMore(podWith("4Gi", map[string]string{"pool": "search"}), present))
}
