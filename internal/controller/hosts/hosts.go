// Package hosts finds out where a cluster's nodes run, and whether those Kubernetes nodes are still there. It watches
// nothing: it reads single objects when a pod is in trouble, and does without whatever it may not read.
package hosts

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

// troubleAfter spares most starts and restarts a look at their host.
const troubleAfter = 20 * time.Second

// Tracker follows one cluster. Losing it only delays a replacement.
type Tracker struct {
	// goneSince is keyed by the UID of the PVC whose host is gone.
	goneSince map[types.UID]time.Time
}

// Observe returns the sites of the observation's pods, by name.
func (t *Tracker) Observe(ctx context.Context, read Reader, observed *input.Observation) map[string]input.Site {
	sites, zoned := map[string]input.Site{}, needsZone(observed)
	for i := range observed.Pods {
		pod := &observed.Pods[i]
		if pod.Labels[names.NodeSetLabel] == "" {
			continue
		}
		site := input.Site{Host: pod.Spec.NodeName, Zone: pod.Spec.NodeSelector[corev1.LabelTopologyZone]}
		if inTrouble(pod, observed.Now) {
			pvc := step.Find(observed.Claims, names.PVCOf(pod))
			site = read.examine(ctx, site, pvc)
			site.GoneFor = t.goneFor(observed.Now, pvc, site.State)
		}
		if site.Zone == "" && pod.Spec.NodeName != "" && zoned(pod) {
			site.Zone = read.zone(ctx, pod.Spec.NodeName)
		}
		sites[pod.Name] = site
	}
	maps.DeleteFunc(t.goneSince, func(uid types.UID, _ time.Time) bool { return !stillAwaited(observed, uid) })
	return sites
}

// needsZone returns a test of whether a pod's zone matters to a notice about masters, or to restarts by zone.
func needsZone(observed *input.Observation) func(*corev1.Pod) bool {
	isMaster := func(pod *corev1.Pod) bool { return pod.Labels[names.MasterLabel] == "true" }
	masters := 0
	for i := range observed.Pods {
		if isMaster(&observed.Pods[i]) {
			masters++
		}
	}
	spec := observed.SpecInForce()
	return func(pod *corev1.Pod) bool {
		return masters >= 3 && isMaster(pod) || spec != nil && spec.Rollout.ByZone && pod.Labels[names.DataLabel] == "true"
	}
}

func inTrouble(pod *corev1.Pod, now time.Time) bool {
	switch {
	case podstate.Ready(pod):
		return false
	case podstate.HostLost(pod):
		return true
	case pod.Spec.NodeName == "":
		return podstate.TroubleOf(pod) != nil
	}
	return now.Sub(podstate.UnreadySince(pod)) > troubleAfter
}

// goneFor keeps counting through a read that fails, and from the pod that was on the host to its successor.
func (t *Tracker) goneFor(now time.Time, pvc *corev1.PersistentVolumeClaim, state input.HostState) time.Duration {
	switch {
	case pvc == nil || state == 0:
		return 0
	case state != input.HostGone:
		delete(t.goneSince, pvc.UID)
		return 0
	case t.goneSince == nil:
		t.goneSince = map[types.UID]time.Time{}
	}
	if _, known := t.goneSince[pvc.UID]; !known {
		t.goneSince[pvc.UID] = now
	}
	return now.Sub(t.goneSince[pvc.UID])
}

// stillAwaited reports whether a PVC exists, and its pod is not back.
func stillAwaited(observed *input.Observation, uid types.UID) bool {
	for i := range observed.Claims {
		if pvc := &observed.Claims[i]; pvc.UID == uid {
			return !podstate.Ready(step.Find(observed.Pods, names.PodOf(pvc)))
		}
	}
	return false
}
