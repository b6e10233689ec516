package resources

import (
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/pvctemplate"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// statefulSetWriter plans the writes for one node set.
type statefulSetWriter struct {
	c   *cluster
	out *step.Output
	set *nodeSet
}

func ensureStatefulSets(c *cluster) *step.Output {
	out := step.NewOutput(decision.ForStatefulSets)
	for _, set := range c.Sets() {
		statefulSetWriter{c, out, set}.ensure()
	}
	return out
}

func (w statefulSetWriter) ensure() {
	set, live := w.set, w.set.StatefulSet()
	empty := set.Replicas() == 0 && !set.Nodes().Any(func(n *node) bool { return n.Pod() != nil })
	switch {
	case live != nil && live.DeletionTimestamp != nil:
		w.out.Block(step.Waiting(reason.StatefulSetUpdates,
			"StatefulSet %s is being deleted, and will be made again", live.Name))
	case set.Spec() == nil && empty:
		w.deleteNodeSet()
	case live == nil && set.Next().Exists():
		w.write(w.newStatefulSet())
	case live == nil:
	case pvctemplate.Outdated(w.c.Model, set.NodeSet):
		w.orphanPods()
	case w.upToDate():
		w.out.Add(step.Upkeep(storeRevision(w.c, set.Next())...))
	default:
		w.write(live.DeepCopy())
	}
}

// orphanPods deletes a StatefulSet, whose PVC template is immutable, for the next pass to make it
// again around its pods. Were that refused, no pod of the set could come back, so it is tried first.
func (w statefulSetWriter) orphanPods() {
	successor := w.shape(w.newStatefulSet())
	if successor == nil {
		return
	}
	actions := append([]step.Action{step.TryCreate{Object: successor}}, protectFromPruning(w.set)...)
	w.out.Announce(step.Upkeep(append(actions, step.Delete{Object: w.set.StatefulSet(), Orphan: true})...),
		"Recreating", "Re-creating StatefulSet %s around its pods, with a new PVC template", successor.Name)
}

// protectFromPruning makes a set's pods safe to orphan. Those of an older template lack the annotations.
func protectFromPruning(set *nodeSet) (actions []step.Action) {
	for _, n := range set.Nodes() {
		if n.Pod() == nil || n.Terminating() {
			continue
		}
		if kept := names.KeptFromArgo(n.Pod().Annotations); !maps.Equal(kept, n.Pod().Annotations) {
			annotated := n.Pod().DeepCopy()
			annotated.Annotations = kept
			actions = append(actions, step.Patch{From: n.Pod(), To: annotated})
		}
	}
	return actions
}

// upToDate spares most passes the copying and comparing of a whole pod template.
func (w statefulSetWriter) upToDate() bool {
	set, live := w.set, w.set.StatefulSet()
	return set.Holds(set.Next()) && set.NextReplicas() == set.Replicas() &&
		ptr.Equal(set.NextPartition(), set.Partition()) &&
		w.c.Owner().Owns(live) && live.Labels[names.NodeSetLabel] == set.Name()
}

func (w statefulSetWriter) deleteNodeSet() {
	// Revisions go first: with one of them left, a missing StatefulSet would be made again.
	var actions []step.Action
	for _, id := range w.set.RevisionIDs() {
		actions = append(actions, deleteRevision(w.c, w.set, id))
	}
	if live := w.set.StatefulSet(); live != nil {
		actions = append(actions, step.Delete{Object: live})
	}
	if len(actions) > 0 {
		w.out.Announce(step.Confirmed(actions...), "NodeSetRemoved", "Removed node set %s", w.set.Name())
		w.out.Block(step.Waiting(reason.CleaningUp, "what is left of node set %s is being deleted", w.set.Name()))
	}
}

func (w statefulSetWriter) newStatefulSet() *appsv1.StatefulSet {
	created := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: names.StatefulSet(w.c.Name(), w.set.Name())},
		Spec: appsv1.StatefulSetSpec{
			ServiceName:         names.NodesService(w.c.Name()),
			Selector:            &metav1.LabelSelector{MatchLabels: w.set.Labels()},
			PodManagementPolicy: appsv1.ParallelPodManagement,
		},
	}
	if !w.set.Ephemeral() {
		template, recorded := pvctemplate.For(w.c.Model, w.set.NodeSet)
		created.Spec.VolumeClaimTemplates, created.Annotations = []corev1.PersistentVolumeClaim{template}, recorded
	}
	return created
}

