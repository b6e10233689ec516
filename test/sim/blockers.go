package sim

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// A blocker is something that only a person can fix. Each returns, for every true case, the words
// that a status would name it by.
var blockers = []func(*world) []words{
	(*world).refusedSpec, (*world).failingPods, (*world).stuckShards, (*world).stuckMasters, (*world).stuckPVCs,
	(*world).unfitDisks, (*world).neededForElection, (*world).lostQuorum, (*world).clusterBlocks,
	(*world).failedSnapshots, (*world).tightLimits, (*world).tightShares, (*world).smallHosts,
	(*world).heldByPacing, (*world).hibernates, (*world).unmetRequests, (*world).lostSecurityIndex,
	(*world).leftOutOrphans,
}

// checkBlocker checks a settled cluster that is not Ready.
func (w *world) checkBlocker() {
	stored := w.stored()
	if w.ready() || stored.Spec.Paused && stored.Status.Phase == v1.PhasePaused {
		return
	}
	var genuine []words
	for _, find := range blockers {
		genuine = append(genuine, find(w)...)
	}
	if !slices.ContainsFunc(genuine, func(blocker words) bool { return containsAll(w.waitingFor(), blocker) }) {
		w.violate(convergence, "the cluster rests at %q; the true blockers are %v; pending: %v",
			w.waitingFor(), genuine, stored.Status.PendingNodes)
	}
}

// lostQuorum is a cluster whose masters will never elect one of them again, or at all.
func (w *world) lostQuorum() []words {
	switch cluster := w.cluster(); {
	case cluster == nil || cluster.Elected != nil || !w.stalled():
	case cluster.NeverViable():
		return []words{{"no master is elected", "delete the SearchCluster"}}
	case w.losses().quorum || w.lossesBeforePromotions().quorum:
		return []words{{"no master is elected"}}
	// Only an upgrade would let it in, and that takes its vote with it.
	case slices.ContainsFunc(w.seats(), func(s seat) bool {
		return s.ephemeral && s.node != nil && cluster.TurnsAway(s.node)
	}):
		return []words{{"no master is elected"}}
	}
	return nil
}

// leftOutOrphans lists the pods that have outlived a deleted SearchCluster, and whose node set its successor lacks.
func (w *world) leftOutOrphans() (found []words) {
	for _, s := range w.seats() {
		if s.pod != nil && s.pod.DeletionTimestamp == nil && s.set == nil && s.spec == nil && w.stalled() {
			found = append(found, words{s.name, "back in the spec"})
		}
	}
	return found
}

func (w *world) readOnly() string {
	if cluster := w.cluster(); cluster != nil && cluster.Elected != nil {
		return cluster.ReadOnly()
	}
	return ""
}

func (w *world) clusterBlocks() []words {
	if w.readOnly() == "" {
		return nil
	}
	return []words{{w.readOnly()}}
}

func (w *world) failedSnapshots() (found []words) {
	for _, snapshot := range w.engine.Stores.Snapshots {
		if snapshot.State == "PARTIAL" && w.stalled() {
			found = append(found, words{snapshot.Name, "PARTIAL"})
		}
	}
	// The edit that would cure the masters is an upgrade, whose snapshot takes a master.
	cluster, snapshots := w.cluster(), w.specInForce().Snapshots
	if cluster != nil && cluster.Elected == nil && w.stalled() && snapshots != nil && snapshots.BeforeUpgrade != nil {
		for _, s := range w.seats().where(func(s seat) bool { return s.trouble && s.master() }) {
			found = append(found, words{s.name, "cannot pull", "remove spec.snapshots.beforeUpgrade"})
		}
	}
	return found
}

// tightShares lists the nodes that are yet to be made, and whose emptyDir would be nearly full with its
// share of the data.
func (w *world) tightShares() (found []words) {
	stored := 0
	for _, s := range w.seats().where(seat.serving) {
		stored += s.disk.Stored()
	}
	inSpec := w.seats().where(func(s seat) bool { return s.spec != nil && slices.Contains(s.spec.Roles, "data") })
	for _, s := range inSpec {
		size := s.spec.Storage.Size
		nearlyFull := size != nil && 10*stored > 9*int(size.Value()>>30)*len(inSpec)
		if s.pod == nil && s.spec.Storage.Ephemeral && w.stalled() && nearlyFull {
			found = append(found, words{"DataFits", s.name})
		}
	}
	return found
}

