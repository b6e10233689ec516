package backup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// upgradeSnapshot is named after the very edit, so that the snapshot of an earlier attempt never counts.
func (o *observation) upgradeSnapshot() engine.SnapshotRef {
	spec := o.spec()
	return engine.SnapshotRef{
		Repository: spec.Snapshots.BeforeUpgrade.Repository,
		Name:       fmt.Sprintf("%s-before-%s-%.8s-%d", o.Cluster.Name, spec.Version, o.Cluster.UID, o.Cluster.Generation),
	}
}

// isUpgradeSnapshot reports whether upgradeSnapshot gave the name, for this edit or an earlier one.
func isUpgradeSnapshot(stored *v1.SearchCluster, ref engine.SnapshotRef) bool {
	edit, named := strings.CutPrefix(ref.Name, stored.Name+"-before-")
	return named && strings.Contains(edit, fmt.Sprintf("-%.8s-", stored.UID))
}

// awaitsUpgradeSnapshot reports whether an upgrade wants a snapshot, and has not begun. It begins when
// a StatefulSet could start a pod of the new version.
func (o *observation) awaitsUpgradeSnapshot() bool {
	spec := o.spec()
	if snapshotsOf(spec).BeforeUpgrade == nil {
		return false
	}
	target := engine.VersionOf(spec.Version)
	starts := func(match func(engine.Version) bool) bool {
		return slices.ContainsFunc(o.StatefulSets, func(set appsv1.StatefulSet) bool {
			return *set.Spec.Replicas > 0 && match(podtemplate.VersionOf(&set.Spec.Template))
		})
	}
	switch {
	case starts(func(version engine.Version) bool { return version == target }):
		return false
	case starts(target.Before):
		// A version that was corrected downwards is still an upgrade, unless it is a revert.
		ran := o.highestRun()
		return ran.Known() && ran.Before(target)
	}
	// A StatefulSet that is missing is made again from the revision that it left.
	return starts(func(engine.Version) bool { return true }) ||
		slices.ContainsFunc(o.ConfigMaps, func(configMap corev1.ConfigMap) bool {
			revision, stored := podtemplate.StoredRevision(&configMap)
			return stored && revision.Version().Before(target)
		})
}

// highestRun is the newest version that has had the cluster's data.
func (o *observation) highestRun() (highest engine.Version) {
	recorded := make(map[string]bool, len(o.Claims))
	for i := range o.Claims {
		if volume := record.OfPVC(&o.Claims[i]); volume.HighestVersion.Known() && !volume.Removed {
			highest, recorded[o.Claims[i].Name] = engine.Newest(highest, volume.HighestVersion), true
		}
	}
	for i := range o.Pods {
		pod := &o.Pods[i]
		if pod.Labels[names.NodeSetLabel] != "" && !recorded[names.PVCOf(pod)] && podstate.HasRun(pod) {
			highest = engine.Newest(highest, podtemplate.VersionOf(pod))
		}
	}
	return highest
}

// Preview says whether the spec's upgrade begins with a snapshot.
func Preview(c *cluster) []string {
	if o := observedBy(c); o.awaitsUpgradeSnapshot() {
		return []string{"first takes a snapshot into repository " + o.upgradeSnapshot().Repository}
	}
	return nil
}

func (o *observation) upgradeSnapshotWait(c *cluster) *step.Wait {
	ref := o.upgradeSnapshot()
	if wait := cmp.Or(c.Unreachable(), o.repositoryWait(ref.Repository)); wait != nil {
		return wait
	}
	switch snapshot, read := o.Backups.Snapshots[ref]; {
	case !read:
		failure := o.failed(snapshotCall(step.ReadSnapshot, ref), "", "%s cannot be read: %s", ref)
		return cmp.Or(failure, step.Waiting("", "%s is being read", ref))
	case snapshot == nil:
		failure := o.failed(snapshotCall(step.TakeSnapshot, ref), "", "%s cannot be started: %s", ref)
		return cmp.Or(o.snapshotWouldFail(c, ref), failure, step.Waiting("", "%s is being started", ref))
	case snapshot.State == engine.SnapshotRunning:
		return step.Waiting("", "%s is being taken", ref)
	case snapshot.State != engine.SnapshotSucceeded:
		return step.Stalled("", "%s ended as %.20s (%.300s); fix the cause and delete that snapshot, and it is taken again",
			ref, snapshot.State, snapshot.Failure)
	}
	return nil
}

