// Package sim drives the real controller against a model of Kubernetes and the engine. A run is a
// script and a seed, and the same two always give the same run. docs/contributing/tests.md describes it.
package sim

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

const (
	clusterName = "c"
	namespace   = "sim"
	tickLength  = 3 * time.Second
	// maxTicks is several times what the longest change takes.
	maxTicks = 2000
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// idleJumps skip the time in which nothing happens. Together they outlast every timer of the controller's.
var idleJumps = []time.Duration{35 * time.Second, 100 * time.Second, 4 * time.Minute, 11 * time.Minute}

// world is the ground truth.
type world struct {
	now    time.Time
	random *rand.Rand
	trace  io.Writer
	store  *kube.Store
	engine *search.Network

	controller *reconcile.Controller
	// omitted is the check of a gate that the controller plans without.
	omitted gatecheck.Check
	// manifest is what the user last applied.
	manifest *v1.SearchCluster
	// sets is each StatefulSet as its controller last saw it.
	sets map[string]*appsv1.StatefulSet
	// templates is the ControllerRevisions, by name.
	templates map[string]*corev1.PodTemplateSpec
	// processes is by pod UID, and volumes by PVC name.
	processes map[types.UID]*process
	volumes   map[string]*search.Disk

	hosts      []*host
	timers     []timer
	partitions []*partition
	// evictionRequests is the pods that the eviction API is asked for after the next pass.
	evictionRequests []string

	noise
	race
	drains
	security
	conditions
	ledger
	operations
	backups backups

	// busy is set when something is due in this tick, and idle counts the ticks without.
	busy bool
	idle int
}

func newWorld(seed uint64, trace io.Writer) *world {
	w := &world{
		now: epoch, random: rand.New(rand.NewPCG(seed, 0)), trace: trace,
		manifest: newManifest(), sets: map[string]*appsv1.StatefulSet{},
		processes: map[types.UID]*process{}, volumes: map[string]*search.Disk{},
		race:       race{wasSafe: sets.New[string](), leftUnseen: sets.New[string]()},
		drains:     drains{begun: map[*search.Node]moment{}, withdrawn: map[*search.Node]moment{}},
		security:   security{accounts: map[*search.Index]map[string]map[string]json.RawMessage{}},
		conditions: conditions{on: map[string]bool{}, editedByHand: map[string]bool{}},
		templates:  map[string]*corev1.PodTemplateSpec{}, operations: newOperations(),
		ledger: ledger{
			waived: map[string]bool{}, userSettings: map[[2]string]string{}, restarts: map[string]int{},
			overtaken: map[string]search.Version{}, stoppedRunning: map[string]bool{}, protected: map[string]bool{},
		},
	}
	w.store = &kube.Store{Now: w.Now}
	w.engine = &search.Network{Now: w.Now, Happens: w.happens, Pick: w.random.IntN}
	w.addStorageClasses()
	w.addHosts(4, resource.MustParse("64Gi"))
	w.startController()
	return w
}

func (w *world) Now() time.Time                  { return w.now }
func (w *world) Since(t time.Time) time.Duration { return w.now.Sub(t) }

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

// happens says whether something that is due happens now. If not, it stays due.
func (w *world) happens() bool {
	w.busy = true
	return !w.slow && w.chance(90) || w.slow && w.chance(55)
}

func (w *world) logf(format string, arguments ...any) {
	if w.trace != nil {
		_, _ = fmt.Fprintf(w.trace, "%8s  %s\n", w.now.Sub(epoch), fmt.Sprintf(format, arguments...))
	}
}

// tick lets every part of the world take a step, and the controller a pass.
func (w *world) tick() {
	w.advanceClock()
	revision := w.store.Revision
	w.busy = false

	w.noteMembers()
	w.noteReturns()
	w.fireTimers()
	w.store.CollectGarbage(w.happens)
	w.forgetSets(false)
	w.runStatefulSets()
	w.runScheduler()
	w.runVolumes()
	w.noteUpsets()
	w.runKubelets()
	w.engine.Step()
	if cluster := w.cluster(); cluster != nil && w.chance(50) {
		cluster.Write()
	}
	w.noteUpsets()
	w.checkState()
	behind := w.store.Sync(w.cacheLag)
	seen := w.store.Revision
	undisturbed := w.reconcile()
	w.runEvictions(undisturbed && !behind && w.store.Revision == seen)

	if w.idle++; w.busy || behind || w.store.Revision != revision {
		w.idle = 0
	}
}

// runUntil ticks until done holds or nothing happens any more, and reports whether done held.
func (w *world) runUntil(done func() bool) bool {
	w.idle, w.imageChecks = 0, 0
	for range maxTicks {
		if done() {
			return true
		}
		// A failed image check is tried again for ever.
		if w.idle > len(idleJumps) || w.imageChecks > 3 && w.idle > 0 {
			return false
		}
		w.tick()
	}
	w.violate(convergence, "the cluster is still changing after %d ticks; it waits for: %s", maxTicks, w.waitingFor())
	return false
}

func (w *world) settle() {
	w.runUntil(func() bool { return w.idle > 0 && w.ready() && w.cluster().Health() == "green" })
	w.forgetSets(true)
	w.checkLosses(true)
	// A disk that is still there has outlasted what the user did.
	for disk := range w.lasting {
		w.condemned = slices.DeleteFunc(w.condemned, func(other keptDisk) bool {
			return other.Disk == disk.Disk && !doomed(w.pvc(disk.pod))
		})
	}
}

// forgetSets drops the StatefulSets that the user has deleted and that the spec no longer has. One that
// went with a deleted cluster is lost as soon as the next has taken up a spec without it.
func (w *world) forgetSets(settled bool) {
	stored := w.stored()
	if stored == nil || w.on[controllerDown] {
		return
	}
	maps.DeleteFunc(w.sets, func(name string, set *appsv1.StatefulSet) bool {
		if kube.Get[*appsv1.StatefulSet](w.store, name) != nil || w.specInForce().NodeSet(name[len(clusterName)+1:]) != nil {
			return false
		}
		owner := metav1.GetControllerOfNoCopy(set)
		leftOver := owner != nil && owner.UID != stored.UID
		if leftOver && (settled || w.record != nil && metav1.IsControlledBy(w.record, stored)) {
			w.condemn(name + "-")
			return true
		}
		return settled && !w.hibernated.Has(set.UID)
	})
}

// cluster is the engine cluster that formed last, or nil.
func (w *world) cluster() *search.Cluster {
	if len(w.engine.Clusters) == 0 {
		return nil
	}
	return w.engine.Clusters[len(w.engine.Clusters)-1]
}

// stored is the SearchCluster on the API server, or nil.
func (w *world) stored() *v1.SearchCluster { return kube.Get[*v1.SearchCluster](w.store, clusterName) }

func (w *world) pod(name string) *corev1.Pod { return kube.Get[*corev1.Pod](w.store, name) }
