// Package feature is what the small controllers beside the planner share. Each works on one cluster at a time, from
// its spec in force, and disrupts no node.
package feature

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// passTimeout frees a worker whose calls hang.
const passTimeout = 2 * time.Minute

// Env is a small controller's way to the world.
type Env struct {
	// Client reads from the cache, and Live from the API server.
	Client  client.Client
	Live    client.Reader
	Events  events.EventRecorder
	Clock   clock.PassiveClock
	Connect func(pod *corev1.Pod, release engine.Release, secured http.RoundTripper) *searchapi.Client
}

// NewEnv is that of a manager. connect may be nil for a controller that calls no engine.
func NewEnv(mgr manager.Manager, connect func(*corev1.Pod, engine.Release, http.RoundTripper) *searchapi.Client) Env {
	return Env{
		Client: client.WithFieldOwner(mgr.GetClient(), names.Controller), Live: mgr.GetAPIReader(),
		Events: mgr.GetEventRecorder(names.Controller), Clock: clock.RealClock{}, Connect: connect,
	}
}

// Cluster is a SearchCluster with what its own controller has recorded of it.
type Cluster struct {
	*v1.SearchCluster
	Record record.Record
	// InForce is nil until a spec has passed the rules.
	InForce *v1.SearchClusterSpec
}

// Asleep is false while hibernation waits for other work, since the nodes still serve.
func (c *Cluster) Asleep() bool {
	return c.InForce != nil && c.InForce.Hibernate && c.Record.Hibernated
}

// Cluster is nil for one that does not exist, or is being deleted.
func (e Env) Cluster(ctx context.Context, name client.ObjectKey) (*Cluster, error) {
	var stored v1.SearchCluster
	if err := e.Client.Get(ctx, name, &stored); err != nil || stored.DeletionTimestamp != nil {
		return nil, client.IgnoreNotFound(err)
	}
	// The cluster's own status names a record that is damaged.
	kept, _ := observe.Cached(e.Client, &stored).Record(ctx)
	return &Cluster{&stored, kept, kept.LastGoodSpec}, nil
}

// Secret reads one of the cluster's own. It is nil if there is none.
func (e Env) Secret(ctx context.Context, cluster *Cluster, name string) *corev1.Secret {
	var secret corev1.Secret
	err := e.Client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, &secret)
	if err != nil || secret.Labels[v1.ClusterLabel] != cluster.Name {
		return nil
	}
	return &secret
}

// Executor writes objects and events for the cluster.
func (e Env) Executor(cluster *Cluster) *executor.Executor {
	return &executor.Executor{
		Client: e.Client, Live: e.Live, Events: e.Events, Clock: e.Clock,
		Owner: cluster.SearchCluster, OwnerLabel: v1.ClusterLabel, Pending: &executor.Pending{},
		Confirm: func(ctx context.Context) error {
			var live v1.SearchCluster
			err := e.Live.Get(ctx, client.ObjectKeyFromObject(cluster), &live)
			if err == nil && (live.UID != cluster.UID || live.Generation != cluster.Generation) {
				return executor.ErrStale
			}
			return err
		},
	}
}

// Event records an event on any object, and logs it.
func (e Env) Event(ctx context.Context, about runtime.Object, kind, reason, format string, arguments ...any) {
	const maxNoteBytes = 1024 // the API server's limit
	note := step.Clip(fmt.Sprintf(format, arguments...), maxNoteBytes)
	log.FromContext(ctx).Info(note, "reason", reason)
	e.Events.Eventf(about, nil, kind, reason, reason, "%s", note)
}

// Report changes a controller's own part of the cluster's status, if need be, and says when to come back.
func (e Env) Report(
	ctx context.Context, cluster *Cluster, next time.Duration, change func(*v1.SearchClusterStatus),
) (reconcile.Result, error) {
	updated := cluster.DeepCopy()
	if change(&updated.Status); equality.Semantic.DeepEqual(cluster.Status, updated.Status) {
		return reconcile.Result{RequeueAfter: next}, nil
	}
	return Outcome(next, e.PatchStatus(ctx, cluster.SearchCluster, updated))
}

// PatchStatus fails with a conflict if the object has changed since it was seen.
func (e Env) PatchStatus(ctx context.Context, seen, updated client.Object) error {
	return e.Client.Status().Patch(ctx, updated, client.MergeFromWithOptions(seen, client.MergeFromWithOptimisticLock{}))
}

// Outcome has a pass that worked from an outdated view repeated soon.
func Outcome(next time.Duration, failure error) (reconcile.Result, error) {
	switch {
	case failure == nil:
		return reconcile.Result{RequeueAfter: next}, nil
	case executor.WaitFor(failure) == nil:
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	return reconcile.Result{}, failure
}

// Builder starts a controller that gets a pass when a cluster for which uses holds has taken up a spec, or its state
// has changed.
func Builder(mgr manager.Manager, name string, workers int, uses func(*v1.SearchCluster) bool) *builder.Builder {
	changed := predicate.NewPredicateFuncs(func(object client.Object) bool { return uses(object.(*v1.SearchCluster)) })
	changed.UpdateFunc = func(e event.UpdateEvent) bool {
		before, now := e.ObjectOld.(*v1.SearchCluster), e.ObjectNew.(*v1.SearchCluster)
		same := before.UID == now.UID && before.Status.ObservedGeneration == now.Status.ObservedGeneration &&
			before.Status.Phase == now.Status.Phase && before.Status.Health == now.Status.Health
		return !same && (uses(before) || uses(now))
	}
	return builder.ControllerManagedBy(mgr).Named(name).
		Watches(&v1.SearchCluster{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(changed)).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, ReconciliationTimeout: passTimeout}).
		WithLogConstructor(func(request *reconcile.Request) logr.Logger {
			logger := mgr.GetLogger().WithValues("controller", name)
			if request == nil {
				return logger
			}
			return logger.WithValues("namespace", request.Namespace, "cluster", request.Name)
		})
}
