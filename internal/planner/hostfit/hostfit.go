// Package hostfit tells whether any Kubernetes node could ever take a pod, however empty that node were.
package hostfit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
}

// AsksMore reports whether next could be turned away by the node that took present.
func AsksMore(next, present *corev1.Pod) bool {
	nodeAffinity := func(pod *corev1.Pod) *corev1.NodeAffinity {
		if pod.Spec.Affinity == nil {
			return nil
		}
		return pod.Spec.Affinity.NodeAffinity
	}
	return shortOf(requestsOf(present), requestsOf(next)) != "" ||
		!maps.Equal(next.Spec.NodeSelector, present.Spec.NodeSelector) ||
		!equality.Semantic.DeepEqual(nodeAffinity(next), nodeAffinity(present)) ||
		!equality.Semantic.DeepEqual(next.Spec.Tolerations, present.Spec.Tolerations)
}

// shortOf names the first resource that is requested beyond what is available.
func shortOf(available, requested corev1.ResourceList) corev1.ResourceName {
	for _, name := range slices.Sorted(maps.Keys(requested)) {
		if amount := requested[name]; amount.Cmp(available[name]) > 0 {
			return name
		}
	}
	return ""
}

// Search goes through the nodes for one pod.
type Search struct {
	pod      *corev1.Pod
	requests corev1.ResourceList
	affinity nodeaffinity.RequiredNodeAffinity

	seen, found bool
	// lacking is what the last node that the pod may run on has too little of.
	lacking corev1.ResourceName
}

// For starts a search.
func For(pod *corev1.Pod) *Search {
	return &Search{pod: pod, requests: requestsOf(pod), affinity: nodeaffinity.GetRequiredNodeAffinity(pod)}
}

// Try reports whether the node fits, which ends the search.
func (s *Search) Try(node *corev1.Node) bool {
	s.seen = true
	// Kubernetes' own taints, such as that of a cordoned node, pass.
	lasting := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}
	_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, s.pod.Spec.Tolerations,
		lasting, true)
	// An affinity that cannot be read matches nothing in the scheduler either.
	if selected, _ := s.affinity.Match(node); selected && !repelled {
		s.lacking = shortOf(node.Status.Allocatable, s.requests)
		s.found = s.lacking == ""
	}
	return s.found
}

// Obstacle says why no node fits. It is empty if one does, or if there was none to compare with.
func (s *Search) Obstacle() string {
	switch {
	case s.found || !s.seen:
		return ""
	case s.lacking == "":
		return "none matches its nodeSelector, node affinity and tolerations"
	}
	return fmt.Sprintf("none that it may run on has the %s of %s that it requests", new(s.requests[s.lacking]), s.lacking)
}
