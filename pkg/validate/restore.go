package validate

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func restoreOnce(e *edit) {
	restore, earlier := snapshotsOf(e.spec).Restore, snapshotsOf(e.before).Restore
	if restore == nil || earlier != nil && *earlier == *restore {
		return
	}
	const wayOut = "to restore, create another SearchCluster, or delete this one and its PVCs first"
	restored := e.restoredFrom()
	switch source := (engine.SnapshotRef{Repository: restore.Repository, Name: restore.Snapshot}).String(); {
	case restored == source || restore.Latest && strings.HasPrefix(restored, source):
		if e.before == nil {
			e.warn(restorePath,
				"the retained volumes were restored from %s before, and keep their data; nothing is restored again", restored)
		}
	case restored != "":
		e.refuse(restorePath, "the cluster was restored from %s, and is never restored again; remove this or set it back; %s",
			restored, wayOut)
	case e.before != nil && earlier == nil && (e.cluster.Status.ClusterUUID != "" || e.hasFormedVolumes()):
		e.refuse(restorePath, "only a new cluster starts from a snapshot, and this one has formed; %s", wayOut)
	case e.before == nil && e.hasFormedVolumes():
		e.warn(restorePath, "the retained volumes belong to an earlier cluster, "+
			"and nothing is restored over an index on them; to start afresh, delete the PVCs first")
	default:
		r, declared := e.repository(restore.Repository)
		if declared && !r.readOnly() && !writesTo(snapshotsOf(e.spec), r.Name) {
			e.warn(r.path.Child("settings"), "two clusters that write to one repository can corrupt it; "+
				"set readonly to true, unless the cluster that took the snapshot is gone")
		}
	}
}

func writesTo(snapshots *v1.Snapshots, repository string) bool {
	scheduled := slices.ContainsFunc(snapshots.Schedules, func(s v1.SnapshotSchedule) bool {
		return s.Repository == repository
	})
	return scheduled || snapshots.BeforeUpgrade != nil && snapshots.BeforeUpgrade.Repository == repository
}

// restoredFrom is the source of a restore that is done, if there was one.
func (e *edit) restoredFrom() string {
	for i := range e.facts.Objects.Claims {
		if marked := record.RestoreOf(&e.facts.Objects.Claims[i]); marked.Done {
			return marked.Source
		}
	}
	return cmp.Or(e.cluster.Status.Snapshots, &v1.SnapshotsStatus{}).RestoredFrom
}

func (e *edit) hasFormedVolumes() bool {
	return slices.ContainsFunc(e.facts.Objects.Claims, func(pvc corev1.PersistentVolumeClaim) bool {
		return record.OfPVC(&pvc).ClusterUUID != ""
	})
}
