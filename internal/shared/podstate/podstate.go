// Package podstate reads what a pod's status says about the engine in it.
package podstate

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// Engine is the engine container's status, which is empty until the kubelet reports one.
func Engine(pod *corev1.Pod) *corev1.ContainerStatus {
	if pod != nil {
		for i := range pod.Status.ContainerStatuses {
			if pod.Status.ContainerStatuses[i].Name == names.EngineContainer {
				return &pod.Status.ContainerStatuses[i]
			}
		}
	}
	return &corev1.ContainerStatus{}
}

// Running reports whether the engine container runs now.
func Running(pod *corev1.Pod) bool { return Engine(pod).State.Running != nil }

// HasRun reports whether the engine container has ever run, and so may have touched its volume.
func HasRun(pod *corev1.Pod) bool {
	status := Engine(pod)
	return Running(pod) || ran(status.State.Terminated) || ran(status.LastTerminationState.Terminated)
}

// ran is false where the runtime could not start the process, or the kubelet made the state up
// for a deleted pod's container that never started.
func ran(ended *corev1.ContainerStateTerminated) bool {
	return ended != nil && ended.Reason != "StartError" && ended.Reason != "ContainerCannotRun" &&
		(ended.Reason != "ContainerStatusUnknown" || ended.ContainerID != "")
}

// Ready reports whether the pod is in its Services.
func Ready(pod *corev1.Pod) bool {
	isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	return pod != nil && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, isReady)
}

// UnreadySince is when the pod last stopped being ready, or else when it was created.
func UnreadySince(pod *corev1.Pod) time.Time {
	if unready := unreadiness(pod); unready != nil && unready.LastTransitionTime.After(pod.CreationTimestamp.Time) {
		return unready.LastTransitionTime.Time
	}
	return pod.CreationTimestamp.Time
}

// LastChange is when the pod was made, one of its conditions changed or its engine started, whichever is latest.
func LastChange(pod *corev1.Pod) time.Time {
	times := []time.Time{pod.CreationTimestamp.Time}
	for _, condition := range pod.Status.Conditions {
		times = append(times, condition.LastTransitionTime.Time)
	}
	if running := Engine(pod).State.Running; running != nil {
		times = append(times, running.StartedAt.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// unreadiness is the condition that says that the pod is not ready, if it has one.
func unreadiness(pod *corev1.Pod) *corev1.PodCondition {
	for i, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status != corev1.ConditionTrue {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// HostLost reports whether the pod ran on a host that no longer answers.
func HostLost(pod *corev1.Pod) bool { return pod != nil && Running(pod) && MarkedUnready(pod) }

// MarkedUnready reports whether Kubernetes has marked the pod as not ready because its host is not. The kubelet's
// last word, that all containers are ready, then stays.
func MarkedUnready(pod *corev1.Pod) bool {
	unready := unreadiness(pod)
	containerUnready := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return !c.Ready
	})
	// The kubelet gives a reason, such as a readiness gate or a sidecar. The node controller gives none.
	return unready != nil && (unready.Reason == "" || unready.Reason == "NodeNotReady") && !containerUnready
}
