package sim

import (
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

const (
	quotaBytes = 4 << 30
	// joinTimeout is how long an engine tries to join before it opens its HTTP port anyway.
	joinTimeout = 30 * time.Second
	// maxRestarts ends a crash loop, whose later rounds would add nothing but time.
	maxRestarts = 3
)

// process is what runs for one pod.
type process struct {
	disk      *search.Disk
	ephemeral bool
	// config is what `prepare` left for the engine.
	config *config
	// node is nil unless the engine runs, and fatal says why it last did not start.
	node      *search.Node
	fatal     error
	started   time.Time
	listening bool
	// trouble is set where the pod will never run as it is.
	trouble bool
	status  corev1.ContainerStatus
	// evicted means that the kubelet has ended the pod.
	evicted bool
	// lastJoined is when this run of the engine was last in a cluster with a master.
	lastJoined time.Time
	// frozenAt is zero unless the engine is frozen.
	frozenAt time.Time

	// certificates is nil unless the node is secured.
	certificates      *credentials.Seen
	readSecurityIndex bool
}

func (w *world) processOf(pod *corev1.Pod) *process {
	if w.processes[pod.UID] == nil {
		w.processes[pod.UID] = &process{
			status: corev1.ContainerStatus{Name: names.EngineContainer, Image: engineContainer(&pod.Spec).Image},
		}
	}
	return w.processes[pod.UID]
}

func (w *world) noteMembers() {
	for _, p := range w.processes {
		if p.node.Joined() && !p.frozen() {
			p.lastJoined = w.now
		}
	}
}

func (w *world) runKubelets() {
	for pod := range kube.All[*corev1.Pod](w.store) {
		switch p := w.processOf(pod); {
		case w.hostOf(pod).down():
		case pod.DeletionTimestamp != nil:
			w.terminate(pod, p)
		case p.frozen():
			w.probeFrozen(pod, p)
		case p.node != nil:
			if evicted := w.enforceSizeLimit(pod, p); !evicted {
				w.probe(pod, p)
			}
		case p.trouble || pod.Spec.NodeName == "" || w.on[held+pod.Name]:
		case p.config == nil:
			w.setUp(pod, p)
		case w.happens():
			w.startEngine(pod, p)
		}
	}
}

func (w *world) terminate(pod *corev1.Pod, p *process) {
	if w.on[lingers+pod.Name] {
		return
	}
	if p.node != nil && w.happens() {
		w.stopEngine(p)
	}
	if p.node == nil && w.happens() {
		w.logf("pod %s is gone", pod.Name)
		delete(w.processes, pod.UID)
		w.store.Remove(pod)
	}
}

func (w *world) stopEngine(p *process) {
	w.engine.Stop(p.node)
	p.forgetEngine()
}

func (p *process) forgetEngine() {
	p.node, p.listening, p.readSecurityIndex, p.lastJoined = nil, false, false, time.Time{}
	p.frozenAt = time.Time{}
}

// setUp takes a pod from scheduling to the end of `prepare`.
func (w *world) setUp(pod *corev1.Pod, p *process) {
	_, published := releaseOf(p.status.Image)
	switch {
	case !w.mount(pod, p) || !w.happens():
	case !published:
		p.trouble = true
		w.report(pod, p, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}})
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		p.trouble = true
		w.report(pod, p, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}})
	default:
		p.config = w.prepare(pod)
		if secured(pod) {
			w.mountedCertificates() // they outlast their Secret
		}
		pod = w.report(pod, p, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "PodInitializing"}})
		if w.happens() {
			w.startEngine(pod, p)
		}
	}
}

// mount reports whether all of a pod's volumes are there.
func (w *world) mount(pod *corev1.Pod, p *process) bool {
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.ConfigMap != nil && !*volume.ConfigMap.Optional &&
			kube.Get[*corev1.ConfigMap](w.store, volume.ConfigMap.Name) == nil:
			return false
		case volume.Secret != nil && kube.Get[*corev1.Secret](w.store, volume.Secret.SecretName) == nil:
			return false
		case volume.Name != names.ClaimTemplateOf(pod) || p.disk != nil:
		case volume.EmptyDir != nil:
			p.disk, p.ephemeral = &search.Disk{Capacity: hostDisk}, true
		case doomed(w.pvc(pod.Name)):
			return false
		default:
			if p.disk = w.volumes[volume.PersistentVolumeClaim.ClaimName]; p.disk == nil {
				return false
			}
			if pvc := w.pvc(pod.Name); awaitsRemount(pvc) {
				w.provide(pvc)
			}
		}
	}
	return true
}