// shape brings desired, a new object or a copy of the live one, to what this pass decided.
// It returns nil if that cannot be done.
func (w statefulSetWriter) shape(desired *appsv1.StatefulSet) *appsv1.StatefulSet {
	next := w.set.Next()
	desired.Labels = step.With(desired.Labels, w.set.Labels())
	w.c.Owner().Own(desired)
	desired.Spec.Replicas = new(int32(w.set.NextReplicas()))
	desired.Spec.UpdateStrategy = updateStrategy(w.set.NextPartition())
	if !next.Exists() || desired.UID != "" && w.set.Holds(next) {
		return desired
	}
	template, err := next.Template()
	if err != nil {
		w.out.Block(step.Stalled(reason.DamagedRevision, "%v", err))
		return nil
	}
	desired = template.StatefulSet(desired)
	desired.Annotations = step.With(desired.Annotations, next.Stamp())
	desired.Spec.PersistentVolumeClaimRetentionPolicy, desired.Spec.Ordinals, desired.Spec.MinReadySeconds = nil, nil, 0
	return desired
}

func updateStrategy(partition *int32) appsv1.StatefulSetUpdateStrategy {
	if partition == nil {
		return appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
	}
	return appsv1.StatefulSetUpdateStrategy{
		Type:          appsv1.RollingUpdateStatefulSetStrategyType,
		RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(*partition)},
	}
}

func (w statefulSetWriter) write(start *appsv1.StatefulSet) {
	set, live, desired := w.set, w.set.StatefulSet(), w.shape(start)
	if desired == nil {
		return
	}
	var actions []step.Action
	if set.Next().Exists() {
		actions = storeRevision(w.c, set.Next())
	}
	if live != nil && equality.Semantic.DeepEqual(live, desired) && model.StampedGeneration(live) == live.Generation {
		w.out.Add(step.Upkeep(actions...))
		return
	}
	generation := strconv.FormatInt(nextGeneration(live, desired), 10)
	metav1.SetMetaDataAnnotation(&desired.ObjectMeta, model.GenerationAnnotation, generation)
	if live == nil {
		w.create(append(actions, step.Create{Object: desired}), desired.Name)
	} else {
		w.update(append(actions, step.Patch{From: live, To: desired}))
	}
}

func (w statefulSetWriter) create(actions []step.Action, name string) {
	pods := w.set.NextReplicas()
	if w.set.Current().Exists() {
		// Its size follows from the pods that it left, and one that the cache lacks would be deleted.
		w.out.Announce(step.Confirmed(actions...), "Recreated", "Made StatefulSet %s again, with %d pods", name, pods)
		return
	}
	w.out.Announce(step.Upkeep(actions...), "NodeSetCreated", "Created StatefulSet %s with %d pods", name, pods)
}

func (w statefulSetWriter) update(actions []step.Action) {
	set, phase := w.set, step.Upkeep
	// Under a partition, Kubernetes would restart or downgrade a pod that the cache is wrong about.
	if quorum.CountedAtStart(w.c) || set.NextPartition() != nil {
		phase = step.Confirmed
	}
	switch pods := set.NextReplicas(); {
	case pods < set.Replicas():
		w.out.Announce(step.Disruptive(actions...), "Removing", "Removing pod %s", set.Nodes()[pods].Name())
	case pods > set.Replicas():
		w.out.Announce(phase(actions...), "ScalingUp", "Scaling node set %s to %d pods", set.Name(), pods)
	default:
		w.out.Add(phase(actions...))
	}
}

// nextGeneration predicts the generation after a write. When defaults make the written spec equal
// to the stored one it is one too high, and the next pass corrects it.
func nextGeneration(live, desired *appsv1.StatefulSet) int64 {
	switch {
	case live == nil:
		return 1
	case model.StampedGeneration(live) > live.Generation, equality.Semantic.DeepEqual(live.Spec, desired.Spec):
		return live.Generation
	}
	return live.Generation + 1
}
