package sim

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// podCollection is how long Kubernetes takes to remove the pods of a Node that has been deleted.
const podCollection = 50 * time.Second

func init() {
	maps.Copy(commands, map[string]func(*world, words){
		"remove-host":  (*world).removeHost,
		"return-hosts": func(w *world, _ words) { w.returnHosts() },
		// replace takes a pod, and perhaps lose-data.
		"replace": func(w *world, a words) {
			clear(w.withdrawn)
			for _, pod := range w.podsNamed(a[0]) {
				request := map[string]string{v1.ReplaceAnnotation: cmp.Or(a.at(1), annotations.Replace)}
				if pvc := w.pvc(pod.Name); pvc != nil {
					kube.Change(w.store, pvc, func(c *corev1.PersistentVolumeClaim) {
						c.Annotations = labels.Merge(c.Annotations, request)
					})
				} else {
					kube.Change(w.store, pod, func(p *corev1.Pod) { p.Annotations = labels.Merge(p.Annotations, request) })
				}
			}
		},
	})
	facts["replacements"] = func(w *world, a words) bool { return len(w.replaced) == a.number(0) }
}

// removeHost takes a pod. Its host dies, and somebody deletes the Node. The disks last, since it may yet return.
func (w *world) removeHost(a words) {
	h := w.hostOfNamed(a[0])
	stays := func(other *host) bool { return other != h && !other.down() }
	if h == nil || h.down() || !slices.ContainsFunc(w.hosts, stays) {
		return
	}
	w.powerOff(h)
	at := w.now
	h.removedAt = at
	w.store.Remove(kube.Get[*corev1.Node](w.store, h.name))
	w.after(podCollection, func() {
		for _, pod := range w.podsOn(h) {
			if h.removedAt.Equal(at) {
				w.deletePod(pod)
				delete(w.processes, pod.UID)
				w.store.Remove(pod)
			}
		}
		w.checkLosses(true) // the next pod can run before this tick ends
	})
}

func (w *world) returnHosts() {
	for _, h := range w.hosts {
		if h.removed() {
			w.powerOn(h)
			w.returnedAt = w.now
		}
	}
}

// hostFor is the host that the seat's volume is bound to or, failing that, that its pod is on. It may be nil.
func (w *world) hostFor(s seat) *host {
	if h := w.boundTo[w.pvcName(s.name)]; h != nil || s.pod == nil {
		return h
	}
	return w.hostOf(s.pod)
}

// noteReturns follows the nodes whose host has failed, until they are in the cluster again.
func (w *world) noteReturns() {
	if len(w.lostWithHost) == 0 && !slices.ContainsFunc(w.hosts, (*host).down) {
		return
	}
	for _, s := range w.seats() {
		if w.hostFor(s).down() {
			w.lostWithHost[s.name] = true
		} else if s.serving() && podReady(s.pod) {
			delete(w.lostWithHost, s.name)
		}
	}
}

// writtenOff reports whether a node has gone with its host, and the cluster is whole without it.
func (w *world) writtenOff(s seat) bool {
	return w.lostWithHost[s.name] && !s.serving() && w.cluster() != nil && w.cluster().Health() == "green"
}

func replaceRequest(s seat, pvc *corev1.PersistentVolumeClaim) (value string) {
	if s.pod != nil {
		value = s.pod.Annotations[v1.ReplaceAnnotation]
	}
	if pvc != nil {
		value = cmp.Or(pvc.Annotations[v1.ReplaceAnnotation], value)
	}
	return value
}

// checkReplacement checks the deletion of a PVC whose node stays. It reports whether the user has given its data up.
func (w *world) checkReplacement(pvc *corev1.PersistentVolumeClaim) (givenUp bool) {
	spec := w.specInForce()
	s := w.seat(pvc.Name[len(w.pvcName("")):], spec)
	if s.spec == nil || pvc.Spec.VolumeName == "" || pvc.DeletionTimestamp != nil || w.cluster() == nil {
		return false
	}
	request, h := replaceRequest(s, pvc), w.hostFor(s)
	// The controller may go by a look at the Node that is some seconds old.
	goneForLong := h != nil && (h.removed() && w.Since(h.removedAt) >= spec.Recovery.Delay() ||
		w.Since(w.returnedAt) < briefAbsence)
	if request == "" && (!goneForLong || !spec.Recovery.ReplacesLostNodes()) {
		w.violate(dataKept, "PVC %s is deleted unasked, and its host has not been gone for long", pvc.Name)
	}
	if s.pod != nil && !w.wasSafe.Has(s.name) && !s.serving() && w.hostOf(s.pod).down() && !w.hostJustFailed(s) {
		w.violate(dataKept, "PVC %s is deleted while its pod is on a host that may still run it", pvc.Name)
	}
	w.checkOneReplacementAtATime(s)
	w.replaced = append(w.replaced, s.name)
	if request == annotations.ReplaceLosingData {
		w.condemn(s.name)
	}
	return request == annotations.ReplaceLosingData
}

func (w *world) checkOneReplacementAtATime(s seat) {
	for _, other := range w.seats() {
		starting := slices.Contains(w.replaced, other.name) && other.name != s.name && other.spec != nil && other.set != nil
		if !starting || s.serving() || other.serving() {
			continue
		}
		// One that is itself to be replaced again will never join.
		theirs := w.pvc(other.name)
		if theirs != nil && theirs.DeletionTimestamp != nil ||
			w.neverJoined(other) && !w.lostWithHost[other.name] && replaceRequest(other, theirs) == "" {
			w.violate(budgetKept, "%s is replaced before %s has joined", s.name, other.name)
		}
	}
}

// hostJustFailed means that Kubernetes has yet to notice.
func (w *world) hostJustFailed(s seat) bool {
	return w.Since(w.hostOf(s.pod).downSince) < hostGrace+briefAbsence
}

// checkLostHosts finds, in a settled cluster, a node that still waits for its host although nothing speaks against
// replacing it.
func (w *world) checkLostHosts() {
	cluster, spec, all := w.cluster(), w.specInForce(), w.seats()
	stranded := func(s seat) bool {
		return s.spec != nil && w.boundTo[w.pvcName(s.name)].removed()
	}
	otherTrouble := slices.ContainsFunc(all, func(s seat) bool { return !s.serving() && !stranded(s) })
	if cluster == nil || cluster.Elected == nil || cluster.Health() == "red" || otherTrouble || w.changedUUID != "" ||
		spec.Paused || w.manifest.Spec.Paused || !spec.Recovery.ReplacesLostNodes() || w.recordedSpec == nil {
		return
	}
	for _, s := range all.where(stranded) {
		w.violate(convergence, "%s is not replaced; the status says %s", s.name, w.waitingFor())
	}
}
