package sim

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/diff"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// finish ends the faults. The cluster then has to converge or name a true blocker, and once the
// blockers are gone, to be what creating its spec would have made.
func (w *world) finish() {
	w.logf("> the end")
	w.noise = noise{lastState: w.lastState}
	maps.DeleteFunc(w.on, func(condition string, _ bool) bool {
		return !slices.Contains([]string{injector, minimalBuild, oddPVCNames}, condition) &&
			!strings.HasPrefix(condition, "hide-")
	})
	for !w.runUntil(func() bool { return len(w.timers) == 0 }) {
		w.now = w.timers[0].at
	}
	if w.settle(); w.stored() == nil {
		return
	}
	if slices.ContainsFunc(w.hosts, (*host).down) {
		w.checkLostHosts()
		w.returnHosts()
		w.settle()
	}
	w.leaveWindowsEdge()
	w.checkPinned()
	for round := 0; !w.ready() || w.readOnly() != "" || w.autoscales(); round++ {
		if w.checkBlocker(); w.recordedSpec == nil {
			return
		}
		if w.imageChecks <= 1 && w.readOnly() == "" && !w.autoscales() {
			w.checkQuiet()
		}
		if len(w.lostQuorum()) > 0 {
			return // all that is left is to start afresh
		}
		if round == maxRepairs {
			w.violate(convergence, "there is no way back from %s", w.waitingFor())
			return
		}
		w.repair()
		w.settle()
	}
	w.checkQuiet()
	w.checkReady()
	w.checkSameAsCreated()
}

func (w *world) checkQuiet() {
	// The facts in the status may be a little behind.
	w.runUntil(func() bool { return w.idle > 1 })
	writes, status := w.writes, w.stored().Status
	w.startController()
	w.idle = len(idleJumps)
	if w.tick(); w.writes != writes {
		w.violate(noTrace, "a settled cluster is written to; the status changes by %q", diff.Diff(status, w.stored().Status))
	}
}

func (w *world) checkReady() {
	cluster := w.cluster()
	for _, s := range w.seats() {
		if s.spec == nil || !s.serving() || s.node.Version.String() != w.manifest.Spec.Version ||
			revisionOf(s.pod) != revisionOf(&s.set.Spec.Template) {
			w.violate(honestStatus, "the cluster is Ready, but %s is not as the spec says", s.name)
		}
		if doomed(w.pvc(s.name)) {
			w.violate(honestStatus, "the cluster is Ready, but the volume of %s goes with its pod", s.name)
		}
		if pvc := w.pvc(s.name); !s.ephemeral && pvc.Status.Capacity.Storage().Cmp(s.spec.Storage.ClaimSize()) < 0 {
			w.violate(honestStatus, "the cluster is Ready, but PVC %s is too small", pvc.Name)
		}
	}
	for shard := range cluster.Shards {
		if cluster.Transient[awarenessSetting] != "" && onlyRefusedBy(cluster, shard, "awareness") {
			w.violate(convergence, "our awareness of hosts leaves a copy of %s without a place", shard.Index.Name)
		}
		if !shard.Index.Failing && onlyRefusedBy(cluster, shard, "max_retry") {
			w.violate(convergence, "the engine has given up on a copy of %s, although the cause has gone", shard.Index.Name)
		}
	}
	if cluster.Health() == "red" {
		w.violate(honestStatus, "the cluster is Ready and red")
	}
	w.checkNothingLeftBehind()
}

func (w *world) checkNothingLeftBehind() {
	cluster := w.cluster()
	for key, value := range cluster.Transient {
		standing := key == minimumSetting && cluster.Zen || key == awarenessSetting && w.dataPodsShareHost()
		if w.userSettings[[2]string{"transient", key}] != value && !standing {
			w.violate(noTrace, "the setting %s is left behind", key)
		}
	}
	if len(cluster.Exclusions) > 0 {
		w.violate(noTrace, "the voting exclusions %v are left behind", cluster.Exclusions)
	}
	w.checkOrchestrationAtRest()
}

func (w *world) dataPodsShareHost() bool {
	data, hosts := w.seats().where(func(s seat) bool { return s.serving() && s.node.Data }), sets.New[string]()
	for _, s := range data {
		hosts.Insert(s.pod.Spec.NodeName)
	}
	return 1 < hosts.Len() && hosts.Len() < len(data)
}

// onlyRefusedBy reports whether an unassigned copy has a place, but for one decider.
func onlyRefusedBy(cluster *search.Cluster, shard *search.Shard, decider string) bool {
	for i, held := range shard.Copies {
		for _, node := range cluster.Members {
			if held.Node == nil && node.Data && slices.Equal(cluster.Refusals(shard, i, node), []string{decider}) {
				return true
			}
		}
	}
	return false
}

// passedComparisons spares most runs the second cluster: the same spec always makes the same one.
var passedComparisons sync.Map

func (w *world) checkSameAsCreated() {
	manifest := w.manifest.DeepCopy()
	manifest.Annotations = map[string]string{
		v1.RestartAnnotation: w.restartRequest, v1.AllowAnnotation: manifest.Annotations[v1.AllowAnnotation],
	}
	changed := w.shapes()
	text, err := json.Marshal([]any{manifest, w.on[minimalBuild], changed})
	utilruntime.Must(err)
	comparison := sha256.Sum256(text)
	if _, made := passedComparisons.Load(comparison); made {
		return
	}
	fresh := newWorld(0, nil)
	fresh.on[minimalBuild], fresh.on[oddPVCNames] = w.on[minimalBuild], w.on[oddPVCNames]
	if refusal := fresh.submit(manifest); refusal != "" {
		w.violate(convergence, "the cluster is Ready on a spec that could not be created: %s", refusal)
		return
	}
	fresh.runUntil(fresh.ready)
	if created := fresh.shapes(); !equality.Semantic.DeepEqual(changed, created) {
		w.violate(convergence, "the edited cluster differs from a new one of the same spec: %s", diff.Diff(created, changed))
		return
	}
	passedComparisons.Store(comparison, true)
}

// shapes is what the cluster's objects say, without what only tells their history.
func (w *world) shapes() map[string]any {
	shapes := map[string]any{}
	for _, object := range w.store.Objects() {
		key := fmt.Sprintf("%T %s", object, object.GetName())
		switch object := object.(type) {
		case *v1.SearchCluster, *corev1.PersistentVolumeClaim, *corev1.PersistentVolume, *corev1.Node:
		case *appsv1.StatefulSet:
			shapes[key] = &object.Spec
		case *policyv1.PodDisruptionBudget:
			shapes[key] = object.Spec.Selector // what it allows follows the shards
		case *corev1.Pod:
			shapes[key] = revisionOf(object)
		case *corev1.ConfigMap:
			if object.Name != names.RecordConfigMap(clusterName) {
				shapes[key] = object.Data
			}
		default:
			shapes[key] = kube.SpecOf(object)
		}
	}
	return shapes
}
