package sim

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

func init() {
	commands["freeze"] = (*world).freeze
	commands["restart-node"] = func(w *world, a words) {
		clear(w.withdrawn) // a request is as good a reason for a drain as an edit
		for _, pod := range w.podsNamed(a[0]) {
			w.do(words{"annotate-pod", pod.Name, v1.RestartAnnotation, "now"})
		}
	}
}

// freeze takes a pod and a span of time, for which its JVM keeps its ports open and answers nobody.
func (w *world) freeze(a words) {
	for _, pod := range w.podsNamed(a[0]) {
		p := w.processOf(pod)
		if p.node == nil || p.frozen() {
			continue
		}
		w.noteMembers()
		node := p.node
		p.frozenAt, w.busy = w.now, true
		w.engine.Cut(node)
		w.after(spanOf(a[1]), func() {
			if p.node == node {
				p.frozenAt = time.Time{}
				w.engine.Heal(node)
				w.ensureCutOff(pod.Name)
			}
		})
	}
}

func (p *process) frozen() bool { return !p.frozenAt.IsZero() }

// probeFrozen is the kubelet's probe of such a JVM.
func (w *world) probeFrozen(pod *corev1.Pod, p *process) {
	if !p.node.CutOff() {
		w.engine.Cut(p.node) // the end of a partition does not thaw it
	}
	if p.status.Ready && w.happens() {
		p.status.Ready = false
		w.report(pod, p, p.status.State)
	}
}

// checkHungRestart checks the restart of a frozen pod that nothing else calls for.
func (w *world) checkHungRestart(s seat, all seats) {
	recovery := w.specInForce().Recovery
	if !recovery.RestartsHungNodes() || w.Since(podstate.UnreadySince(s.pod)) < recovery.Delay() {
		w.violate(availability, "%s is restarted, and has been silent for only %s", s.name, w.Since(s.frozenAt))
	}
	// The record of earlier restarts may have been deleted since.
	last, before := w.hungRestarts[s.name]
	if before && w.Since(last) < time.Hour && w.record != nil && w.record.CreationTimestamp.Time.Before(last) {
		w.violate(noNeedless, "%s is restarted for hanging again, after %s", s.name, w.Since(last))
	}
	for _, other := range all {
		if other.name != s.name && other.frozen() && other.pod.DeletionTimestamp != nil && !w.hostOf(other.pod).down() {
			w.violate(budgetKept, "the hung nodes %s and %s are restarted together", s.name, other.name)
		}
	}
	w.hungRestarts[s.name] = w.now
}
