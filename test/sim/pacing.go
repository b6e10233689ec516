package sim

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// windowLength is that of a script's maintenance window, which opens daily at some hour.
const windowLength = 2 * time.Hour

// operations is what the checks remember of rollouts, lost hosts and hung nodes.
type operations struct {
	// boundTo is the host of each local volume, by PVC name.
	boundTo map[string]*host
	// lostWithHost is the nodes whose host has failed, and that have yet to come back.
	lostWithHost map[string]bool
	returnedAt   time.Time
	// replaced is the nodes whose volume the controller has deleted.
	replaced     []string
	hungRestarts map[string]time.Time
	// canaries is the healthy nodes that the controller has given the spec canariesOf.
	canaries     sets.Set[string]
	canariesOf   *v1.SearchCluster
	canariesSpec *v1.SearchClusterSpec
	// everRan has each node set with each revision that the controller has taken from one of its pods or its template.
	everRan sets.Set[[2]string]
	// hibernated is the StatefulSets that were deleted for hibernation.
	hibernated sets.Set[types.UID]
	// rounds counts the restarts of a data node that began while all others served.
	rounds int
}

func newOperations() operations {
	return operations{
		boundTo: map[string]*host{}, lostWithHost: map[string]bool{}, hungRestarts: map[string]time.Time{},
		canaries: sets.New[string](), everRan: sets.New[[2]string](), hibernated: sets.New[types.UID](),
	}
}

func init() {
	on := func(a words) bool { return a.at(0) != "false" }
	maps.Copy(clusterChanges, map[string]func(*v1.SearchCluster, words){
		"pause-after":      func(c *v1.SearchCluster, a words) { c.Spec.Rollout.PauseAfter = a.count(0) },
		"by-zone":          func(c *v1.SearchCluster, a words) { c.Spec.Rollout.ByZone = on(a) },
		"move-sole-copies": func(c *v1.SearchCluster, a words) { c.Spec.Rollout.MoveSoleCopies = on(a) },
		"hibernate":        func(c *v1.SearchCluster, a words) { c.Spec.Hibernate = on(a) },
		"budgets":          func(c *v1.SearchCluster, a words) { c.Spec.PodDisruptionBudget.Enabled = new(on(a)) },
		"replace-lost":     func(c *v1.SearchCluster, a words) { c.Spec.Recovery.ReplaceLostNodes = new(on(a)) },
		"restart-hung":     func(c *v1.SearchCluster, a words) { c.Spec.Recovery.RestartHungNodes = new(on(a)) },
		"recover-after":    func(c *v1.SearchCluster, a words) { c.Spec.Recovery.After = v1.Duration(a.at(0)) },
		// window takes an hour of the day. Without one, there is no window.
		"window": func(c *v1.SearchCluster, a words) {
			if c.Spec.Rollout.Windows = nil; len(a) > 0 {
				c.Spec.Rollout.Windows = []v1.MaintenanceWindow{{Schedule: "0 " + a[0] + " * * *", Duration: "2h"}}
			}
		},
	})
	setChanges["zone"] = func(s *v1.NodeSet, a words) { s.Zone = a.at(0) }
	maps.Copy(facts, map[string]func(*world, words) bool{
		"rounds": func(w *world, a words) bool { return w.rounds == a.number(0) },
		// spread takes an index, none of whose shards may have two copies on one host.
		"spread": func(w *world, a words) bool {
			return !slices.ContainsFunc(w.cluster().Index(a[0]).Shards, func(shard *search.Shard) bool {
				hosts := sets.New[*host]()
				for _, held := range shard.Copies {
					if held.Active {
						hosts.Insert(w.hostOfNamed(held.Node.Name))
					}
				}
				return hosts.Len() < len(shard.Copies)
			})
		},
		"evictable": func(w *world, a words) bool { return w.budgetAllows(w.pod(a[0])) },
	})
}

// intoWindow is how far the time is past the last opening of the window, which the spec has to have.
func (w *world) intoWindow(spec *v1.SearchClusterSpec) time.Duration {
	const day = 24 * time.Hour
	hour := words(strings.Fields(spec.Rollout.Windows[0].Schedule)).number(1)
	return (w.Since(epoch) + day - time.Duration(hour)*time.Hour) % day
}

func (w *world) windowClosed() bool {
	spec := w.specInForce()
	return len(spec.Rollout.Windows) > 0 && w.intoWindow(spec) >= windowLength
}

// leaveWindowsEdge skips ahead if the window is about to open or close, which would rightly change the status.
func (w *world) leaveWindowsEdge() {
	if spec := w.specInForce(); len(spec.Rollout.Windows) > 0 {
		if into := w.intoWindow(spec); into < windowLength || into > 22*time.Hour {
			w.now = w.now.Add(2 * windowLength)
			w.settle()
		}
	}
}

