package podstate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The kinds of trouble.
const (
	Unschedulable = "PodUnschedulable"
	ImagePull     = "ImagePullFailed"
	CannotStart   = "ContainerCannotStart"
	Crashing      = "ContainerCrashing"
)

// Trouble is why a pod does not run.
type Trouble struct {
	Reason, Message string
	// Container is the container at fault, if one is, and Restarts how often it has restarted.
	Container string
	Restarts  int32
	// Looping means that the container crashed soon after its start. Restarts alone may be months old.
	Looping bool
	// Killer says what ended the container from outside, if something did.
	Killer string
}

// pullFailures lists the reasons that the kubelet gives for a container without its image.
var pullFailures = []string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}

// TroubleOf finds what keeps a pod from running. It returns nil for a pod that runs or is just starting.
func TroubleOf(pod *corev1.Pod) *Trouble {
	if pod == nil {
		return nil
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return &Trouble{Reason: Unschedulable, Message: "cannot be scheduled: " + condition.Message}
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			if trouble := containerTrouble(&statuses[i]); trouble != nil {
				trouble.Container, trouble.Restarts = statuses[i].Name, statuses[i].RestartCount
				return trouble
			}
		}
	}
	// A kubelet that turns a pod away, say for want of memory, reports on none of its containers.
	if pod.Status.Phase == corev1.PodFailed && pod.DeletionTimestamp == nil {
		return &Trouble{
			Reason: CannotStart, Message: fmt.Sprintf("has failed on its host (%s): %s", pod.Status.Reason, pod.Status.Message),
		}
	}
	return nil
}

func containerTrouble(status *corev1.ContainerStatus) *Trouble {
	if waiting := status.State.Waiting; waiting != nil {
		switch {
		case slices.Contains(pullFailures, waiting.Reason):
			// The kubelet alternates between two of these reasons; one message spares the status from following it.
			return &Trouble{Reason: ImagePull, Message: fmt.Sprintf(
				"cannot pull image %s; check the version, the image and the pull secret", status.Image)}
		case strings.HasSuffix(waiting.Reason, "Error"):
			return &Trouble{
				Reason: CannotStart, Message: fmt.Sprintf("cannot start container %s: %s", status.Name, waiting.Message),
			}
		}
	}
	ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	if ended == nil || status.Ready || status.State.Terminated != nil && ended.ExitCode == 0 {
		return nil
	}
	return &Trouble{
		Reason:  Crashing,
		Message: fmt.Sprintf("has a failing container, %s (%s, exit code %d)", status.Name, ended.Reason, ended.ExitCode),
		Killer:  Killer(ended),
		// A container that could not be started has the epoch for its start.
		Looping: !ran(ended) || ended.FinishedAt.Sub(ended.StartedAt.Time) < soundRun,
	}
}
