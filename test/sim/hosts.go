package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/test/sim/kube"
)

const (
	// hostDisk is the size in GiB of the disk that an engine sees behind an emptyDir, whatever its limit.
	hostDisk = 100
	// hostGrace is how long a host may be silent before its pods count as not ready, and hostToleration
	// how much longer before they are deleted.
	hostGrace, hostToleration = 40 * time.Second, 5 * time.Minute
)

// host is a Kubernetes node.
type host struct {
	name, zone string
	memory     int64
	// downSince is zero while the host runs.
	downSince time.Time
	// A draining host takes no pod, and its pods are evicted as far as their disruption budgets allow.
	draining bool
	// removedAt is when its Node was deleted, and zero while it has one.
	removedAt time.Time
}

func (h *host) down() bool { return h != nil && !h.downSince.IsZero() }

func (h *host) removed() bool { return h != nil && !h.removedAt.IsZero() }

// label differs from the name, as it does on some clouds.
func (h *host) label() string { return "ip-of-" + h.name }

func init() {
	maps.Copy(commands, map[string]func(*world, words){
		"hosts":     func(w *world, a words) { w.addHosts(a.number(0), resource.MustParse(a[1])) },
		"stop-host": (*world).stopHost,
		"drain":     (*world).drainHost,
	})
}

// addHosts sets the size of every host, and adds some if there are fewer than count.
func (w *world) addHosts(count int, memory resource.Quantity) {
	for len(w.hosts) < count {
		w.hosts = append(w.hosts, &host{
			name: "host-" + strconv.Itoa(len(w.hosts)), zone: "zone-" + string(rune('a'+len(w.hosts)%3)),
		})
	}
	for _, h := range w.hosts {
		h.memory = memory.Value()
		w.publishHost(h)
	}
}

func (w *world) publishHost(h *host) {
	if h.removed() {
		return
	}
	room := corev1.ResourceList{
		corev1.ResourceMemory: *resource.NewQuantity(h.memory, resource.BinarySI),
		corev1.ResourceCPU:    *resource.NewQuantity(64, resource.DecimalSI),
		corev1.ResourcePods:   *resource.NewQuantity(110, resource.DecimalSI),
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: h.name, Labels: map[string]string{corev1.LabelHostname: h.label(), corev1.LabelTopologyZone: h.zone},
		},
		Spec:   corev1.NodeSpec{Unschedulable: h.draining},
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room},
	}
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue}
	if h.down() {
		ready.Status, ready.LastTransitionTime = corev1.ConditionUnknown, metav1.NewTime(w.now)
		node.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}}
	}
	node.Status.Conditions = []corev1.NodeCondition{ready}
	if stored := kube.Get[*corev1.Node](w.store, h.name); stored != nil {
		node.ObjectMeta = stored.ObjectMeta
	}
	w.store.Put(node)
}

// hostOf is nil for a pod that has yet to be scheduled.
func (w *world) hostOf(pod *corev1.Pod) *host {
	for _, h := range w.hosts {
		if h.name == pod.Spec.NodeName {
			return h
		}
	}
	return nil
}

func (w *world) podsOn(h *host) (pods []*corev1.Pod) {
	for pod := range kube.All[*corev1.Pod](w.store) {
		if pod.Spec.NodeName == h.name {
			pods = append(pods, pod)
		}
	}
	return pods
}

func memoryOf(pod *corev1.PodSpec) int64 {
	return engineContainer(pod).Resources.Requests.Memory().Value()
}

// fitsSomeHost reports whether a host could take the pod if it had no other.
func (w *world) fitsSomeHost(memory int64) bool {
	return slices.ContainsFunc(w.hosts, func(h *host) bool { return memory <= h.memory })
}

