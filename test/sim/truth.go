package sim

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// seat is a place for a node: one that a StatefulSet or the spec asks for, or that a pod still takes.
type seat struct {
	name string
	// set is the StatefulSet with the template that it has for the seat, if it asks for the seat. spec is the node set,
	// if that does.
	set  *appsv1.StatefulSet
	spec *v1.NodeSet
	pod  *corev1.Pod
	// process is empty until the kubelet has seen the pod.
	*process
}

// serving reports whether the seat's node is in the cluster and is not on its way out.
func (s seat) serving() bool {
	return s.set != nil && s.node.Joined() && s.pod.DeletionTimestamp == nil
}

// losesData reports whether the seat's disk goes with its pod.
func (s seat) losesData(w *world) bool { return s.ephemeral || doomed(w.pvc(s.name)) }

func (s seat) master() bool {
	if s.pod != nil {
		return isMaster(s.pod)
	}
	return s.set != nil && isMaster(&s.set.Spec.Template)
}

func (s seat) masterInSpec() bool { return s.spec != nil && isMasterSet(s.spec) }

func isMaster(pod metav1.Object) bool { return pod.GetLabels()[names.MasterLabel] == "true" }

var noProcess = &process{}

func (w *world) seat(name string, spec *v1.SearchClusterSpec) seat {
	s := seat{name: name, pod: w.pod(name), process: noProcess}
	setName, ordinal := splitOrdinal(name)
	if set := w.statefulSet(setName); set != nil && ordinal < int(*set.Spec.Replicas) {
		if s.set = set; ordinal < partitionOf(set) {
			template, _ := w.templateFor(set, name)
			s.set = new(*set)
			s.set.Spec.Template = *template
		}
	}
	if set := spec.NodeSet(setName[len(clusterName)+1:]); set != nil && ordinal < int(set.Count) {
		s.spec = set
	}
	if s.pod != nil && w.processes[s.pod.UID] != nil {
		s.process = w.processes[s.pod.UID]
	}
	return s
}

// statefulSet is the stored StatefulSet or, while it is being made again, the last one.
func (w *world) statefulSet(name string) *appsv1.StatefulSet {
	if set := kube.Get[*appsv1.StatefulSet](w.store, name); set != nil {
		return set
	}
	return w.sets[name]
}

type seats []seat

func (w *world) seats() seats {
	spec := w.specInForce()
	var all []string
	add := func(set string, count int32) {
		for ordinal := range int(count) {
			all = append(all, names.Pod(clusterName, set, ordinal))
		}
	}
	for _, set := range spec.NodeSets {
		add(set.Name, set.Count)
	}
	for set := range kube.All[*appsv1.StatefulSet](w.store) {
		add(set.Name[len(clusterName)+1:], *set.Spec.Replicas)
	}
	for pod := range kube.All[*corev1.Pod](w.store) {
		if pod.Labels[names.NodeSetLabel] != "" {
			all = append(all, pod.Name)
		}
	}
	slices.Sort(all)
	var found seats
	for _, name := range slices.Compact(all) {
		found = append(found, w.seat(name, spec))
	}
	return found
}

func (all seats) where(match func(seat) bool) seats {
	return slices.DeleteFunc(slices.Clone(all), func(s seat) bool { return !match(s) })
}

func (all seats) serves(node *search.Node) bool {
	return node != nil && slices.ContainsFunc(all, func(s seat) bool { return s.node == node && s.serving() })
}

// specInForce is the last spec that the controller took up.
func (w *world) specInForce() *v1.SearchClusterSpec {
	if stored := kube.Get[*corev1.ConfigMap](w.store, names.RecordConfigMap(clusterName)); stored != w.record {
		w.record, w.recordedSpec = stored, readRecord(stored).LastGoodSpec
	}
	if w.recordedSpec == nil {
		return &w.manifest.Spec
	}
	return w.autoscaled(w.recordedSpec)
}

func readRecord(stored *corev1.ConfigMap) record.Record {
	kept, err := record.Read(stored)
	utilruntime.Must(err)
	return kept
}

func (w *world) condition(kind string) *metav1.Condition {
	if stored := w.stored(); stored != nil {
		condition := meta.FindStatusCondition(stored.Status.Conditions, kind)
		if condition != nil && condition.ObservedGeneration == stored.Generation {
			return condition
		}
	}
	return &metav1.Condition{}
}

func (w *world) ready() bool { return w.condition(v1.ConditionReady).Status == metav1.ConditionTrue }
func (w *world) stalled() bool {
	return w.condition(v1.ConditionStalled).Status == metav1.ConditionTrue
}

func (w *world) waitingFor() string {
	ready := w.condition(v1.ConditionReady)
	return ready.Reason + ": " + ready.Message
}
