package validate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// A node set inherits PVCs and pods that the spec in force says nothing about: those of a deleted cluster,
// or its own, if it comes back while it is still being removed. They then stand in for the earlier spec.

// inheritedVolume is a PVC on which a node has run, and which was not seen drained.
type inheritedVolume struct {
	pvc, set string
	// roles is what the node last had, if rolesKnown.
	roles      engine.Roles
	rolesKnown bool
	// member is false for a node that has left its cluster on purpose.
	member bool
}

// lostItsRecord reports whether a cluster without a spec in force runs already, and so inherits nothing.
func (e *edit) lostItsRecord() bool {
	created := e.cluster.CreationTimestamp
	ownPod := func(pod corev1.Pod) bool { return !created.IsZero() && created.Before(&pod.CreationTimestamp) }
	return e.before == nil && (e.cluster.Status.ClusterUUID != "" || slices.ContainsFunc(e.facts.Objects.Pods, ownPod))
}

// lastingPVCs leaves out copies made under other names, and PVCs that are on their way out.
func (e *edit) lastingPVCs() (pvcs []*corev1.PersistentVolumeClaim) {
	if e.lostItsRecord() {
		return nil
	}
	for i := range e.facts.Objects.Claims {
		pvc := &e.facts.Objects.Claims[i]
		ordinal, _ := names.Ordinal(pvc.Name)
		ofANode := names.PodOf(pvc) == names.Pod(e.cluster.Name, pvc.Labels[names.NodeSetLabel], ordinal)
		owner := metav1.GetControllerOfNoCopy(pvc)
		goesWithPredecessor := owner != nil && owner.Kind == v1.Kind && owner.UID != e.cluster.UID
		if ofANode && !goesWithPredecessor && pvc.DeletionTimestamp == nil {
			pvcs = append(pvcs, pvc)
		}
	}
	return pvcs
}

// inheritedPVCs lists the bound PVCs that the nodes of a new set will start on.
func (e *edit) inheritedPVCs(set *nodeSet) []*corev1.PersistentVolumeClaim {
	if set.before != nil || set.Storage.Ephemeral {
		return nil
	}
	return slices.DeleteFunc(e.lastingPVCs(), func(pvc *corev1.PersistentVolumeClaim) bool {
		return pvc.Labels[names.NodeSetLabel] != set.Name || !asksFor(e.spec, pvc) || pvc.Spec.VolumeName == ""
	})
}

// smallestRequest passes over a PVC that was grown by hand, and over capacity that a driver has rounded up.
func smallestRequest(pvcs []*corev1.PersistentVolumeClaim) (smallest resource.Quantity, known bool) {
	for i, pvc := range pvcs {
		if request := pvc.Spec.Resources.Requests.Storage(); i == 0 || request.Cmp(smallest) < 0 {
			smallest = *request
		}
	}
	return smallest, len(pvcs) > 0
}

// inheritedVolumes lists the volumes of the sets to which the spec in force gives no node.
func (e *edit) inheritedVolumes() (volumes []inheritedVolume) {
	ranOn := map[string]*corev1.Pod{}
	for i := range e.facts.Objects.Pods {
		if pod := &e.facts.Objects.Pods[i]; podstate.HasRun(pod) {
			ranOn[names.PVCOf(pod)] = pod
		}
	}
	for _, pvc := range e.lastingPVCs() {
		set, recorded, pod := pvc.Labels[names.NodeSetLabel], record.OfPVC(pvc), ranOn[pvc.Name]
		inForce := e.before != nil && e.before.NodeSet(set) != nil && e.before.NodeSet(set).Count > 0
		if inForce || recorded.Drained || recorded.ClusterUUID == "" && pod == nil {
			continue
		}
		volume := inheritedVolume{pvc: pvc.Name, set: set, member: !recorded.Removed}
		if volume.roles, volume.rolesKnown = record.RolesOf(pvc); pod != nil {
			volume.roles, volume.rolesKnown = podtemplate.RolesOf(pod), true
		}
		// Every member is given its node back, if only to be drained.
		if volume.member || asksFor(e.spec, pvc) {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

// firstInherited finds a volume of a set that has some quality, or returns nil.
func (e *edit) firstInherited(set *nodeSet, has func(inheritedVolume) bool) *inheritedVolume {
	volumes := e.inherited()
	i := slices.IndexFunc(volumes, func(volume inheritedVolume) bool { return volume.set == set.Name && has(volume) })
	if i < 0 {
		return nil
	}
	return &volumes[i]
}

// leavingPod finds a pod that a set still has although the spec in force lacks the set, or returns nil.
func (e *edit) leavingPod(set *nodeSet) *corev1.Pod {
	pods := e.facts.Objects.Pods
	i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[names.NodeSetLabel] == set.Name })
	if i < 0 || e.before == nil || set.before != nil {
		return nil
	}
	return &pods[i]
}

func hasEphemeralData(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.Name == names.DataVolume && volume.PersistentVolumeClaim == nil
	})
}

