package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// backupEngine is the calls about repositories and snapshots.
type backupEngine interface {
	Repositories(ctx context.Context) (map[string]engine.Repository, error)
	PutRepository(ctx context.Context, name string, repository engine.Repository) error
	VerifyRepository(ctx context.Context, name string) error
	DeleteRepository(ctx context.Context, name string) error
	Snapshot(ctx context.Context, ref engine.SnapshotRef) (*engine.Snapshot, error)
	TakeSnapshot(ctx context.Context, ref engine.SnapshotRef) error
	Restore(ctx context.Context, ref engine.SnapshotRef, restore engine.Restore) error
}

// observeBackups makes no call for a cluster that has no repository.
func (p *pass) observeBackups(ctx context.Context, observed *input.Observation) {
	if observed.Engine == nil || !backup.InUse(observed) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	// An edit may have fixed what failed.
	if p.memory.failures == nil || p.memory.failuresOf != p.cluster.Generation {
		p.memory.failures, p.memory.failuresOf = map[step.BackupCall]input.Failure{}, p.cluster.Generation
	}
	backups := &observed.Backups
	*backups = input.Backups{
		Verified: map[string]bool{}, Snapshots: map[engine.SnapshotRef]*engine.Snapshot{}, Failures: p.memory.failures,
	}
	read := func(call step.BackupCall) {
		if backups.Failures[call].Due(observed.Now) {
			p.noteOutcome(ctx, call, p.readBackup(ctx, call, backups))
		}
	}
	read(step.BackupCall{Verb: step.ListRepositories})
	for _, call := range backup.Searches(observed) {
		read(call)
	}
	for _, call := range backup.Reads(observed) {
		read(call)
	}
}

func (p *pass) readBackup(ctx context.Context, call step.BackupCall, backups *input.Backups) (err error) {
	switch call.Verb {
	case step.ListRepositories:
		backups.Repositories, err = p.engine.Repositories(ctx)
	case step.VerifyRepository:
		err = p.engine.VerifyRepository(ctx, call.Repository)
		backups.Verified[call.Repository] = err == nil
	case step.FindLatestSnapshot:
		var name string
		if name, err = p.latestSnapshot(ctx, call.Repository); err == nil {
			backups.Latest = map[string]string{call.Repository: name}
		}
	default:
		var found *engine.Snapshot
		if found, err = p.engine.Snapshot(ctx, call.SnapshotRef); err == nil {
			backups.Snapshots[call.SnapshotRef] = found
		}
	}
	return err
}

// wholeSnapshot matches the names of ours, which have every index. A lifecycle policy's may have just one.
var wholeSnapshot = regexp.MustCompile(
	`-(\d{8}-\d{4}-[0-9a-f]{8}|manual-\d{8}-\d{6}|before-(\d+\.\d+\.\d+|adoption)-.+)$`)

// latestSnapshot is empty if none has succeeded. The engine reads every snapshot for it, so the answer is reused.
func (p *pass) latestSnapshot(ctx context.Context, repository string) (string, error) {
	type listed struct {
		Snapshot, State string
		Started         int64 `json:"start_time_in_millis"`
	}
	key := latestSnapshotOf{p.cluster.UID, p.cluster.Generation}
	if name, known := p.answers().Get(key); known {
		return name.(string), nil
	}
	var reply struct{ Snapshots []listed }
	query := url.Values{"filter_path": {"snapshots.snapshot,snapshots.state,snapshots.start_time_in_millis"}}
	path := "/_snapshot/" + url.PathEscape(repository) + "/_all"
	if err := p.call(ctx, http.MethodGet, path, query, nil, &reply); err != nil {
		return "", err
	}
	var latest listed
	for _, snapshot := range reply.Snapshots {
		order := cmp.Or(list.FalseFirst(wholeSnapshot.MatchString(snapshot.Snapshot),
			wholeSnapshot.MatchString(latest.Snapshot)),
			cmp.Compare(snapshot.Started, latest.Started))
		if snapshot.State == engine.SnapshotSucceeded && order >= 0 {
			latest = snapshot
		}
	}
	p.answers().Set(key, latest.Snapshot, reuseFor)
	return latest.Snapshot, nil
}

// performBackup leaves a failure to the next pass, which comes at once, names it, and goes on with other work.
func (p *pass) performBackup(ctx context.Context, action step.Action) error {
	var err error
	write, _ := action.(step.BackupWrite)
	switch write.Verb {
	case step.PutRepository:
		err = p.engine.PutRepository(ctx, write.Repository, write.Definition)
	case step.DeleteRepository:
		err = p.engine.DeleteRepository(ctx, write.Repository)
	case step.TakeSnapshot:
		err = p.engine.TakeSnapshot(ctx, write.SnapshotRef)
	case step.RestoreSnapshot:
		err = p.engine.Restore(ctx, write.SnapshotRef, write.Restore)
	default:
		return fmt.Errorf("unknown action %T", action)
	}
	if p.noteOutcome(ctx, write.BackupCall, err); err != nil {
		return executor.ErrStale
	}
	return nil
}

func (p *pass) noteOutcome(ctx context.Context, call step.BackupCall, err error) {
	if err == nil {
		delete(p.memory.failures, call)
		return
	}
	log.FromContext(ctx).V(1).Info("A call about snapshots failed", "error", err.Error())
	p.memory.failures[call] = input.Failure{
		Message: executor.WithoutAddresses(err), Times: p.memory.failures[call].Times + 1, At: p.Clock.Now(),
	}
}
