package backup

import (
	"cmp"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	reasonRestoring      = "Restoring"
	reasonRestoreBlocked = "RestoreBlocked"
	reasonRestoreFailed  = "RestoreFailed"
)

// restoreSource has no name while the latest snapshot is not known. Once a restore has begun, no newer one counts.
func (o *observation) restoreSource() engine.SnapshotRef {
	restore := snapshotsOf(o.spec()).Restore
	ref := engine.SnapshotRef{Repository: restore.Repository, Name: restore.Snapshot}
	if !restore.Latest {
		return ref
	}
	if begun, fromThere := strings.CutPrefix(o.Record.Restore.Source, restore.Repository+"/"); fromThere {
		ref.Name = begun
	} else {
		ref.Name = o.Backups.Latest[restore.Repository]
	}
	return ref
}

// latestWait says why no snapshot has been chosen yet.
func (o *observation) latestWait(repository string) *step.Wait {
	if _, searched := o.Backups.Latest[repository]; searched {
		return step.Stalled(reasonRestoreFailed, "repository %s has no snapshot that has succeeded; correct the "+
			"repository's settings, or remove spec.snapshots.restore to start empty", repository)
	}
	failure := o.failed(repositoryCall(step.FindLatestSnapshot, repository), reasonRestoreFailed,
		"the snapshots of repository %s cannot be listed; check it, or name one in spec.snapshots.restore: %s", repository)
	return cmp.Or(failure, step.Waiting(reasonRestoring, "the snapshots of repository %s are being listed", repository))
}

// recallRestore settles how far a restore has come. Any one of its records is enough to rule out a second.
func recallRestore(c *cluster, known record.Restore) record.Restore {
	for _, n := range c.Nodes() {
		if marked := record.RestoreOf(n.PVC()); !known.Done && (marked.Done || known.Source == "") {
			known = marked
		}
	}
	return known
}

func (w *writer) ensureRestore(ask *input.Questions) {
	if inSpec := snapshotsOf(w.c.Spec()).Restore; inSpec != nil && !w.Restore.Done {
		w.Block(w.restore(ask, inSpec))
	}
}

// restore takes the next step, and returns nil once every shard is restored.
func (w *writer) restore(ask *input.Questions, inSpec *v1.Restore) *step.Wait {
	ref := w.o.restoreSource()
	if wait := w.sourceWait(ref); wait != nil {
		return wait
	}
	snapshot := w.o.Backups.Snapshots[ref]
	restored := slices.DeleteFunc(slices.Clone(w.o.Inventory.Indices), func(index engine.Index) bool {
		return !snapshot.Holds(index)
	})
	// The engine makes all indices of a restore at once.
	if w.Restore.Source != ref.String() || !slices.ContainsFunc(restored, usersIndex) {
		return w.startRestore(ref, snapshot, inSpec.GlobalState)
	}
	if wait := lostIndex(ref, snapshot, restored); wait != nil {
		return wait
	}
	return w.followRestore(ask, ref, restored)
}

// sourceWait is nil once the snapshot is known to be whole, and the cluster's indices have been read.
func (w *writer) sourceWait(ref engine.SnapshotRef) *step.Wait {
	if wait := w.o.repositoryWait(ref.Repository); wait != nil {
		return step.StalledIf(false, wait) // ensureRepository has said whether it needs a person
	}
	switch snapshot, read := w.o.Backups.Snapshots[ref]; {
	case ref.Name == "":
		return w.o.latestWait(ref.Repository)
	case !read:
		failure := w.o.failed(snapshotCall(step.ReadSnapshot, ref), reasonRestoreFailed, "%s cannot read snapshot %s; "+
			"if a later version has written to the repository, raise spec.version: %s", w.c.Release(), ref)
		return cmp.Or(failure, step.Waiting(reasonRestoring, "snapshot %s is being read", ref))
	case snapshot == nil:
		return step.Stalled(reasonRestoreFailed, "repository %s has no snapshot %s; correct spec.snapshots.restore, "+
			"or the repository's settings", ref.Repository, ref.Name)
	case snapshot.State == engine.SnapshotRunning:
		return step.Waiting(reasonRestoring, "snapshot %s is still being taken", ref)
	case snapshot.State != engine.SnapshotSucceeded:
		return step.Stalled(reasonRestoreFailed, "snapshot %s ended as %.20s (%.300s), so data is missing from it; "+
			"name another in spec.snapshots.restore", ref, snapshot.State, snapshot.Failure)
	case w.o.Inventory == nil:
		return step.Waiting(reasonRestoring, "the indices are being read, before snapshot %s is restored", ref)
	}
	return nil
}