func (w *world) startEngine(pod *corev1.Pod, p *process) {
	settings := w.withEnvironment(pod, p.config.settings)
	if settings == nil {
		return
	}
	if p.status.LastTerminationState.Terminated != nil {
		p.status.RestartCount++
	}
	release, _ := releaseOf(p.status.Image)
	release.Minimal = w.on[minimalBuild]
	if p.node, p.fatal = w.engine.Start(release, settings, p.disk); p.fatal != nil {
		w.logf("pod %s fails: %v", pod.Name, p.fatal)
		if errors.Is(p.fatal, search.ErrDowngrade) && p.status.RestartCount == 0 {
			w.checkDowngrade(pod, p)
		}
		p.trouble = p.status.RestartCount >= maxRestarts
		w.reportExit(pod, p, 1)
		return
	}
	w.logf("pod %s runs %s as %s", pod.Name, release.Version, p.disk.NodeID)
	w.ensureCutOff(pod.Name)
	if secured(pod) {
		w.loadCertificates(pod, p)
	}
	p.started = w.now
	delete(w.stoppedRunning, pod.Name)
	w.report(pod, p, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(w.now)}})
}

func (w *world) reportExit(pod *corev1.Pod, p *process, code int32) {
	p.status.Ready = false
	p.status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason: "Error", ExitCode: code, StartedAt: metav1.NewTime(p.started), FinishedAt: metav1.NewTime(w.now),
	}
	w.report(pod, p, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}})
}

func (w *world) probe(pod *corev1.Pod, p *process) {
	p.listening = p.listening || p.node.Joined() || w.Since(p.started) > joinTimeout
	checksLogins := p.certificates == nil || w.runSecurity(pod, p)
	request := engineContainer(&pod.Spec).ReadinessProbe.HTTPGet
	answers := p.listening && (checksLogins || request == nil || strings.HasSuffix(request.Path, "?mode=lenient"))
	if answers && !p.status.Ready && w.happens() {
		p.status.Ready = true
		w.report(pod, p, p.status.State)
	}
}

func (w *world) report(pod *corev1.Pod, p *process, state corev1.ContainerState) *corev1.Pod {
	p.status.State = state
	status := corev1.PodStatus{
		Phase: corev1.PodPending, PodIP: "127.0.0.1", ContainerStatuses: []corev1.ContainerStatus{p.status},
	}
	if p.config != nil {
		ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: p.config.report}}
		status.InitContainerStatuses = []corev1.ContainerStatus{{Name: names.PrepareContainer, Ready: true, State: ended}}
	}
	if pod.Spec.Containers[0].Name != names.EngineContainer {
		sidecar := corev1.ContainerStatus{Name: pod.Spec.Containers[0].Name, Ready: true}
		status.ContainerStatuses = slices.Insert(status.ContainerStatuses, 0, sidecar)
	}
	if state.Running != nil || p.status.LastTerminationState.Terminated != nil {
		status.Phase = corev1.PodRunning
	}
	status.Conditions = w.readiness(pod, p.status.Ready)
	return kube.Change(w.store, pod, func(pod *corev1.Pod) { pod.Status = status })
}

// readiness is a pod's conditions, with the time of the last change kept.
func (w *world) readiness(pod *corev1.Pod, ready bool) []corev1.PodCondition {
	if len(pod.Status.Conditions) > 1 && podReady(pod) == ready &&
		pod.Status.Conditions[0].Status == pod.Status.Conditions[1].Status {
		return pod.Status.Conditions
	}
	condition := corev1.PodCondition{
		Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(w.now),
	}
	if ready {
		condition.Status = corev1.ConditionTrue
	}
	containers := condition
	containers.Type = corev1.ContainersReady
	return []corev1.PodCondition{condition, containers}
}
