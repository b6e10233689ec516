package schedules

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// take and prune return what they have begun, if anything.
func (p *pass) take(ctx context.Context, j *job) (begun string) {
	stopping := slices.IndexFunc(p.engine.Pods, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && pod.Labels[names.DataLabel] == "true" && !podstate.HostLost(&pod)
	})
	switch {
	case p.cluster.Status.Health == v1.HealthRed:
		p.hold(j, "the next run waits, since the cluster is red and a snapshot would be incomplete")
		return ""
	case stopping >= 0:
		p.hold(j, "the next run waits, since %s is stopping", p.engine.Pods[stopping].Name)
		return ""
	}
	due := lastDue(j.runs, j.nextDue(), p.now)
	ref := engine.SnapshotRef{Repository: j.Repository, Name: j.history.nameFor(due)}
	if err := p.engine.TakeSnapshot(ctx, ref); err != nil {
		p.hold(j, "snapshot %s cannot be started: %s", ref, executor.WithoutAddresses(err))
		p.warn(ctx, j)
		if !isRefusal(err) {
			return "snapshot " + ref.String() // it may have begun
		}
		return ""
	}
	j.status.LastScheduleTime, j.status.Message = new(metav1.NewTime(due)), beingTaken(ref)
	p.Event(ctx, p.cluster.SearchCluster, corev1.EventTypeNormal, "TakingSnapshot", "Taking snapshot %s", ref)
	return "snapshot " + ref.String()
}

func (p *pass) prune(ctx context.Context, j *job) (begun string) {
	// A run that stays due is one that fails to start.
	healthy := !p.due(j) || j.status.LastSuccessTime != nil && p.now.Sub(j.status.LastSuccessTime.Time) < pruneWindow
	// An edit that is not in force yet may keep more.
	current := slices.Contains(schedule.Of(&p.cluster.Spec), j.SnapshotSchedule)
	expired := j.history.expired(j.Retention, p.now)
	if expired == nil || !healthy || !current || j.lastRunVanished(*j.history) {
		return ""
	}
	ref := engine.SnapshotRef{Repository: j.Repository, Name: expired.Snapshot}
	err := p.Executor(p.cluster).Confirm(ctx)
	if err != nil {
		p.comeBack(whileRunning)
		return ""
	}
	path := "/_snapshot/" + url.PathEscape(ref.Repository) + "/" + url.PathEscape(ref.Name)
	if err = p.engine.Call(ctx, http.MethodDelete, path, nil, nil, nil); isRefusal(err) {
		p.hold(j, "snapshot %s cannot be deleted: %v", ref, err)
		p.warn(ctx, j)
		return ""
	}
	// A large deletion outlasts its request, and goes on.
	p.Event(ctx, p.cluster.SearchCluster, corev1.EventTypeNormal, "DeletingSnapshot",
		"Deleting snapshot %s, which the retention of schedule %s does not keep", ref, j.Name)
	return "the deletion of snapshot " + ref.String()
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*searchapi.Refusal](err)
	return refused
}
