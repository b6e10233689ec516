package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
	"github.com/shardwarden/shardwarden/internal/step"
)

const (
	// atRest is how soon a snapshot that has grown too old is seen to.
	atRest       = 10 * time.Minute
	whileWaiting = 30 * time.Second
	whileRunning = 3 * time.Second
)

// Controller runs the snapshot schedules of SearchClusters. It keeps nothing in memory.
type Controller struct{ feature.Env }

// AddTo adds it to a manager.
func AddTo(mgr manager.Manager, env feature.Env, workers int) error {
	uses := func(cluster *v1.SearchCluster) bool {
		return len(schedule.Of(&cluster.Spec))+len(cluster.Status.SnapshotSchedules) > 0
	}
	return feature.Builder(mgr, "snapshot-schedules", workers, uses).Complete(Controller{env})
}

// job is one schedule in one pass.
type job struct {
	v1.SnapshotSchedule
	runs   cron.Schedule
	status v1.SnapshotScheduleStatus
	// history is nil unless the repository was read.
	history *history
}

// pass is one run over one cluster.
type pass struct {
	Controller
	cluster *feature.Cluster
	engine  *feature.Connection
	jobs    []*job
	now     time.Time
	// next is how soon the next pass comes.
	next time.Duration
}

// Reconcile starts or deletes at most one snapshot, and none while one runs in a repository of the schedules.
func (c Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	cluster, err := c.Cluster(ctx, request.NamespacedName)
	if cluster == nil {
		return reconcile.Result{}, err
	}
	if cluster.InForce == nil {
		return reconcile.Result{RequeueAfter: whileWaiting}, nil
	}
	p := &pass{Controller: c, cluster: cluster, now: c.Clock.Now(), next: atRest}
	for _, declared := range schedule.Of(cluster.InForce) {
		if runs := schedule.Runs(declared); runs != nil {
			p.jobs = append(p.jobs, &job{SnapshotSchedule: declared, runs: runs, status: p.storedStatus(declared.Name)})
		}
	}
	if len(p.jobs) > 0 {
		p.work(ctx)
	}
	var statuses []v1.SnapshotScheduleStatus
	for _, j := range p.jobs {
		j.status.NextScheduleTime = new(metav1.NewTime(j.nextDue()))
		statuses = append(statuses, j.status)
		if !p.due(j) {
			p.comeBack(j.nextDue().Sub(p.now))
		}
	}
	// The cache may not show the spec in force yet.
	if !slices.Equal(schedule.Of(cluster.InForce), schedule.Of(&cluster.Spec)) {
		p.comeBack(whileRunning)
	} else if len(p.jobs) == 0 {
		p.next = 0
	}
	return c.Report(ctx, cluster, p.next, func(status *v1.SearchClusterStatus) { status.SnapshotSchedules = statuses })
}

func (p *pass) comeBack(after time.Duration) { p.next = min(p.next, after) }

func (p *pass) storedStatus(name string) v1.SnapshotScheduleStatus {
	for _, stored := range p.cluster.Status.SnapshotSchedules {
		if stored.Name == name {
			return *stored.DeepCopy()
		}
	}
	return v1.SnapshotScheduleStatus{Name: name, Since: metav1.NewTime(p.now).Rfc3339Copy()}
}

// nextDue is in the past while a run waits.
func (j *job) nextDue() time.Time {
	return j.runs.Next(cmp.Or(j.status.LastScheduleTime, &j.status.Since).Time)
}

func (p *pass) due(j *job) bool { return !j.nextDue().After(p.now) }

func (p *pass) work(ctx context.Context) {
	var err error
	if p.cluster.InForce.Snapshots.Restore != nil && !p.cluster.Record.Restore.Done {
		// A snapshot of half the data would pass for the latest good one.
		err = errors.New("the cluster is yet to be restored")
	} else {
		p.engine, err = p.Open(ctx, p.cluster)
	}
	if err != nil {
		for _, j := range p.jobs {
			p.hold(j, "no snapshot can be taken: %v", err)
		}
		return
	}
	defer p.engine.Close()
	running := p.observe(ctx)
	read := slices.DeleteFunc(slices.Clone(p.jobs), func(j *job) bool { return j.history == nil })
	// The run that has waited longest goes first.
	slices.SortStableFunc(read, func(a, b *job) int { return a.nextDue().Compare(b.nextDue()) })
	for _, j := range read {
		if running == "" {
			running = p.prune(ctx, j)
		}
	}
	for _, j := range read {
		switch {
		case !p.due(j):
		case running == "":
			running = p.take(ctx, j)
		case j.status.Message == "":
			j.status.Message = "the next run waits for " + running
		}
	}
	if running != "" {
		p.comeBack(whileRunning)
	}
}

func (p *pass) hold(j *job, format string, arguments ...any) {
	j.status.Message = step.Clip(fmt.Sprintf(format, arguments...), step.MaxMessageBytes)
	p.comeBack(whileWaiting)
}

// warn gives a failure an event, unless the status has it already.
func (p *pass) warn(ctx context.Context, j *job) {
	if p.storedStatus(j.Name).Message != j.status.Message {
		p.Event(ctx, p.cluster.SearchCluster, corev1.EventTypeWarning, "ScheduledSnapshotFailed", "Schedule %s: %s",
			j.Name, j.status.Message)
	}
}
