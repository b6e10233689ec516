package growth

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// runStatefulSets gives every StatefulSet its pods, which are ready at once. It reports whether it made any.
func (c *cluster) runStatefulSets() (made bool) {
	for set := range kube.All[*appsv1.StatefulSet](c.store) {
		if set.Status.ObservedGeneration != set.Generation {
			kube.Change(c.store, set, func(s *appsv1.StatefulSet) { s.Status.ObservedGeneration = s.Generation })
		}
		for ordinal := range int(*set.Spec.Replicas) {
			if name := names.Pod(clusterName, set.Labels[names.NodeSetLabel], ordinal); c.pod(name) == nil {
				c.createPod(set, name)
				made = true
			}
		}
	}
	return made
}

func (c *cluster) pod(name string) *corev1.Pod { return kube.Get[*corev1.Pod](c.store, name) }

func (c *cluster) createPod(set *appsv1.StatefulSet, name string) {
	if kube.Get[*corev1.PersistentVolumeClaim](c.store, "data-"+name) == nil {
		pvc := set.Spec.VolumeClaimTemplates[0].DeepCopy()
		pvc.Namespace, pvc.Name, pvc.Labels = namespace, "data-"+name, maps.Clone(set.Spec.Selector.MatchLabels)
		pvc.Spec.VolumeName = "volume-" + name
		pvc.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: pvc.Spec.Resources.Requests}
		c.store.Put(pvc)
	}
	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace, pod.Name = namespace, name
	owner := metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))
	pod.OwnerReferences = []metav1.OwnerReference{*owner}
	pod.Spec.Volumes = append(slices.Clip(pod.Spec.Volumes), corev1.Volume{
		Name: names.DataVolume,
		VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-" + name},
		},
	})
	pod.Status = corev1.PodStatus{
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: names.EngineContainer, Ready: true,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.clock.Now())}},
		}},
	}
	// The controller would dial a secured pod that had an address.
	if !podtemplate.Secured(pod) {
		pod.Status.PodIP = "127.0.0.1"
	}
	c.store.Put(pod)
}

// dataNodes takes the zones in turn, from the lowest ordinal up.
func (c *cluster) dataNodes() []string {
	nodes := make([]string, c.nodes-masters)
	for i := range nodes {
		nodes[i] = names.Pod(clusterName, zones[i%len(zones)], i/len(zones))
	}
	return nodes
}

// replace has pods made again, from their StatefulSets' present templates.
func (c *cluster) replace(pods []string) {
	for _, name := range pods {
		c.store.Remove(c.pod(name))
	}
	c.runStatefulSets()
}

func (c *cluster) setStatus(pod string, status corev1.PodStatus) {
	kube.Change(c.store, c.pod(pod), func(p *corev1.Pod) { p.Status = status })
}

// leave takes a running pod's node out of the cluster.
func (c *cluster) leave(pod string) {
	status := c.pod(pod).Status
	status.Conditions = nil
	c.setStatus(pod, status)
}

var (
	unschedulable = corev1.PodStatus{Conditions: []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
		Message: strings.Repeat("1 node(s) had untolerated taint {dedicated: other}, ", 100),
	}}}
	crashing = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
		Name: names.EngineContainer, RestartCount: 2,
		LastTerminationState: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1},
		},
	}}}
)