// runScheduler binds each new pod to the emptiest host that has room for it.
func (w *world) runScheduler() {
	for pod := range kube.All[*corev1.Pod](w.store) {
		if pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil {
			continue
		}
		chosen, refusal := w.chooseHost(pod)
		w.processOf(pod).trouble = chosen == nil
		switch {
		case chosen != nil:
			kube.Change(w.store, pod, func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Status.Conditions = chosen.name, nil })
		case len(pod.Status.Conditions) == 0 || pod.Status.Conditions[0].Message != refusal:
			kube.Change(w.store, pod, func(pod *corev1.Pod) {
				pod.Status.Conditions = []corev1.PodCondition{{
					Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
					Message: refusal, LastTransitionTime: metav1.NewTime(w.now),
				}}
			})
		}
	}
}

func (w *world) chooseHost(pod *corev1.Pod) (chosen *host, refusal string) {
	switch pvc := w.pvc(pod.Name); {
	case !mountsPVC(pod):
	case pvc == nil:
		return nil, "persistentvolumeclaim not found"
	case pvc.DeletionTimestamp != nil:
		return nil, fmt.Sprintf("persistentvolumeclaim %q is being deleted", pvc.Name)
	case pvc.Status.Phase == corev1.ClaimLost:
		return nil, fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume", pvc.Name)
	}
	var most int64
	for _, h := range w.hosts {
		free := h.memory
		for _, other := range w.podsOn(h) {
			free -= memoryOf(&other.Spec)
		}
		if !h.down() && !h.draining && w.mayRunOn(pod, h) && free >= memoryOf(&pod.Spec) && (chosen == nil || free > most) {
			chosen, most = h, free
		}
	}
	return chosen, fmt.Sprintf("0/%d nodes are available: Insufficient memory", len(w.hosts))
}

func (w *world) mayRunOn(pod *corev1.Pod, h *host) bool {
	return cmp.Or(pod.Spec.NodeSelector[corev1.LabelTopologyZone], h.zone) == h.zone &&
		cmp.Or(w.boundTo[w.pvcName(pod.Name)], h) == h
}

func (w *world) hostOfNamed(name string) *host {
	if pods := w.podsNamed(name); len(pods) > 0 {
		return w.hostOf(pods[0])
	}
	return nil
}

// stopHost takes a pod, and for how long its host is without power. Nobody reports that the containers have
// ended: the pods only turn unready, and are later deleted, which the host cannot confirm until it is back.
func (w *world) stopHost(a words) {
	if h := w.hostOfNamed(a[0]); h != nil && !h.down() {
		w.powerOff(h)
		w.after(spanOf(a[1]), func() { w.powerOn(h) })
	}
}

func (w *world) powerOn(h *host) {
	h.downSince, h.removedAt = time.Time{}, time.Time{}
	w.publishHost(h)
}

func (w *world) powerOff(h *host) {
	since := w.now
	h.downSince = since
	for _, pod := range w.podsOn(h) {
		if p := w.processOf(pod); p.node != nil {
			w.engine.Vanish(p.node)
			p.forgetEngine()
			p.status.Ready = false
			p.status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "Unknown", ExitCode: 255}
		}
	}
	w.after(hostGrace, func() {
		if h.downSince.Equal(since) {
			w.publishHost(h)
			for _, pod := range w.podsOn(h) {
				kube.Change(w.store, pod, func(pod *corev1.Pod) {
					// Only the kubelet speaks for the containers.
					pod.Status.Conditions = slices.Clone(pod.Status.Conditions)
					if podReady(pod) {
						pod.Status.Conditions[0].Status = corev1.ConditionFalse
						pod.Status.Conditions[0].LastTransitionTime = metav1.NewTime(w.now)
					}
				})
			}
		}
	})
	w.after(hostGrace+hostToleration, func() {
		if h.downSince.Equal(since) {
			for _, pod := range w.podsOn(h) {
				w.deletePod(pod)
			}
		}
	})
}

// drainHost takes a pod, and how long `kubectl drain` keeps trying to empty its host.
func (w *world) drainHost(a words) {
	h := w.hostOfNamed(a[0])
	if h == nil || h.draining {
		return
	}
	h.draining = true
	w.publishHost(h)
	w.after(spanOf(a[1]), func() {
		h.draining = false
		w.publishHost(h)
	})
}