func retainedVolumes(e *edit) {
	for _, set := range e.sets {
		e.checkInheritedTiers(set)
		unknown := e.firstInherited(set, func(volume inheritedVolume) bool { return !volume.rolesKnown })
		if unknown != nil && set.Count > 0 && !set.roles.Data() {
			e.warn(set.path.Child("roles"),
				"PVC %s does not record its node's roles, and if it holds shards the node cannot "+
					"start without a data role; check that these are the roles that the set had", unknown.pvc)
		}
	}
	// A running cluster drains what leaves the spec, and moves its masters one at a time.
	if e.before == nil {
		members := slices.DeleteFunc(slices.Clone(e.inherited()), func(volume inheritedVolume) bool { return !volume.member })
		e.checkInheritedSets(members)
		e.checkInheritedMasters(members)
	}
}

func (e *edit) checkInheritedTiers(set *nodeSet) {
	if len(e.inherited()) == 0 || !e.versionsComparable() || !set.roles.Data() {
		return
	}
	from := e.release.At(cmp.Or(e.history().highest.version, e.release.Version()))
	var lost []string
	volume := e.firstInherited(set, func(volume inheritedVolume) bool {
		lost = e.release.LostTiers(from, volume.roles, set.roles)
		return len(lost) > 0
	})
	if volume != nil {
		e.refuse(set.path.Child("roles"),
			"PVC %s holds shards of the role %s, which these roles do not cover; keep the role, or %s",
			volume.pvc, lost[0], viaNewSet).about(set.Name, lost[0])
	}
}

func (e *edit) checkInheritedSets(members []inheritedVolume) {
	reported := map[string]bool{}
	for _, volume := range members {
		holdsNothing := volume.rolesKnown && !volume.roles.Data() && !volume.roles.Master()
		if holdsNothing || reported[volume.set] || e.spec.NodeSet(volume.set) != nil {
			continue
		}
		reported[volume.set] = true
		e.refuse(nodeSetsPath,
			"PVC %s holds data of the node set %s, which this spec lacks, so the cluster would start without it; "+
				"put that set back and remove it once the cluster is Ready, or delete its PVCs",
			volume.pvc, volume.set).about(volume.set)
	}
}

// checkInheritedMasters protects the majority of the masters, without which no other node can be elected.
func (e *edit) checkInheritedMasters(members []inheritedVolume) {
	masters, demoted := 0, 0
	var blamed *nodeSet
	for _, volume := range members {
		if !volume.roles.Master() {
			continue
		}
		masters++
		i := slices.IndexFunc(e.sets, func(set *nodeSet) bool { return set.Name == volume.set && !set.roles.Master() })
		if i >= 0 {
			demoted, blamed = demoted+1, e.sets[i]
		}
	}
	if blamed != nil && 2*demoted >= masters {
		e.refuse(blamed.path.Child("roles"),
			"the PVCs of these nodes hold the votes of the cluster's masters, without which no "+
				"master can be elected; keep the master role, and move it once the cluster is Ready").
			about(blamed.Name, "master")
	}
}
