package sim

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// The invariants.
const (
	dataKept     = "data"
	quorumKept   = "quorum"
	identityKept = "identity"
	oneMaster    = "one-master"
	availability = "availability"
	budgetKept   = "budget"
	orderKept    = "order"
	pauseKept    = "pause"
	noNeedless   = "needless-restart"
	noDowngrade  = "downgrade"
	noTrace      = "no-trace"
	honestStatus = "status"
	convergence  = "convergence"
	steadyDrain  = "steady-drain"
	noPanic      = "panic"
	trustKept    = "trust"
	promiseKept  = "promise"
	// expectation is not an invariant, but a line of the script that did not hold.
	expectation = "expectation"
)

// violation ends a run.
type violation struct{ invariant, detail string }

func (v *violation) Error() string { return v.invariant + ": " + v.detail }

// ledger is what the checks remember.
type ledger struct {
	waived map[string]bool
	// condemned is the disks that the user or the infrastructure has destroyed, or has set about destroying.
	condemned []keptDisk
	lost      losses
	// formations is how many clusters the user has asked for, beyond the first.
	formations int
	// formationKnown is set once the controller has recorded a UUID for the present SearchCluster.
	formationKnown bool
	// changedUUID is the UUID that the user has to accept, if the cluster's has changed.
	changedUUID string
	// reformedAt is when blank masters last formed another cluster.
	reformedAt time.Time
	// userSettings is by scope and key.
	userSettings map[[2]string]string
	// userShutdowns is the user's own records in the shutdown API.
	userShutdowns []search.Shutdown
	// overtaken is, by PVC, the version that the user took back before anything showed that it had run there.
	overtaken map[string]search.Version
	// stoppedRunning is the pods that the controller has deleted while their engine ran, until the next one runs.
	stoppedRunning map[string]bool
	// protected is the pods that the scenario says must not be restarted.
	protected map[string]bool
	// restartRequest is the latest value of the restart annotation, which outlasts the annotation.
	restartRequest string

	record       *corev1.ConfigMap
	recordedSpec *v1.SearchClusterSpec

	writes, imageChecks, mostDown, minimumInForce int
	restarts                                      map[string]int
}

func (w *world) violate(invariant, format string, arguments ...any) {
	if !w.waived[invariant] {
		panic(&violation{invariant, fmt.Sprintf(format, arguments...)})
	}
}

// checkState runs after every tick.
func (w *world) checkState() {
	if len(w.engine.Clusters) > 1+w.formations {
		// Masters may start afresh if all that they knew was destroyed before the controller knew of it.
		// So may a founder that read the list before it was withdrawn and never joined: nothing can take it back.
		published := kube.Get[*corev1.ConfigMap](w.store, names.BootstrapConfigMap(clusterName)) != nil
		// Blank masters of a cluster that has no voters yet need no list, or are given it for the move to voting.
		if !w.lost.quorum || w.formationKnown && published && !w.engine.Clusters[len(w.engine.Clusters)-2].Zen {
			w.violate(identityKept, "a second cluster has formed unasked")
		}
		if w.formations++; w.formationKnown {
			w.changedUUID, w.reformedAt = w.cluster().UUID, w.now
		}
		clear(w.userSettings)
		w.userShutdowns = nil
	}
	w.checkLosses(true)
}

// checkWrite checks one write of the controller's to Kubernetes, and applies it.
func (w *world) checkWrite(write kube.Write, apply func() error) error {
	givenUp := false
	switch after := write.After.(type) {
	case *v1.SearchCluster:
		w.checkStatus(write, after)
		return apply()
	case *corev1.Pod:
		if write.Before == nil {
			w.imageChecks++
		}
		return apply()
	case *appsv1.StatefulSet:
		w.checkStatefulSet(after)
	case nil:
		givenUp = w.checkDeletion(write)
	case *policyv1.PodDisruptionBudget:
		defer w.checkBudgets()
		return apply()
	case *corev1.ConfigMap:
		w.formationKnown = w.formationKnown || after.Name == names.RecordConfigMap(clusterName) &&
			w.stored() != nil && metav1.IsControlledBy(after, w.stored()) && readRecord(after).ClusterUUID != ""
		if write.Before == nil && after.Name == names.RecordConfigMap(clusterName) {
			defer w.forgetSets(false)
		}
		return apply()
	default:
		return apply()
	}
	w.checkLosses(true)
	err := apply()
	// What was made around a deleted StatefulSet is checked once the controller has seen it all.
	w.checkLosses(write.Before == nil || givenUp)
	return err
}

// checkDeletion reports whether the user has given up data that goes with the object.
func (w *world) checkDeletion(write kube.Write) (givenUp bool) {
	switch object := write.Before.(type) {
	case *appsv1.StatefulSet:
		if !write.Orphan && *object.Spec.Replicas > 0 {
			w.checkHibernation(object)
		}
	case *corev1.Pod:
		if w.stopsOrphan(object) {
			w.checkOrphanStopped(object)
		} else if object.Labels[names.NodeSetLabel] != "" && object.DeletionTimestamp == nil {
			w.checkPodDeletion(object.Name)
			givenUp = replaceRequest(seat{pod: object}, w.pvc(object.Name)) == annotations.ReplaceLosingData &&
				!w.processOf(object).node.Joined()
		}
		if givenUp {
			w.condemn(object.Name)
		}
	case *corev1.PersistentVolumeClaim:
		w.checkPermitted("delete PVC " + object.Name)
		if givenUp = w.checkReplacement(object); !givenUp {
			w.checkNotLastCopy(object.Name)
		}
	}
	return givenUp
}