// checkPacing checks the restart of a node that serves against spec.rollout.
func (w *world) checkPacing(s seat) {
	rollout := w.specInForce().Rollout
	if !podReady(s.pod) || w.requested(s) || !w.formationKnown {
		return
	}
	if w.windowClosed() && !awaitsRemount(w.pvc(s.name)) && !w.certificatesExpire(s) {
		w.violate(pauseKept, "%s is restarted outside the maintenance window", s.name)
	}
	// A stored edit can come into force later, once the cluster has become fit for it.
	if w.canariesOf != w.manifest || !reflect.DeepEqual(w.canariesSpec, w.specInForce()) {
		w.canariesOf, w.canariesSpec = w.manifest, w.specInForce().DeepCopy()
		clear(w.canaries)
	}
	next := revisionOf(&s.set.Spec.Template)
	takesChange := next != revisionOf(s.pod) && !w.everRan.Has([2]string{s.set.Name, next})
	if limit := rollout.PauseAfter; limit != nil && takesChange && w.canaries.Clone().Insert(s.name).Len() > int(*limit) {
		w.violate(pauseKept, "%s takes the change after the canaries %v", s.name, sets.List(w.canaries))
	}
}

// checkTemplateInWindow finds a change that reaches a node set which has long been healthy, and none of whose pods
// has it already.
func (w *world) checkTemplateInWindow(after *appsv1.StatefulSet, all seats) {
	cached := slices.Collect(kube.Cached[*corev1.Pod](w.store))
	revisionLost := func(pod *corev1.Pod) bool {
		name := names.RevisionConfigMap(clusterName, pod.Labels[names.NodeSetLabel], pod.Labels[names.RevisionLabel])
		return kube.Get[*corev1.ConfigMap](w.store, name) == nil
	}
	excused := func(s seat) bool {
		return s.set != nil && s.set.Name == after.Name && (!s.serving() || !podReady(s.pod) || revisionLost(s.pod) ||
			!slices.Contains(cached, s.pod) || revisionOf(s.pod) == revisionOf(&after.Spec.Template))
	}
	if w.windowClosed() && w.formationKnown && !w.disturbed && !slices.ContainsFunc(all, excused) &&
		!w.editedByHand[after.Name] {
		w.violate(pauseKept, "%s gets a new template outside the maintenance window", after.Name)
	}
}

// notePacing runs for every restart that the controller really makes.
func (w *world) notePacing(s seat, all seats) {
	if s.set == nil {
		return
	}
	next := revisionOf(&s.set.Spec.Template)
	if s.serving() && next != revisionOf(s.pod) && w.specInForce().Rollout.PauseAfter != nil {
		w.canaries.Insert(s.name)
	}
	if next != revisionOf(s.pod) {
		w.everRan.Insert([2]string{s.set.Name, revisionOf(s.pod)})
	}
	if s.serving() && s.node.Data && len(all.downBeside(s)) == 0 {
		w.rounds++
	}
}

func (w *world) requested(s seat) bool {
	return s.pod.Annotations[v1.RestartAnnotation] != "" || replaceRequest(s, w.pvc(s.name)) != ""
}

func (w *world) certificatesExpire(s seat) bool {
	return w.staleCertificates(s) && s.certificates.Transport.NotAfter.Sub(w.now) < 8*24*time.Hour
}

// countedAsDown is the nodes that use up the change budget for a restart.
func (w *world) countedAsDown(s seat, all seats) seats {
	down := all.downBeside(s).where(func(other seat) bool { return !w.writtenOff(other) })
	zoneOf := func(s seat) string {
		if s.pod == nil || w.hostOf(s.pod) == nil || s.master() || s.pod.Labels[names.DataLabel] != "true" {
			return ""
		}
		return w.hostOf(s.pod).zone
	}
	if w.specInForce().Rollout.ByZone && zoneOf(s) != "" &&
		!slices.ContainsFunc(down, func(other seat) bool { return zoneOf(other) != zoneOf(s) }) {
		return nil
	}
	return down
}

// heldByPacing lists the holds that spec.rollout puts on a change that some node lacks.
func (w *world) heldByPacing() (found []words) {
	if w.windowClosed() {
		found = append(found, words{"MaintenanceWindow"})
	}
	if w.specInForce().Rollout.PauseAfter != nil {
		found = append(found, words{"PauseAfter"})
		for _, s := range w.seats() {
			if s.trouble && s.pod.Labels[names.VersionLabel] != w.specInForce().Version {
				found = append(found, words{s.name, "raise or remove spec.rollout.pauseAfter"})
			}
		}
	}
	return found
}

// checkPinned finds, in a cluster that rests at a pause or a canary, a pod that an eviction would change unannounced.
func (w *world) checkPinned() {
	if w.stored().Status.Phase != v1.PhasePaused || w.holds(words{"notice", "HoldNotPinned"}) {
		return
	}
	all := w.seats()
	if slices.ContainsFunc(all, func(s seat) bool { return !s.serving() || s.spec == nil || !podReady(s.pod) }) {
		return
	}
	for _, s := range all {
		if revisionOf(s.pod) != revisionOf(&s.set.Spec.Template) {
			w.violate(pauseKept, "the rollout is held, and %s would take the change if it were evicted", s.name)
		}
	}
}