// tightLimits lists the nodes whose emptyDir would be nearly full if it took all that another node holds,
// beside the data of those that are being drained.
func (w *world) tightLimits() (found []words) {
	all := w.seats().where(seat.serving)
	if len(all) == 0 {
		return nil
	}
	draining := w.drained(w.cluster())
	for _, s := range all {
		limit := sizeLimitOf(&s.pod.Spec)
		if next := sizeLimitOf(&s.set.Spec.Template.Spec); next > 0 && (limit == 0 || next < limit) {
			limit = next
		}
		for _, other := range all {
			stored := s.disk.Stored() + other.disk.Stored()
			for _, third := range all {
				if third.name != s.name && third.name != other.name && slices.Contains(draining, third.node) {
					stored += third.disk.Stored()
				}
			}
			if limit > 0 && w.stalled() && 10*stored > 9*limit {
				found = append(found, words{"DataFits", s.name})
			}
		}
	}
	return found
}

func (w *world) smallHosts() (found []words) {
	for _, set := range w.specInForce().NodeSets {
		if w.stalled() && !w.fitsSomeHost(set.Resources.Limits.Memory().Value()) {
			found = append(found, words{"HostFits", names.StatefulSet(clusterName, set.Name)})
		}
	}
	return found
}

// unmetRequests lists the masters that the user wants replaced, and that no other could stand in for.
func (w *world) unmetRequests() (found []words) {
	all := w.seats()
	for _, s := range all {
		heir := func(other seat) bool {
			return other.name != s.name && other.serving() && other.master() && other.masterInSpec()
		}
		switch heirs := len(all.where(heir)); {
		case !s.master() || replaceRequest(s, w.pvc(s.name)) == "" || !w.stalled():
		case heirs == 0:
			found = append(found, words{s.name, "only master"})
		case w.cluster().Zen && heirs < w.publishedMinimum():
			found = append(found, words{s.name, "no quorum without it"})
		}
	}
	return found
}

func (w *world) refusedSpec() (found []words) {
	if w.specInForce(); !reflect.DeepEqual(w.recordedSpec, &w.manifest.Spec) {
		found = append(found, words{"InvalidSpec"})
		if cluster := w.cluster(); cluster == nil || cluster.Elected == nil || len(w.lostSecurityIndex()) > 0 {
			found = append(found, words{"EditUnchecked"})
		}
	}
	if w.changedUUID != "" {
		found = append(found, words{"ClusterUUIDChanged"})
	}
	return found
}

// failingPods lists the pods that cannot run as the spec describes them, or that it no longer describes.
func (w *world) failingPods() (found []words) {
	spec := w.specInForce()
	for pod := range kube.All[*corev1.Pod](w.store) {
		p, set := w.processes[pod.UID], spec.NodeSet(pod.Labels[names.NodeSetLabel])
		switch {
		case p == nil || !p.trouble || !w.stalled():
		case pod.Name == names.ImageCheckPod(clusterName) && p.status.State.Waiting != nil,
			spec.Paused || w.manifest.Spec.Paused,
			set == nil && pod.Labels[names.NodeSetLabel] != "",
			set != nil && w.cannotRun(spec, set, pod, p):
			found = append(found, words{pod.Name})
		}
	}
	return found
}

func (w *world) cannotRun(spec *v1.SearchClusterSpec, set *v1.NodeSet, pod *corev1.Pod, p *process) bool {
	says := func(text string) bool {
		return spec.Config != nil && strings.Contains(string(spec.Config.Raw), text) ||
			set.Config != nil && strings.Contains(string(set.Config.Raw), text)
	}
	switch {
	case !w.fitsSomeHost(memoryOf(&pod.Spec)):
		return !w.fitsSomeHost(set.Resources.Limits.Memory().Value())
	case p.fatal == nil:
		return strings.HasSuffix(spec.Version, unpublishedPatch) || spec.Image == p.status.Image
	case errors.Is(p.fatal, search.ErrDowngrade):
		return search.ParseVersion(spec.Version) < p.disk.Version
	case strings.HasPrefix(p.fatal.Error(), "unknown setting"):
		_, key, _ := strings.Cut(strings.TrimSuffix(p.fatal.Error(), "]"), "[")
		return says(key)
	case strings.Contains(p.fatal.Error(), "data role"):
		return !slices.Contains(set.Roles, "data")
	}
	return false
}

