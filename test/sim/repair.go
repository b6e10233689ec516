package sim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// maxRepairs allows for one blocker that hides another.
const maxRepairs = 4

// repair does what a user would about any blocker: takes back bad values, and makes room.
func (w *world) repair() {
	manifest := w.manifest.DeepCopy()
	manifest.Spec = *w.specInForce().DeepCopy()
	manifest.Annotations[v1.AcceptUUIDAnnotation] = w.changedUUID
	spec := &manifest.Spec
	spec.Paused, spec.Config, spec.Image, spec.ChangeBudget.MaxSurge = false, nil, "", nil
	spec.Rollout = v1.Rollout{}
	w.endAutoscaling(spec)
	// Admission takes a change of version and a change of masters only one after the other.
	if spec.Hibernate {
		spec.Hibernate = false
	} else if working := w.workingVersion(spec.Version); working != spec.Version {
		spec.Version = working
		// The indices cannot be checked while the engine is down, and the status says how to go on without.
		if strings.Contains(w.waitingFor(), "add old-indices") {
			manifest.Annotations[v1.AllowAnnotation] += " old-indices"
		}
	} else {
		w.restoreFailingSets(spec)
		w.restoreOrphanedSets(spec)
	}
	// With no data node, or one that cannot start, the snapshot cannot be taken. The status says how to go on without.
	holdsData := func(node *search.Node) bool { return node.Data }
	toldToSkip := strings.Contains(w.waitingFor(), "remove spec.snapshots.beforeUpgrade")
	if toldToSkip && (!slices.ContainsFunc(w.engine.Nodes, holdsData) || strings.Contains(w.waitingFor(), "cannot pull")) {
		spec.Snapshots.BeforeUpgrade = nil
	}
	// With no data node, the security index cannot be made again, and only a certificate lets the controller in.
	if len(w.lostSecurityIndex()) > 0 && !slices.ContainsFunc(w.engine.Nodes, holdsData) {
		w.turnTLSOn(manifest)
	}
	makeRoom(spec)
	w.withdrawRequests()
	w.freeShards()
	w.deleteBlockingNodes()
	w.logf("> repair")
	if refusal := w.submit(manifest); refusal != "" {
		w.violate(convergence, "the way back from %q is refused: %s", w.waitingFor(), refusal)
	}
}

// turnTLSOn follows the status: first the edit, and in the next round the pods.
func (w *world) turnTLSOn(manifest *v1.SearchCluster) {
	if manifest.Spec.Security.PlainHTTP() {
		manifest.Spec.Security.HTTPTLS = nil
		manifest.Annotations[v1.AllowAnnotation] += " same-http-tls"
		return
	}
	for _, s := range w.seats().where(func(s seat) bool { return s.node != nil && !s.losesData(w) }) {
		w.store.Delete(s.pod, false)
	}
}

// makeRoom takes back the node sets' settings and limits, and adds the nodes that a restart needs.
func makeRoom(spec *v1.SearchClusterSpec) {
	var dataNodes int32
	for i := range spec.NodeSets {
		set := &spec.NodeSets[i]
		set.Config, set.Resources.Limits = nil, nil
		if isMasterSet(set) && set.Count > 0 && set.Storage.Ephemeral {
			set.Count = max(set.Count, 3)
		}
		if slices.Contains(set.Roles, "data") {
			dataNodes += set.Count
		}
	}
	// An ephemeral node needs another to drain to.
	if dataNodes < 2 && spec.NodeSet("spare") == nil {
		spec.NodeSets = append(spec.NodeSets, v1.NodeSet{Name: "spare", Count: 2, Roles: []string{"data"}})
	}
}

func (w *world) withdrawRequests() {
	for _, s := range w.seats() {
		if pvc := w.pvc(s.name); replaceRequest(seat{}, pvc) != "" {
			kube.Change(w.store, pvc, func(c *corev1.PersistentVolumeClaim) {
				c.Annotations = maps.Clone(c.Annotations)
				delete(c.Annotations, v1.ReplaceAnnotation)
			})
		}
	}
}

// deleteBlockingNodes wipes the volumes that are foreign or doomed, and deletes the pods that the status asks for.
func (w *world) deleteBlockingNodes() {
	for _, s := range w.seats().where(func(s seat) bool { return w.foreign(s.disk) || doomed(w.pvc(s.name)) }) {
		w.wipe(words{s.name})
	}
	for _, blocker := range w.neededForElection() {
		if containsAll(w.waitingFor(), blocker) {
			w.store.Delete(w.pod(blocker[0]), false)
		}
	}
	for _, s := range w.seats() {
		if s.pod != nil && containsAll(w.waitingFor(), words{"ephemeral storage of " + s.name + ";", "delete its pod"}) {
			w.condemn(s.name)
			w.store.Delete(s.pod, false)
		}
	}
}

