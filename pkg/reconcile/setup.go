package reconcile

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/clustermetrics"
	"github.com/shardwarden/shardwarden/internal/controller/configs"
	"github.com/shardwarden/shardwarden/internal/controller/dashboards"
	"github.com/shardwarden/shardwarden/internal/controller/engineclient"
	"github.com/shardwarden/shardwarden/internal/controller/exporter"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/controller/outage"
	"github.com/shardwarden/shardwarden/internal/controller/schedules"
	"github.com/shardwarden/shardwarden/internal/controller/secretwatch"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// passTimeout frees a worker whose calls hang.
const passTimeout = 2 * time.Minute

func ownedKinds() []client.Object { return append(observe.Kinds(), &corev1.Secret{}) }

// CacheOptions keeps only SearchClusters and what carries our label. No namespaces means all of them.
func CacheOptions(namespaces ...string) cache.Options {
	return observe.CacheOptions(ownedKinds(), namespaces)
}

// AddTo adds the controller, and the small ones beside it, to a manager that was made with CacheOptions for the same
// namespaces.
func AddTo(ctx context.Context, mgr manager.Manager, workers int, namespaces ...string) error {
	core, err := corev1client.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	monitor, err := monitorInstall(ctx, mgr, namespaces)
	if err != nil {
		return err
	}
	if err := mgr.Add(clustermetrics.Follow(mgr.GetCache())); err != nil {
		return err
	}
	secrets := &cachedSecrets{cache: mgr.GetCache()}
	dialer := engineclient.NewDialer()
	reconciler := &Controller{
		Secrets: secrets,
		Broken:  monitor.broken,
		Logs:    lastLogs(core),
		Client:  client.WithFieldOwner(mgr.GetClient(), names.Controller),
		Live:    mgr.GetAPIReader(),
		Events:  mgr.GetEventRecorder(names.Controller),
		Clock:   clock.RealClock{},
		Connect: func(pod *corev1.Pod, release engine.Release, secured http.RoundTripper) Engine {
			return dialer.Client(pod, release, secured)
		},

		AfterOutage: outage.FromContext(ctx).Recent,
	}
	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	build := builder.ControllerManagedBy(mgr).
		For(&v1.SearchCluster{}, builder.WithPredicates(edited)).
		WatchesRawSource(source.Func(func(_ context.Context, queue passQueue) error {
			secrets.Watcher = secretwatch.New(ctx, core.RESTClient(), func(cluster client.ObjectKey) {
				queue.Add(reconcile.Request{NamespacedName: cluster})
			})
			return nil
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, ReconciliationTimeout: passTimeout}).
		WithLogConstructor(func(request *reconcile.Request) logr.Logger {
			if request == nil {
				return mgr.GetLogger()
			}
			return mgr.GetLogger().WithValues("namespace", request.Namespace, "cluster", request.Name)
		})
	for _, kind := range ownedKinds() {
		build = build.Watches(kind, onOwnedChange)
	}
	if err := observe.Index(ctx, mgr.GetFieldIndexer(), ownedKinds()); err != nil {
		return err
	}
	env, few := feature.NewEnv(mgr, dialer.Client), max(2, workers/4)
	return errors.Join(
		build.Complete(reconcile.Func(reconciler.reconcileOrReport)),
		configs.AddTo(mgr, env, core.RESTClient(), few, namespaces), schedules.AddTo(mgr, env, few),
		exporter.AddTo(mgr, env, few), dashboards.AddTo(mgr, env, few),
	)
}