// stuckShards lists the copies that have to be placed or moved, and that the user's own choices keep from it.
func (w *world) stuckShards() (found []words) {
	cluster := w.cluster()
	if cluster == nil || cluster.Elected == nil {
		return nil
	}
	for id := range w.userSettings {
		if !cluster.Elected.OpenSearch && id[1] != enableSetting {
			found = append(found, words{id[1]})
		}
	}
	ours := w.drained(cluster)
	draining := func(node *search.Node) bool {
		return slices.Contains(ours, node) || cluster.ShutdownOf(node.Disk.NodeID).Type == search.Remove
	}
	for shard := range cluster.Shards {
		for i, held := range shard.Copies {
			switch name := "[" + shard.Index.Name + "]"; {
			case held.Node == nil && i == 0:
				found = append(found, words{name, "no active primary"})
			case held.Node != nil && shard.Index.Failing && draining(held.Node) &&
				!slices.Contains(cluster.Refusals(shard, i, held.Node), "max_retry"):
				// Some versions try a move that fails again and again, and tell nobody.
				found = append(found, words{name, held.Node.Name})
			case !w.stalled():
			case held.Node == nil:
				found = append(found, w.usersRefusals(shard, i, name, "disk_threshold", "enable", "max_retry")...)
			case draining(held.Node):
				found = append(found, words{name, held.Node.Name, "same_shard"})
				found = append(found, w.usersRefusals(shard, i, name,
					"disk_threshold", "enable", "filter", "node_shutdown", "shards_limit", "node_version", "max_retry")...)
			}
		}
	}
	return found
}

func (w *world) usersRefusals(shard *search.Shard, i int, name string, deciders ...string) (found []words) {
	cluster := w.cluster()
	for _, node := range cluster.Members {
		for _, decider := range cluster.Refusals(shard, i, node) {
			theirs := w.userSettings[[2]string{"transient", enableSetting}]
			ours := decider == "enable" && cluster.Transient[enableSetting] != theirs
			// Once a block has gone, trying again is the controller's job.
			ours = ours || decider == "max_retry" && !shard.Index.Failing && cluster.ReadOnly() == ""
			if node.Data && !ours && slices.Contains(deciders, decider) {
				found = append(found, words{name, decider})
			}
		}
	}
	return found
}

func (w *world) stuckMasters() (found []words) {
	masters := w.seats().where(func(s seat) bool {
		return s.serving() && s.node.Master && !s.node.VotingOnly && isMaster(&s.set.Spec.Template)
	})
	if len(masters) == 1 && w.stalled() {
		if masters[0].ephemeral {
			found = append(found, words{masters[0].name, "ephemeral"})
		}
		if w.specInForce().ChangeBudget.MaxSurge != nil {
			found = append(found, words{masters[0].name, "maxSurge"})
		}
	}
	return found
}

// neededForElection lists failing ephemeral masters of 6.x without which none is elected. With no master,
// nothing can show the controller that they hold nothing.
func (w *world) neededForElection() (found []words) {
	if cluster := w.cluster(); cluster != nil && cluster.Zen && cluster.Elected == nil && w.stalled() {
		for _, s := range w.seats().where(func(s seat) bool { return s.ephemeral && s.trouble && s.master() }) {
			found = append(found, words{s.name, "delete the pod"})
		}
	}
	return found
}

func (w *world) stuckPVCs() (found []words) {
	for pvc := range kube.All[*corev1.PersistentVolumeClaim](w.store) {
		if class := *pvc.Spec.StorageClassName; w.stalled() && (class == failingClass || class == fixedClass) || doomed(pvc) {
			found = append(found, words{pvc.Name})
		}
	}
	return found
}

// unfitDisks lists the nodes whose data is from another cluster or ahead of the spec's version, and those
// too old to join.
func (w *world) unfitDisks() (found []words) {
	for _, s := range w.seats() {
		noNewer := func(member *search.Node) bool { return member.Version <= s.node.Version }
		switch {
		case s.node == nil || !w.stalled():
		case w.foreign(s.disk) && !s.node.Joined():
			found = append(found, words{s.name, "another cluster"})
		case !s.node.Joined() && w.cluster() != nil && w.cluster().Elected != nil &&
			!slices.ContainsFunc(w.cluster().Members, noNewer):
			found = append(found, words{s.name, s.node.Version.String(), "raise spec.version"})
		case s.disk.Version > search.ParseVersion(w.specInForce().Version):
			found = append(found, words{s.name, s.disk.Version.String(), "spec.version"})
		}
	}
	return found
}

func (w *world) foreign(disk *search.Disk) bool {
	return disk != nil && disk.Cluster != nil && disk.Cluster != w.cluster()
}
