package adoption

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/hoststate"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

type hostState int

const (
	hostReady hostState = iota
	// hostUnknown means that the Node cannot be read, and that its pods show nothing wrong.
	hostUnknown
	hostNotReady
	// hostGone means that somebody has declared it dead, by deleting the Node or marking it as out of service.
	hostGone
)

func (s hostState) down() bool { return s == hostNotReady || s == hostGone }

// hostPatience is how long a kubelet or the scheduler may take before a pod counts as stuck.
const hostPatience = 30 * time.Second

// stateOf goes by the pods on the host if its Node cannot be read, as a namespace's administrator cannot.
func (w World) stateOf(ctx context.Context, host string, pods []*corev1.Pod) hostState {
	showsIt := func(pod *corev1.Pod) bool { return pod.Spec.NodeName == host && kubeletSilent(pod) }
	switch found, err := find[corev1.Node](ctx, w.Everywhere, host); {
	case err != nil && slices.ContainsFunc(pods, showsIt):
		return hostNotReady
	case err != nil:
		return hostUnknown
	case found != nil && hoststate.Ready(found):
		return hostReady
	case found == nil || hoststate.OutOfService(found):
		return hostGone
	}
	return hostNotReady
}

// kubeletSilent is podstate.HostLost for any pod, also one that is starting or stopping.
func kubeletSilent(pod *corev1.Pod) bool {
	status := &pod.Status
	markedUnready := len(status.ContainerStatuses) > 0 && podstate.MarkedUnready(pod)
	neverStopped := pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > hostPatience
	neverStarted := status.Phase == corev1.PodPending && status.StartTime == nil && unchanged(pod)
	return markedUnready || neverStopped || neverStarted
}

func unchanged(pod *corev1.Pod) bool { return time.Since(podstate.LastChange(pod)) > hostPatience }

// LostNodes has a line for each pod, old or new, that a lost host or volume holds up, with the way out.
func (a *Adoption) LostNodes(ctx context.Context) (lines []string) {
	pods, _ := a.allPods(ctx) // what is not known to be lost is waited for
	for _, pod := range pods {
		var line string
		switch {
		case podstate.Ready(pod), !a.isOld(pod) && !a.isNew(pod):
		case pod.Spec.NodeName != "":
			line = whyHeld(pod.Spec.NodeName, a.stateOf(ctx, pod.Spec.NodeName, pods))
		default:
			line = a.whyUnscheduled(ctx, pod, pods)
		}
		if line != "" {
			lines = append(lines, "pod "+pod.Name+" "+line)
		}
	}
	return lines
}

func whyHeld(host string, state hostState) string {
	switch state {
	case hostNotReady:
		return "is on " + declareDead(host)
	case hostGone:
		return "is on host " + host + ", which is gone; Kubernetes removes the pod in about a minute"
	}
	return ""
}

// declareDead leaves that to the user: a host that is only cut off still writes to the volume.
func declareDead(host string) string {
	return fmt.Sprintf("host %s, which seems to be down; bring that back or, once you know that the machine is off, "+
		"run: kubectl delete node %[1]s", host)
}

// whyUnscheduled is empty unless the pod waits for a volume that no other host can give it.
func (a *Adoption) whyUnscheduled(ctx context.Context, pod *corev1.Pod, pods []*corev1.Pod) string {
	n, pvc := a.volumeOf(ctx, pod)
	if pvc == nil || podstate.TroubleOf(pod) == nil {
		return ""
	}
	volume, err := find[corev1.PersistentVolume](ctx, a.API, n.Volume)
	switch {
	case err != nil:
		return ""
	case volume == nil || !n.mayHave(volume, pvc):
		return "has lost its volume " + n.Volume + "; " + a.startEmpty(pod, pvc)
	case !hoststate.BindingOf(volume, n.Host).Local():
		return ""
	}
	const needs = "needs its volume on "
	switch state := a.stateOf(ctx, n.Host, pods); {
	case state == hostNotReady:
		return needs + declareDead(n.Host)
	case state == hostGone:
		return needs + "host " + n.Host + ", which is gone; if that is for good, " + a.startEmpty(pod, pvc)
	case state == hostUnknown && unchanged(pod):
		return needs + "host " + n.Host + ", which does not take it; if that is off for good, " + a.startEmpty(pod, pvc)
	}
	return ""
}

// volumeOf finds the PVC by which a pod mounts an adopted volume. It is nil if there is none.
func (a *Adoption) volumeOf(ctx context.Context, pod *corev1.Pod) (node, *corev1.PersistentVolumeClaim) {
	for _, volume := range pod.Spec.Volumes {
		from := volume.PersistentVolumeClaim
		i := slices.IndexFunc(a.Nodes, func(n node) bool { return from != nil && n.hasPVC(from.ClaimName) })
		if i < 0 {
			continue
		}
		pvc, _ := find[corev1.PersistentVolumeClaim](ctx, a.API, from.ClaimName)
		if pvc != nil && pvc.Spec.VolumeName == a.Nodes[i].Volume {
			return a.Nodes[i], pvc
		}
	}
	return node{}, nil
}

// startEmpty leaves a new node to the operator's gates. An old one has none, and may bootstrap when it is empty.
func (a *Adoption) startEmpty(pod *corev1.Pod, pvc *corev1.PersistentVolumeClaim) string {
	switch {
	case a.isOld(pod):
		return fmt.Sprintf("wait until the cluster is green without it, and remove the initial master nodes from its "+
			"settings, or it could form a second cluster; only then start it empty: %s delete pvc/%s pod/%s",
			a.kubectl(), pvc.Name, pod.Name)
	case a.Undoing:
		return "the undo goes on without it"
	}
	return "let the operator start it empty, which it does only if the other nodes have every shard and a quorum: " +
		record.ReplaceBorrowed(a.Namespace, pvc.Name)
}

func (w World) kubectl() string { return "kubectl -n " + w.Namespace }
