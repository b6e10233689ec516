package schedules

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// observe reads each schedule's history into its status. It returns a snapshot that is running, if there is one.
func (p *pass) observe(ctx context.Context) (running string) {
	type listing struct {
		snapshots []listed
		err       error
	}
	read := map[string]listing{}
	for _, j := range p.jobs {
		// One that is not on record as verified may be somebody else's.
		if p.cluster.Record.Repositories[j.Repository] == "" {
			p.hold(j, "no snapshot can be taken: repository %s is not ready", j.Repository)
			p.comeBack(whileRunning)
			continue
		}
		found, known := read[j.Repository]
		if !known {
			found.snapshots, found.err = p.list(ctx, j.Repository)
			read[j.Repository] = found
		}
		for _, snapshot := range found.snapshots {
			if snapshot.State == engine.SnapshotRunning {
				running = fmt.Sprintf("snapshot %s/%.255s", j.Repository, snapshot.Snapshot)
			}
		}
		history, err := historyOf(p.cluster.Name, p.cluster.Record.ClusterUUID, j.Name, found.snapshots), found.err
		if err == nil {
			err = p.review(ctx, j, history)
		}
		if err != nil {
			p.hold(j, "repository %s cannot be read: %s", j.Repository, executor.WithoutAddresses(err))
			p.warn(ctx, j)
			continue
		}
		j.history = &history
	}
	return running
}

// list reads only the repository's index, and not each snapshot's own file.
func (p *pass) list(ctx context.Context, repository string) ([]listed, error) {
	var reply struct{ Snapshots []listed }
	query := url.Values{"verbose": {"false"}, "filter_path": {"snapshots.snapshot,snapshots.state"}}
	err := p.engine.Call(ctx, http.MethodGet, "/_snapshot/"+url.PathEscape(repository)+"/_all", query, nil, &reply)
	return reply.Snapshots, err
}

func (p *pass) review(ctx context.Context, j *job, h history) error {
	j.status.Message = ""
	if err := p.noteSuccess(ctx, j, h.newestGood()); err != nil {
		return err
	}
	if j.lastRunVanished(h) {
		j.status.Message = fmt.Sprintf("snapshot %s/%s was started, and the repository does not have it; see the elected "+
			"master's log. None is deleted until a run succeeds", j.Repository, h.nameFor(j.status.LastScheduleTime.Time))
		p.warn(ctx, j)
		return nil
	} else if len(h.runs) == 0 {
		return nil
	}
	newest := h.runs[0]
	if last := j.status.LastScheduleTime; last == nil || last.Time.Before(newest.due) {
		j.status.LastScheduleTime = new(metav1.NewTime(newest.due))
	}
	ref := engine.SnapshotRef{Repository: j.Repository, Name: newest.Snapshot}
	switch newest.State {
	case engine.SnapshotSucceeded:
	case engine.SnapshotRunning:
		j.status.Message = beingTaken(ref)
	default:
		failed, err := p.engine.Snapshot(ctx, ref)
		if err != nil {
			return err
		}
		j.status.Message = fmt.Sprintf("snapshot %s ended as %.20s (%.300s); none is deleted until a run succeeds",
			ref, newest.State, cmp.Or(failed, &engine.Snapshot{}).Failure)
		p.warn(ctx, j)
	}
	return nil
}

// lastRunVanished is how a run ends that fails as it is finalized: the engine only forgets it.
func (j *job) lastRunVanished(h history) bool {
	last := j.status.LastScheduleTime
	return last != nil && (len(h.runs) == 0 || h.runs[0].due.Before(last.Time))
}

func beingTaken(ref engine.SnapshotRef) string {
	return "snapshot " + ref.String() + " is being taken"
}

func (p *pass) noteSuccess(ctx context.Context, j *job, good *run) error {
	if good == nil {
		j.status.LastSuccess, j.status.LastSuccessTime = "", nil
		return nil
	}
	ref := engine.SnapshotRef{Repository: j.Repository, Name: good.Snapshot}
	if j.status.LastSuccess == ref.String() && j.status.LastSuccessTime != nil {
		return nil
	}
	snapshot, err := p.engine.Snapshot(ctx, ref)
	if err != nil || snapshot == nil {
		return cmp.Or(err, fmt.Errorf("it lists snapshot %s, and cannot read it", ref.Name))
	}
	j.status.LastSuccess, j.status.LastSuccessTime = ref.String(), new(metav1.NewTime(snapshot.Ended).Rfc3339Copy())
	return nil
}
