// Package configs is the controller of SearchConfigs. One pass serves all that name one cluster, since they share
// its names and may depend on each other.
package configs

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/controller/secretwatch"
	"github.com/shardwarden/shardwarden/internal/shared/install"
)

const clusterIndex = "spec.cluster"

// AddTo adds the controller once SearchConfigs can be listed. An install that lacks their CRD, or the right to it,
// still has to look after its clusters.
func AddTo(mgr manager.Manager, env feature.Env, core cache.Getter, workers int, namespaces []string) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		said := false
		_ = wait.PollUntilContextCancel(ctx, 30*time.Second, true, func(ctx context.Context) (bool, error) {
			served := client.InNamespace(install.Scopes(namespaces)[0])
			err := env.Live.List(ctx, &v1.SearchConfigList{}, client.Limit(1), served)
			if err != nil && !said {
				said = true
				mgr.GetLogger().Error(err, "No SearchConfig is applied until the release's CRDs and roles are")
			}
			return err == nil, nil
		})
		if err := start(ctx, mgr, env, core, workers); ctx.Err() == nil {
			return err
		}
		return nil
	}))
}

func clusterOf(config client.Object) []string {
	return []string{config.(*v1.SearchConfig).Spec.Cluster}
}

func start(ctx context.Context, mgr manager.Manager, env feature.Env, core cache.Getter, workers int) error {
	if err := mgr.GetFieldIndexer().IndexField(ctx, &v1.SearchConfig{}, clusterIndex, clusterOf); err != nil {
		return err
	}
	controller := &Controller{Env: env}
	toCluster := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, config client.Object) []reconcile.Request {
		return []reconcile.Request{{
			NamespacedName: client.ObjectKey{Namespace: config.GetNamespace(), Name: clusterOf(config)[0]},
		}}
	})
	// Any cluster may have objects of a SearchConfig that is gone.
	return feature.Builder(mgr, "searchconfig", workers, func(*v1.SearchCluster) bool { return true }).
		Watches(&v1.SearchConfig{}, toCluster, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(source.Func(
			func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
				controller.Secrets = secretwatch.New(ctx, core, func(cluster client.ObjectKey) {
					queue.Add(reconcile.Request{NamespacedName: cluster})
				})
				return nil
			})).
		Complete(controller)
}