// snapshotWouldFail says why a snapshot that began now would be refused or incomplete, if it would.
func (o *observation) snapshotWouldFail(c *cluster, ref engine.SnapshotRef) *step.Wait {
	if shard := c.Shards().LostPrimary(); shard != nil {
		const incomplete = "shard %s has no active primary, so it would be incomplete"
		// The pod that holds it may be failing with the very template that this upgrade is to replace.
		if n := c.Nodes().First(failingDataNode); n != nil {
			return step.Waiting("", incomplete+", and pod %s %s", shard.ShardID, n.Name(), podstate.TroubleOf(n.Pod()).Message)
		}
		return step.Waiting("", incomplete, shard.ShardID)
	}
	if n := c.Busy().First(func(n *node) bool { return n.Departing() && len(n.Shards()) > 0 }); n != nil {
		return step.Waiting("", "%s is stopping, so it would be incomplete", n.Name())
	}
	// Before Elasticsearch 7.9 only one snapshot runs at a time.
	_, refused := o.Backups.Failures[snapshotCall(step.TakeSnapshot, ref)]
	if running := c.Engine().Snapshots; refused && len(running) > 0 {
		return step.Waiting("", "%s could not be started, and is tried again once snapshot %.300s has ended", ref, running[0])
	}
	return nil
}

func failingDataNode(n *node) bool {
	return n.Roles().Data() && n.Member() == nil && podstate.TroubleOf(n.Pod()) != nil
}

// ensureUpgradeSnapshot takes the snapshot that the gate waits for, and notes it for the status.
func (w *writer) ensureUpgradeSnapshot() {
	if !w.o.awaitsUpgradeSnapshot() {
		return
	}
	ref := w.o.upgradeSnapshot()
	switch snapshot, read := w.o.Backups.Snapshots[ref]; {
	case !read || w.o.repositoryWait(ref.Repository) != nil:
	case snapshot == nil:
		awaited := w.c.Nodes().Any(func(n *node) bool { return heldBySnapshot(n.Wait()) || heldBySnapshot(n.Set().Hold()) })
		if awaited && w.o.snapshotWouldFail(w.c, ref) == nil {
			w.attempt(step.BackupWrite{BackupCall: snapshotCall(step.TakeSnapshot, ref)},
				"TakingSnapshot", "Taking snapshot %s before the upgrade", ref)
		}
	case snapshot.State == engine.SnapshotSucceeded &&
		(w.UpgradeSnapshot == nil || w.UpgradeSnapshot.Snapshot != ref.Name):
		w.UpgradeSnapshot = &v1.TakenSnapshot{
			Repository: ref.Repository, Snapshot: ref.Name, Version: highestVersion(w.c).String(),
			UpgradeTo: w.c.Release().Version().String(), Time: metav1.NewTime(snapshot.Ended).Rfc3339Copy(),
		}
		w.Announce(step.Upkeep(), "SnapshotTaken",
			"Snapshot %s has succeeded, and is the way back to %s", ref, w.UpgradeSnapshot.Version)
	}
}

// expireUpgradeSnapshot keeps a snapshot from passing for the way back from an upgrade that took none.
func (w *writer) expireUpgradeSnapshot() {
	taken, target := w.UpgradeSnapshot, w.c.Release().Version()
	switch {
	case taken == nil || taken.UpgradeTo == target.String():
	case taken.Version == target.String():
		w.UpgradeSnapshot = taken.DeepCopy()
		w.UpgradeSnapshot.UpgradeTo = ""
	case highestVersion(w.c) == target:
		w.UpgradeSnapshot = nil
	}
}

func highestVersion(c *cluster) (highest engine.Version) {
	for _, member := range c.Engine().Nodes {
		highest = engine.Newest(highest, member.Version)
	}
	return highest
}
