package sim

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// briefHold is the longest pause for which a drain is not worth taking back.
const briefHold = 5 * time.Minute

// drains is what the checks remember of the controller's drains.
type drains struct {
	// upsets counts what can rightly change the controller's mind about a drain, or make its sums wrong:
	// a node that leaves or joins, and data that grows.
	upsets   int
	members  []*search.Node
	dataSize int
	// begun and withdrawn are by node.
	begun, withdrawn map[*search.Node]moment
}

type moment struct {
	at       time.Time
	manifest *v1.SearchCluster
	members  []*search.Node
	upsets   int
	// atRest means that every copy was at rest, so that no other data was on its way.
	atRest bool
	// overLimit is the pods that the kubelet was about to evict anyway.
	overLimit seats
	// byFilter tells the allocation filter from a shutdown record. A drain may move from one to the other.
	byFilter bool
}

// drained lists the members that the controller keeps shards off.
func (w *world) drained(cluster *search.Cluster) (nodes []*search.Node) {
	excluded := strings.Split(cluster.Transient[drainSetting], ",")
	for _, node := range cluster.Members {
		record := cluster.ShutdownOf(node.Disk.NodeID)
		if slices.Contains(excluded, node.Name) || record.Type == search.Remove && !slices.Contains(w.userShutdowns, record) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (w *world) noteUpsets() {
	cluster := w.cluster()
	if cluster == nil {
		return
	}
	size := 0
	for shard := range cluster.Shards {
		size += shard.Index.ShardSize * len(shard.Copies)
	}
	if size > w.dataSize || !slices.Equal(w.members, cluster.Members) {
		w.upsets++
		w.members = slices.Clone(cluster.Members)
	}
	w.dataSize = size
}

func lacksDisk(cluster *search.Cluster) bool {
	for shard := range cluster.Shards {
		if onlyRefusedBy(cluster, shard, "disk_threshold") {
			return true
		}
	}
	return false
}

// drainWasBegun is false for a node with a new disk, which has only the name of one whose drain has finished.
func (w *world) drainWasBegun(node *search.Node) bool {
	for drained, begun := range w.begun {
		if drained.Disk.NodeID == node.Disk.NodeID && !begun.at.IsZero() {
			return true
		}
	}
	return false
}

// checkDrains runs after every write to the engine. A drain that is taken back lets the shards return.
func (w *world) checkDrains(cluster *search.Cluster, before []*search.Node) {
	now := moment{at: w.now, manifest: w.manifest, members: w.members, upsets: w.upsets}
	now.atRest = cluster.Elected != nil && cluster.Health() == "green"
	now.overLimit = w.seats().where(func(s seat) bool {
		return s.serving() && sizeLimitOf(&s.pod.Spec) > 0 && s.disk.Stored() > sizeLimitOf(&s.pod.Spec)
	})
	after := w.drained(cluster)
	for _, node := range before {
		// A drain may give way to another, to a new primary that has no other place, or to a full emptyDir or disk.
		// A node that the user has shut down needs no record of ours, when its turn to leave comes.
		usersDrain := slices.ContainsFunc(w.seats(), func(s seat) bool {
			return s.serving() && s.spec == nil && s.node != node && cluster.ShutdownOf(s.node.Disk.NodeID).Type == search.Remove
		})
		if len(after) == 0 && !usersDrain && !onlyPlacesForPrimary(cluster, before) && !w.nearSizeLimit(cluster, node) &&
			!lacksDisk(cluster) && w.drainWasBegun(node) {
			now.byFilter = w.begun[node].byFilter
			w.withdrawn[node] = now
		}
	}
	for _, node := range after {
		now.byFilter = cluster.ShutdownOf(node.Disk.NodeID).Type != search.Remove
		if slices.Contains(before, node) {
			begun := w.begun[node]
			begun.byFilter = now.byFilter
			w.begun[node] = begun
			continue
		}
		w.begun[node] = now
		w.checkDrainBudget(cluster, node, after)
		last := w.withdrawn[node]
		unchanged := last.manifest == w.manifest && last.byFilter == now.byFilter && slices.Equal(last.members, w.members)
		if node.Data && unchanged && w.Since(last.at) < briefHold {
			w.violate(steadyDrain, "the drain of %s is taken back, and begun again %s later", node.Name, w.Since(last.at))
		}
		clear(w.withdrawn)
	}
}

// nearSizeLimit reports whether the rest of a drain could all but fill another node's emptyDir.
func (w *world) nearSizeLimit(cluster *search.Cluster, drained *search.Node) bool {
	return slices.ContainsFunc(w.seats(), func(s seat) bool {
		if !s.serving() || s.node == drained || sizeLimitOf(&s.pod.Spec) == 0 {
			return false
		}
		return 10*(cluster.Used(s.node)+cluster.Used(drained)) > 9*sizeLimitOf(&s.pod.Spec)
	})
}

// onlyPlacesForPrimary takes the nodes together, since the engine does not say which of them an index's filter wants.
func onlyPlacesForPrimary(cluster *search.Cluster, nodes []*search.Node) bool {
	for shard := range cluster.Shards {
		elsewhere := func(other *search.Node) bool {
			return !slices.Contains(nodes, other) && other.Data && len(cluster.Refusals(shard, 0, other)) == 0
		}
		newAndUnassigned := shard.Copies[0].Node == nil && !shard.Used
		if cluster.Elected != nil && newAndUnassigned && !slices.ContainsFunc(cluster.Members, elsewhere) {
			return true
		}
	}
	return false
}

// checkDrainBudget runs when a drain begins.
func (w *world) checkDrainBudget(cluster *search.Cluster, begun *search.Node, drained []*search.Node) {
	leaving := w.seats().where(func(s seat) bool {
		return s.serving() && s.spec == nil && slices.Contains(drained, s.node) && holdsShards(cluster, s.node)
	})
	if leaving.serves(begun) && len(leaving) > w.specInForce().ChangeBudget.Unavailable() && !w.disturbed {
		w.violate(budgetKept, "%d nodes are drained at once", len(leaving))
	}
}

func holdsShards(cluster *search.Cluster, node *search.Node) bool {
	for shard := range cluster.Shards {
		if shard.On(node) {
			return true
		}
	}
	return false
}

// sizeLimitOf is in GiB, and 0 for a data volume without one.
func sizeLimitOf(pod *corev1.PodSpec) int {
	for i := range pod.Volumes {
		volume := &pod.Volumes[i]
		if volume.Name == names.DataVolume && volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
			return int(volume.EmptyDir.SizeLimit.Value() >> 30)
		}
	}
	return 0
}

// checkLowerLimit finds a restart onto an emptyDir that is too small for the node's share of the data.
func (w *world) checkLowerLimit(s seat, all seats) {
	present, next := sizeLimitOf(&s.pod.Spec), sizeLimitOf(&s.set.Spec.Template.Spec)
	if s.spec == nil || !slices.Contains(s.spec.Roles, "data") || next == 0 || present > 0 && present <= next {
		return
	}
	stored, staying := 0, 0
	for _, other := range all {
		if other.serving() {
			stored += w.cluster().Used(other.node)
		}
		if other.spec != nil && slices.Contains(other.spec.Roles, "data") {
			staying++
		}
	}
	if stored > next*staying {
		w.violate(dataKept, "%s is restarted with a limit of %d GiB, and %d nodes share %d GiB",
			s.name, next, staying, stored)
	}
}

// enforceSizeLimit is the kubelet's eviction of a pod whose emptyDir has outgrown its limit. No budget stops
// it, and the engine has seen only the host's disk. It reports whether it ended the pod.
func (w *world) enforceSizeLimit(pod *corev1.Pod, p *process) bool {
	if limit := sizeLimitOf(&pod.Spec); limit == 0 || p.disk.Stored() <= limit {
		return false
	}
	w.logf("pod %s is evicted, with %d GiB in its emptyDir", pod.Name, p.disk.Stored())
	cluster := p.disk.Cluster
	for _, node := range w.drained(cluster) {
		overAlready := slices.ContainsFunc(w.begun[node].overLimit, func(s seat) bool { return s.name == pod.Name })
		if w.begun[node].upsets == w.upsets && w.begun[node].atRest && !overAlready {
			w.violate(dataKept, "the drain of %s pushes %s over the size limit of its emptyDir", node.Name, pod.Name)
		}
	}
	w.condemn(pod.Name)
	w.stopEngine(p)
	p.disk, p.evicted, p.trouble = nil, true, true
	kube.Change(w.store, pod, func(pod *corev1.Pod) {
		pod.Status = corev1.PodStatus{
			Phase: corev1.PodFailed, Reason: "Evicted", Message: `Usage of EmptyDir volume "data" exceeds the limit`,
			Conditions: w.readiness(pod, false),
		}
	})
	// The user deletes old documents, or each new pod would overflow in turn.
	for _, index := range cluster.Indices {
		index.ShardSize = 0
	}
	return true
}
