package sim

import (
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

type backups struct {
	// earlier is how many snapshots there were when the script last said `forget-snapshots`.
	earlier int
	// users is the snapshots that somebody else than the controller has started.
	users []*search.Snapshot
}

func init() {
	maps.Copy(clusterChanges, map[string]func(*v1.SearchCluster, words){
		// A name, a type and settings as pairs. With only a name, the repository leaves the spec.
		"repository": func(c *v1.SearchCluster, a words) {
			spec := snapshotsOf(c)
			spec.Repositories = slices.DeleteFunc(spec.Repositories, func(r v1.Repository) bool { return r.Name == a[0] })
			if len(a) > 1 {
				spec.Repositories = append(spec.Repositories, v1.Repository{Name: a[0], Type: a[1], Settings: configOf(a[2:])})
			}
		},
		"before-upgrade": func(c *v1.SearchCluster, a words) {
			if snapshotsOf(c).BeforeUpgrade = nil; len(a) > 0 {
				c.Spec.Snapshots.BeforeUpgrade = &v1.BeforeUpgrade{Repository: a[0]}
			}
		},
		"restore": func(c *v1.SearchCluster, a words) {
			if snapshotsOf(c).Restore = nil; len(a) > 0 {
				c.Spec.Snapshots.Restore = &v1.Restore{Repository: a[0], Snapshot: a[1], GlobalState: a.at(2) == "global-state"}
			}
			if a.at(1) == "latest" {
				c.Spec.Snapshots.Restore.Snapshot, c.Spec.Snapshots.Restore.Latest = "", true
			}
		},
	})
	maps.Copy(commands, map[string]func(*world, words){
		// check is `expect` without letting anything happen first.
		"check": func(w *world, a words) {
			if !w.holds(a) {
				w.violate(expectation, "%s does not hold; the status says %s", a, w.waitingFor())
			}
		},
		"stores": func(w *world, a words) {
			w.engine.Stores.Slow, w.engine.Stores.Unusable = a[0] == "slow", a[0] == "unusable"
		},
		"own-repository": func(w *world, a words) {
			w.cluster().Repositories()[a[0]] = search.Repository{Type: "s3", Settings: map[string]string{"bucket": a[1]}}
		},
		"snapshot": func(w *world, a words) {
			w.backups.users = append(w.backups.users, w.cluster().TakeSnapshot(a[0], a[1]))
		},
		"user-snapshot":    (*world).userSnapshot,
		"delete-snapshots": func(w *world, _ words) { w.engine.Stores.Snapshots = nil },
		"forget-snapshots": func(w *world, _ words) { w.backups.earlier = len(w.engine.Stores.Snapshots) },
		"delete-index":     func(w *world, a words) { w.cluster().DeleteIndex(w.cluster().Index(a[0])) },
		"way-back":         (*world).checkWayBack,
		"destroy":          (*world).destroy,
	})
	maps.Copy(facts, map[string]func(*world, words) bool{
		"registered": func(w *world, a words) bool {
			repository, registered := w.cluster().Repositories()[a[0]]
			return registered && (len(a) == 1 || repository.Settings["bucket"] == a[1])
		},
		"registrations": func(w *world, a words) bool { return w.engine.Stores.Registrations == a.number(0) },
		"snapshots":     func(w *world, a words) bool { return len(w.engine.Stores.Snapshots) == a.number(0) },
		"restores":      func(w *world, a words) bool { return w.engine.Stores.Restores == a.number(0) },
		// The version that the status names a snapshot of. With none, whether it names any.
		"names-snapshot": func(w *world, a words) bool {
			reported := w.stored().Status.Snapshots
			return reported != nil && reported.BeforeUpgrade != nil && (len(a) == 0 || reported.BeforeUpgrade.Version == a[0])
		},
		// Whether the status names the latest snapshot that was taken, with the time at which it ended.
		"names-latest-snapshot": func(w *world, _ words) bool {
			latest, reported := w.engine.Stores.Snapshots[len(w.engine.Stores.Snapshots)-1], w.stored().Status.Snapshots
			return reported != nil && reported.BeforeUpgrade != nil &&
				reported.BeforeUpgrade.Snapshot == latest.Name && reported.BeforeUpgrade.Time.Time.Equal(latest.Ended)
		},
		"serves": func(w *world, a words) bool {
			index := w.cluster().Index(a[0])
			inactive := func(shard *search.Shard) bool { return !shard.Copies[0].Active }
			return index != nil && !slices.ContainsFunc(index.Shards, inactive)
		},
	})
}

func snapshotsOf(c *v1.SearchCluster) *v1.Snapshots {
	if c.Spec.Snapshots == nil {
		c.Spec.Snapshots = &v1.Snapshots{}
	}
	return c.Spec.Snapshots
}

// userSnapshot takes how long it runs at least.
func (w *world) userSnapshot(a words) {
	if cluster := w.cluster(); cluster != nil && cluster.Elected != nil && cluster.ReadOnly() == "" {
		snapshot := cluster.TakeSnapshot("nightly", "user-"+strconv.Itoa(len(w.backups.users)))
		snapshot.NotBefore = w.now.Add(spanOf(a[0]))
		w.backups.users = append(w.backups.users, snapshot)
		w.after(spanOf(a[0]), func() {})
	}
}

// checkSnapshotFirst runs when a template's version changes.
// The first to rise needs the snapshot that the spec asks for.
func (w *world) checkSnapshotFirst(from, to search.Version) {
	snapshots := w.specInForce().Snapshots
	if snapshots == nil || snapshots.BeforeUpgrade == nil || !w.formationKnown || to <= from {
		return
	}
	for _, s := range w.seats() {
		templateRaised := s.set != nil && search.ParseVersion(s.set.Spec.Template.Labels[names.VersionLabel]) >= to
		diskRaised := s.disk != nil && s.disk.Version >= to
		if templateRaised || diskRaised {
			return
		}
	}
	if !slices.ContainsFunc(w.engine.Stores.Snapshots, func(snapshot *search.Snapshot) bool {
		return snapshot.State == "SUCCESS" && snapshot.Version < to && !slices.Contains(w.backups.users, snapshot)
	}) {
		w.violate(dataKept, "pods may start on %s, and there is no snapshot from before", to)
	}
}

// checkWayBack takes the old version. Once a pod could start on another, a snapshot has to have succeeded
// on the old one.
func (w *world) checkWayBack(a words) {
	taken := slices.ContainsFunc(w.engine.Stores.Snapshots[w.backups.earlier:], func(snapshot *search.Snapshot) bool {
		return snapshot.State == "SUCCESS" && snapshot.Version.String() == a[0]
	})
	for set := range kube.All[*appsv1.StatefulSet](w.store) {
		if version := set.Spec.Template.Labels[names.VersionLabel]; *set.Spec.Replicas > 0 && version != a[0] && !taken {
			w.violate(dataKept, "the pods of %s start on %s, and there is no snapshot of %s", set.Name, version, a[0])
		}
	}
}

// destroy deletes the cluster with its volumes, so that the next one is new. Snapshots stay.
func (w *world) destroy(words) {
	w.deleteCluster(nil)
	for pvc := range kube.All[*corev1.PersistentVolumeClaim](w.store) {
		w.store.Delete(pvc, false)
	}
	w.later(words{"1m"})
	w.formations++
}
