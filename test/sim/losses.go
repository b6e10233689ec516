package sim

import (
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// losses is what the cluster cannot get back by itself.
type losses struct {
	shards int
	quorum bool
}

// keptDisk is a disk with its pod's name, and whether a master would start on it after an eviction.
type keptDisk struct {
	*search.Disk
	pod    string
	master bool
}

// lasting yields the disks that will still be mounted once all that has been asked for has happened.
func (w *world) lasting(yield func(keptDisk) bool) {
	for pvc, disk := range w.volumes {
		pod := pvc[len(w.pvcName("")):]
		name, ordinal := splitOrdinal(pod)
		set := w.statefulSet(name)
		if set == nil || ordinal >= int(*set.Spec.Replicas) || doomed(w.pvc(pod)) {
			continue
		}
		if !yield(keptDisk{disk, pod, isMaster(&set.Spec.Template)}) {
			return
		}
	}
	for pod := range kube.All[*corev1.Pod](w.store) {
		p := w.processes[pod.UID]
		if p == nil || p.disk == nil || pod.DeletionTimestamp != nil || !p.ephemeral && !doomed(w.pvc(pod.Name)) {
			continue
		}
		name, ordinal := splitOrdinal(pod.Name)
		set := w.statefulSet(name)
		if set != nil && ordinal < int(*set.Spec.Replicas) && !yield(keptDisk{p.disk, pod.Name, isMaster(pod)}) {
			return
		}
	}
}

func (w *world) losses() losses { return w.lossesAmong(w.lasting) }

// lossesWithout is what the losses would be if a disk went, too.
func (w *world) lossesWithout(disk *search.Disk, goes bool) losses {
	kept := slices.DeleteFunc(slices.Collect(w.lasting), func(other keptDisk) bool { return goes && other.Disk == disk })
	return w.lossesAmong(slices.Values(kept))
}

// lossesBeforePromotions does not count on a node that has yet to restart as a master. It has only a part of the
// cluster's state, so that making it the master of a cluster that has none is for a person to decide.
func (w *world) lossesBeforePromotions() losses {
	kept := slices.Collect(w.lasting)
	for i, disk := range kept {
		if pod := w.pod(disk.pod); pod != nil && !isMaster(pod) {
			kept[i].master = false
		}
	}
	return w.lossesAmong(slices.Values(kept))
}

func (w *world) lossesAmong(lasting iter.Seq[keptDisk]) losses {
	cluster := w.cluster()
	if cluster == nil {
		return losses{}
	}
	disks, votes := slices.AppendSeq(make([]keptDisk, 0, 16), lasting), 0
	for _, disk := range disks {
		if disk.master && slices.Contains(cluster.Voters, disk.NodeID) {
			votes++
		}
	}
	lost := losses{quorum: 2*votes <= len(cluster.Voters)}
	if cluster.Zen {
		lost.quorum = w.zenStateAtRisk(disks)
	}
	for shard := range cluster.Shards {
		if lostAmong(disks, shard) {
			lost.shards++
		}
	}
	return lost
}

func lostAmong(disks []keptDisk, shard *search.Shard) bool {
	return shard.Used && !slices.ContainsFunc(disks, func(disk keptDisk) bool { return disk.Current(shard) })
}

// condemn notes that the user, or the infrastructure, is about to take the disks of some pods away.
// prefix is a pod's name, or ends in a dash.
func (w *world) condemn(prefix string) {
	for disk := range w.lasting {
		if disk.pod == prefix || strings.HasSuffix(prefix, "-") && strings.HasPrefix(disk.pod, prefix) {
			w.condemned = append(w.condemned, disk)
		}
	}
}

func (w *world) isCondemned(pod string) bool {
	return slices.ContainsFunc(w.condemned, func(disk keptDisk) bool { return disk.pod == pod })
}

// spared is the losses if every condemned disk had stayed. What remains is not the user's doing.
func (w *world) spared() losses {
	kept := slices.Collect(w.lasting)
	for _, disk := range w.condemned {
		// A cluster that is applied again can also take the master role from a disk that stays.
		if i := slices.IndexFunc(kept, func(other keptDisk) bool { return other.Disk == disk.Disk }); i >= 0 {
			kept[i].master = kept[i].master || disk.master
		} else {
			kept = append(kept, disk)
		}
	}
	return w.lossesAmong(slices.Values(kept))
}

// checkLosses finds new losses. With forgiving, it lets pass those that the condemned disks account for.
func (w *world) checkLosses(forgiving bool) {
	before := w.lost
	w.lost = w.losses()
	blamed := w.lost
	if forgiving && blamed != before {
		blamed = w.spared()
	}
	switch {
	case w.lost.shards > before.shards && blamed.shards > before.shards:
		w.violate(dataKept, "the last disk with a shard's acknowledged writes is going")
	case w.lost.quorum && blamed.quorum && !before.quorum && !w.cluster().NeverViable():
		w.violate(quorumKept, "a majority of the voters %v would not come back", w.cluster().Voters)
	}
}