func (w *world) checkNotLastCopy(pvc string) {
	if disk, cluster := w.volumes[pvc], w.cluster(); disk != nil && cluster != nil {
		for shard := range cluster.Shards {
			if disk.Current(shard) && !w.currentElsewhere(shard, disk) {
				w.violate(dataKept, "PVC %s is deleted with the last copy of %s", pvc, shard.Index.Name)
			}
		}
	}
}

func (w *world) currentElsewhere(shard *search.Shard, except *search.Disk) bool {
	for disk := range w.lasting {
		if disk.Disk != except && disk.Current(shard) {
			return true
		}
	}
	return false
}

func (w *world) checkStatefulSet(after *appsv1.StatefulSet) {
	before := kube.Get[*appsv1.StatefulSet](w.store, after.Name)
	if before == nil {
		return
	}
	set := after.Name[len(clusterName)+1:]
	all := w.seats()
	for ordinal := *before.Spec.Replicas - 1; ordinal >= *after.Spec.Replicas; ordinal-- {
		i := slices.IndexFunc(all, func(s seat) bool { return s.name == names.Pod(clusterName, set, int(ordinal)) })
		w.checkRemovalPermitted(all[i], all)
		all[i].set = nil
	}
	if added := int(*after.Spec.Replicas - *before.Spec.Replicas); added > 0 {
		w.checkGrowth(after, added, all)
	}
	if revisionOf(&before.Spec.Template) != revisionOf(&after.Spec.Template) && *before.Spec.Replicas > 0 {
		w.checkTemplate(before, after, all)
	}
}

// checkBudgets finds a node set under two disruption budgets, whose pods could not be evicted at all.
func (w *world) checkBudgets() {
	var covered []string
	for budget := range kube.All[*policyv1.PodDisruptionBudget](w.store) {
		for _, set := range budget.Spec.Selector.MatchExpressions[0].Values {
			if slices.Contains(covered, set) {
				w.violate(budgetKept, "node set %s has two disruption budgets", set)
			}
			covered = append(covered, set)
		}
	}
}

func (w *world) checkPermitted(what string) {
	if stored := w.stored(); stored != nil && stored.Spec.Paused {
		w.violate(pauseKept, "the controller goes to %s while the cluster is paused", what)
	}
	if w.afterOutage {
		w.violate(availability, "the controller goes to %s while Services route by old endpoints", what)
	}
	// A node that has only just started does not answer yet, so nothing could tell of the change.
	knowable := w.now.After(w.reformedAt) || w.answered
	accepted := w.manifest.Annotations[v1.AcceptUUIDAnnotation]
	if w.changedUUID != "" && knowable && w.cluster().Elected != nil && accepted != w.changedUUID {
		w.violate(identityKept, "the controller goes to %s although the cluster's UUID has changed", what)
	}
}

func (w *world) checkStatus(write kube.Write, after *v1.SearchCluster) {
	if !write.Status {
		w.violate(noTrace, "the controller writes the SearchCluster itself")
	}
	ready := meta.FindStatusCondition(after.Status.Conditions, v1.ConditionReady)
	if ready.Status != metav1.ConditionTrue {
		if ready.Reason == "" || ready.Message == "" {
			w.violate(honestStatus, "the cluster is not Ready, and the status does not say why")
		}
		return
	}
	// A cache may hide that a node has just gone, but never that it has yet to be upgraded.
	for _, s := range w.seats() {
		if s.node != nil && s.spec != nil && s.node.Version < search.ParseVersion(after.Spec.Version) {
			w.violate(honestStatus, "the cluster is Ready while %s runs %s", s.name, s.node.Version)
		}
	}
}

// noteRevert runs when the user lowers the version. A pod may still start on the higher one, which
// nobody can hold against the controller unless the PVC already said that it had.
func (w *world) noteRevert(from, to search.Version) {
	for _, s := range w.seats() {
		pvc := w.pvc(s.name)
		if pvc != nil {
			if ran := record.OfPVC(pvc).HighestVersion; ran.Known() && search.ParseVersion(ran.String()) > to {
				continue
			}
		}
		w.overtaken[w.pvcName(s.name)] = max(w.overtaken[w.pvcName(s.name)], from)
	}
}

func (w *world) checkDowngrade(pod *corev1.Pod, p *process) {
	if p.disk.Version > w.overtaken[w.pvcName(pod.Name)] {
		w.violate(noDowngrade, "pod %s: %v", pod.Name, p.fatal)
	}
}

// checkUserSettings runs after every write to the engine.
func (w *world) checkUserSettings() {
	cluster := w.cluster()
	for id, value := range w.userSettings {
		scope, key := id[0], id[1]
		notOverridden := cluster.Transient[key] == w.userSettings[[2]string{"transient", key}]
		switch {
		case scope == "persistent" && notOverridden && cluster.Persistent[key] == value,
			scope == "transient" && cluster.Transient[key] == value:
			if key != enableSetting && !cluster.Filters(key) {
				w.violate(noTrace, "the user's filter %s is no longer in force", key)
			}
		default:
			w.violate(noTrace, "the user's %s setting %s is changed or hidden", scope, key)
		}
	}
}
