package sim

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// The conditions that a script can switch on and off. held and lingers are followed by a pod's name.
const (
	controllerDown  = "controller-down"
	unreachable     = "unreachable"
	quota           = "quota"
	minimalBuild    = "minimal-build"
	desiredRefused  = "desired-nodes-refused"
	shutdownsHidden = "shutdowns-unreadable"
	pvcPolicy       = "claim-policy"
	injector        = "injector"
	setsLag         = "statefulsets-lag"
	pvcsLinger      = "claims-linger"
	held            = "held:"
	lingers         = "lingers:"
	hideUnreachable = "hide-silence"
	// oddPVCNames gives every node set a claimTemplateName. It has to be on before the cluster is made.
	oddPVCNames = "odd-pvc-names"
)

const (
	enableSetting    = "cluster.routing.allocation.enable"
	awarenessSetting = "cluster.routing.allocation.awareness.attributes"
	editedAnnotation = "edited-by"
)

// conditions is the faults that last.
type conditions struct {
	on map[string]bool
	// tampered is set once somebody has changed a StatefulSet by hand.
	tampered bool
	// editedByHand is the StatefulSets whose template somebody has changed.
	editedByHand map[string]bool
	// staleServices counts the outages of the API server that Services have yet to catch up with.
	staleServices int
}

// podsNamed takes a name, the start of names with `*`, `all`, `elected`, or a number that stands for any one pod.
func (w *world) podsNamed(name string) []*corev1.Pod {
	pods := slices.DeleteFunc(slices.Collect(kube.All[*corev1.Pod](w.store)), func(pod *corev1.Pod) bool {
		return pod.Labels[names.NodeSetLabel] == ""
	})
	if number, err := strconv.Atoi(name); err == nil && len(pods) > 0 {
		return pods[number%len(pods):][:1]
	}
	if cluster := w.cluster(); name == "elected" && cluster != nil && cluster.Elected != nil {
		name = cluster.Elected.Name
	}
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		prefix, open := strings.CutSuffix(name, "*")
		return name != "all" && pod.Name != name && (!open || !strings.HasPrefix(pod.Name, prefix))
	})
}

func (w *world) evict(a words) {
	for _, name := range a {
		for _, pod := range w.podsNamed(name) {
			w.deletePod(pod)
		}
	}
}

// deletePod is a deletion that is not the controller's.
func (w *world) deletePod(pod *corev1.Pod) {
	if w.processOf(pod).ephemeral {
		w.condemn(pod.Name)
	}
	w.store.Delete(pod, false)
}

// kill ends an engine's process, as the kernel does when memory runs out. The pod stays.
func (w *world) kill(a words) {
	for _, pod := range w.podsNamed(a[0]) {
		if p := w.processes[pod.UID]; p != nil && p.node != nil {
			w.stopEngine(p)
			w.reportExit(pod, p, 137)
		}
	}
}

// wipe destroys pods together with their volumes.
func (w *world) wipe(a words) {
	for _, name := range a {
		for _, pod := range w.podsNamed(name) {
			w.condemn(pod.Name)
			if pvc := w.pvc(pod.Name); pvc != nil {
				w.store.Delete(pvc, false)
			}
			w.store.Delete(pod, false)
		}
	}
}

func (w *world) deleteCluster(a words) {
	if stored := w.stored(); stored != nil {
		w.condemn(clusterName + "-")
		w.store.Delete(stored, a.at(0) == "orphan")
		w.runUntil(func() bool { return w.stored() == nil })
		w.formationKnown = false
	}
}

// swapUUID stands for volumes that were replaced with those of another cluster.
func (w *world) swapUUID(a words) { w.cluster().UUID, w.changedUUID = a[0], a[0] }

// tamper edits or deletes, by hand, what the controller owns.
func (w *world) tamper(a words) {
	set := kube.Get[*appsv1.StatefulSet](w.store, names.StatefulSet(clusterName, a.at(1))).DeepCopy()
	service := kube.Get[*corev1.Service](w.store, names.HTTPService(clusterName)).DeepCopy()
	switch {
	case a[0] == "status" && w.stored() != nil:
		kube.Change(w.store, w.stored(), func(c *v1.SearchCluster) { c.Status = v1.SearchClusterStatus{} })
	case a[0] == "service" && service != nil:
		service.Spec.Selector = map[string]string{"app": "other"}
		utilruntime.Must(w.store.Update(service))
	case a[0] == "record":
		if kept := kube.Get[*corev1.ConfigMap](w.store, names.RecordConfigMap(clusterName)); kept != nil {
			w.store.Delete(kept, false)
			clear(w.canaries) // only the record tells a node set that has taken a change from one that it never concerned
		}
	case set == nil:
	case a[0] == "template":
		set.Spec.Template.Annotations = labels.Merge(set.Spec.Template.Annotations, labels.Set{editedAnnotation: "hand"})
		w.editedByHand[set.Name] = true
		utilruntime.Must(w.store.Update(set))
	case a[0] == "replicas":
		w.condemn(set.Name + "-")
		w.tampered, set.Spec.Replicas = true, a.count(2)
		utilruntime.Must(w.store.Update(set))
	case a[0] == "revision":
		name := names.RevisionConfigMap(clusterName, a[1], set.Spec.Template.Labels[names.RevisionLabel])
		if revision := kube.Get[*corev1.ConfigMap](w.store, name); revision != nil {
			w.store.Delete(revision, false)
		}
	case a[0] == "delete", a[0] == "orphan":
		if a[0] == "delete" {
			w.condemn(set.Name + "-")
		}
		w.store.Delete(set, a[0] == "orphan")
	}
}

// createIndex takes a name, the numbers of shards and replicas, and options as key=value.
func (w *world) createIndex(a words) {
	if cluster := w.cluster(); cluster != nil && cluster.Elected != nil && cluster.Index(a[0]) == nil {
		w.addIndex(cluster, a)
	}
}

func (w *world) addIndex(cluster *search.Cluster, a words) {
	w.busy = true
	index := &search.Index{Name: a[0]}
	for _, option := range a[3:] {
		key, value, _ := strings.Cut(option, "=")
		number, _ := strconv.Atoi(value)
		switch key {
		case "size":
			index.ShardSize = number
		case "per-node":
			index.ShardsPerNode = number
		case "require":
			index.RequireName = value
		case "attribute":
			index.RequireAttribute = value
		case "expand":
			index.AutoExpand = value
		case "created":
			index.Created = search.ParseVersion(value)
		}
	}
	cluster.CreateIndex(index, a.number(1), a.number(2))
}

// setSetting takes a scope, a key and a value. With no value it resets the setting.
func (w *world) setSetting(a words) {
	cluster := w.cluster()
	if cluster == nil || cluster.Elected == nil {
		return
	}
	scopes := map[string]map[string]string{"persistent": cluster.Persistent, "transient": cluster.Transient}
	cluster.Set(scopes[a[0]], a[1], a.at(2))
	if w.userSettings[[2]string{a[0], a[1]}] = a.at(2); a.at(2) == "" {
		delete(w.userSettings, [2]string{a[0], a[1]})
	}
}