// lostIndex keeps a restore from counting as done once a part of it has been deleted.
func lostIndex(ref engine.SnapshotRef, snapshot *engine.Snapshot, restored []engine.Index) *step.Wait {
	present := make(map[string]bool, len(restored))
	for _, index := range restored {
		present[index.Name] = true
	}
	for _, name := range slices.Sorted(slices.Values(snapshot.Indices)) {
		if engine.UsersIndex(name) && !present[name] {
			return step.Stalled(reasonRestoreFailed, "index %.100s of snapshot %s was deleted before the restore was "+
				"done; delete the other restored indices, and the restore starts again; or, to do without it, remove "+
				"spec.snapshots.restore", name, ref)
		}
	}
	return nil
}

func usersIndex(index engine.Index) bool { return engine.UsersIndex(index.Name) }

func (w *writer) startRestore(ref engine.SnapshotRef, snapshot *engine.Snapshot, globalState bool) *step.Wait {
	indices := w.o.Inventory.Indices
	if i := slices.IndexFunc(indices, usersIndex); i >= 0 {
		return step.Stalled(reasonRestoreBlocked, "snapshot %s is restored only into an empty cluster, and this one has "+
			"index %.100s; to keep the data, remove spec.snapshots.restore; to restore, stop the clients and delete "+
			"their indices", ref, indices[i].Name)
	}
	if !slices.ContainsFunc(snapshot.Indices, engine.UsersIndex) {
		return step.Stalled(reasonRestoreFailed,
			"snapshot %s has no index of yours; name another in spec.snapshots.restore, or remove that", ref)
	}
	// Otherwise the first node would be given every shard.
	if away := w.c.Nodes().First(func(n *node) bool { return n.Missing() || n.InSpec() && n.Outdated() }); away != nil {
		return step.Waiting(reasonRestoring, "snapshot %s is restored once %s runs the spec", ref, away.Name())
	}
	// The marks come first: with the indices there and no mark, the restore would look like somebody's data.
	w.Restore = record.Restore{Source: ref.String()}
	unmarked := func(n *node) bool { return n.InSpec() && n.PVC() != nil && record.RestoreOf(n.PVC()) != w.Restore }
	call := snapshotCall(step.RestoreSnapshot, ref)
	if w.o.Record.Restore == w.Restore && !w.c.Nodes().Any(unmarked) {
		w.attempt(step.BackupWrite{BackupCall: call, Restore: snapshot.RestoreInto(indices, globalState)},
			reasonRestoring, "Restoring snapshot %s", ref)
	}
	failure := w.o.failed(call, reasonRestoreFailed, "%s refuses snapshot %s, which version %.40s took; spec.version "+
		"has to be no older than that, and at most one major version newer than each index: %s",
		w.c.Release(), ref, snapshot.Version)
	return cmp.Or(failure, step.Waiting(reasonRestoring, "the restore of snapshot %s is being started", ref))
}

func (w *writer) followRestore(ask *input.Questions, ref engine.SnapshotRef, restored []engine.Index) *step.Wait {
	// The inventory is read after the routing table, and may be ahead of it.
	routed := make(map[string]bool, len(restored))
	for _, index := range restored {
		routed[index.Name] = false
	}
	var missing []engine.Shard
	for _, shard := range w.c.Engine().Shards {
		if _, ours := routed[shard.Index]; !ours {
			continue
		}
		routed[shard.Index] = true
		if !slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool { return c.Primary && c.Active() }) {
			missing = append(missing, shard)
		}
	}
	if len(missing) > 0 {
		return restoreProgress(w.c, ask, ref, missing)
	}
	if slices.ContainsFunc(restored, func(index engine.Index) bool { return !routed[index.Name] }) {
		return step.Waiting(reasonRestoring, "snapshot %s is being restored", ref)
	}
	w.Restore.Done = true
	w.Announce(step.Upkeep(), "Restored", "Restored %d indices from snapshot %s", len(restored), ref)
	return nil
}

func restoreProgress(c *cluster, ask *input.Questions, ref engine.SnapshotRef, missing []engine.Shard) *step.Wait {
	first := missing[0].ShardID
	moving := slices.ContainsFunc(missing, func(shard engine.Shard) bool {
		return slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.NodeID != "" })
	})
	if !moving && c.DataNodeAway() == nil {
		if outlook, decider := c.Explain(ask, engine.CopyRef{ShardID: first, Primary: true}); outlook != engine.Soon {
			return step.Stalled(reasonRestoreFailed, "shard %s of snapshot %s cannot be restored: the allocation decider "+
				"%s says no; fix the cause and delete the restored indices, and the restore starts again", first, ref, decider)
		}
	}
	return step.Waiting(reasonRestoring, "snapshot %s is being restored; shards left: %d, among them %s",
		ref, len(missing), first)
}