// restoreFailingSets puts back the node sets that left the spec with a failing pod, which no fix could reach.
func (w *world) restoreFailingSets(spec *v1.SearchClusterSpec) {
	for _, s := range w.seats() {
		if !s.trouble || s.set == nil || spec.NodeSet(s.pod.Labels[names.NodeSetLabel]) != nil {
			continue
		}
		set := v1.NodeSet{
			Name:  s.pod.Labels[names.NodeSetLabel],
			Count: *s.set.Spec.Replicas,
			Roles: rolesOf(cmp.Or(s.pod.Annotations[names.RolesAnnotation], "none")),
		}
		if pvcs := s.set.Spec.VolumeClaimTemplates; len(pvcs) > 0 {
			set.Storage = v1.Storage{
				Size: pvcs[0].Spec.Resources.Requests.Storage(), StorageClassName: pvcs[0].Spec.StorageClassName,
			}
		} else {
			set.Storage.Ephemeral = true
		}
		spec.NodeSets = append(spec.NodeSets, set)
	}
}

// restoreOrphanedSets puts back the node sets of the pods that have outlived a deleted SearchCluster.
func (w *world) restoreOrphanedSets(spec *v1.SearchClusterSpec) {
	for _, blocker := range w.leftOutOrphans() {
		pod := w.pod(blocker[0])
		name := pod.Labels[names.NodeSetLabel]
		if spec.NodeSet(name) == nil {
			set := v1.NodeSet{Name: name, Roles: rolesOf(cmp.Or(pod.Annotations[names.RolesAnnotation], "none"))}
			if pvc := w.pvc(pod.Name); pvc != nil {
				set.Storage = v1.Storage{Size: pvc.Spec.Resources.Requests.Storage(), StorageClassName: pvc.Spec.StorageClassName}
			}
			spec.NodeSets = append(spec.NodeSets, set)
		}
		spec.NodeSet(name).Count++
	}
}

func isMasterSet(set *v1.NodeSet) bool {
	return slices.Contains(set.Roles, "master") || slices.Contains(set.Roles, "cluster_manager")
}

// workingVersion is the spec's version if it has an image and no disk is ahead of it, and otherwise the
// newest that has run.
func (w *world) workingVersion(inSpec string) string {
	var newest search.Version
	for disk := range w.lasting {
		newest = max(newest, disk.Version)
	}
	// A node that crashed before it touched its disk has started all the same, and the refusal says so.
	for pvc := range kube.All[*corev1.PersistentVolumeClaim](w.store) {
		if started := record.OfPVC(pvc).HighestVersion; started.Known() {
			newest = max(newest, search.ParseVersion(started.String()))
		}
	}
	if stem, unpublished := strings.CutSuffix(inSpec, unpublishedPatch); unpublished && newest == 0 {
		return stem + ".0"
	} else if unpublished || search.ParseVersion(inSpec) < newest {
		return newest.String()
	}
	return inSpec
}

func (w *world) freeShards() {
	cluster := w.cluster()
	if cluster == nil || cluster.Elected == nil {
		return
	}
	if block := cluster.ReadOnly(); block != "" {
		cluster.Set(cluster.Persistent, block, "")
	}
	disks := slices.Collect(w.lasting)
	for _, index := range slices.Clone(cluster.Indices) {
		if slices.ContainsFunc(index.Shards, func(shard *search.Shard) bool { return lostAmong(disks, shard) }) {
			cluster.DeleteIndex(index)
		}
		if index.Failing {
			index.Failing = false
			cluster.RetryFailed()
		}
	}
	stores := &w.engine.Stores
	stores.Snapshots = slices.DeleteFunc(stores.Snapshots, func(s *search.Snapshot) bool { return s.State == "PARTIAL" })
	for id := range w.userSettings {
		w.setSetting(id[:])
	}
	for _, record := range w.userShutdowns {
		cluster.SetShutdown(search.Shutdown{NodeID: record.NodeID})
	}
	w.userShutdowns = nil
	for _, index := range cluster.Indices {
		index.RequireName, index.RequireAttribute, index.AutoExpand, index.ShardsPerNode, index.ShardSize = "", "", "", 0, 0
	}
	for shard := range cluster.Shards {
		shard.Copies = shard.Copies[:1]
	}
}
