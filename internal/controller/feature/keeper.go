package feature

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// Nothing watches what a Keeper keeps, so that a cluster without it costs nothing.
const atRest, whileWaiting = time.Minute, 5 * time.Second

// Keeper is a controller of objects that follow from one part of the spec. S is its part of the status.
type Keeper[S any] struct {
	Env
	// Part is nil while the feature is off.
	Part   func(*v1.SearchClusterSpec) any
	Status func(*v1.SearchClusterStatus) **S
	// Ensure also reports whether there is nothing to wait for.
	Ensure func(context.Context, *Cluster) (status *S, settled bool)
	Remove func(context.Context, *Cluster) error
}

// AddTo adds it to a manager. It also gets a pass when one of the cluster's Secrets or Services changes for which
// follows holds.
func (k Keeper[S]) AddTo(mgr manager.Manager, name string, workers int, follows func(cluster, name string) bool) error {
	uses := func(cluster *v1.SearchCluster) bool {
		return k.Part(&cluster.Spec) != nil || *k.Status(&cluster.Status) != nil
	}
	toCluster := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		cluster := object.GetLabels()[v1.ClusterLabel]
		if follows == nil || !follows(cluster, object.GetName()) {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: cluster}}}
	})
	return Builder(mgr, name, workers, uses).
		Watches(&corev1.Secret{}, toCluster).Watches(&corev1.Service{}, toCluster).Complete(k)
}

// Reconcile runs one pass over one cluster.
func (k Keeper[S]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	cluster, err := k.Cluster(ctx, request.NamespacedName)
	if cluster == nil {
		return reconcile.Result{}, err
	}
	var inForce any
	if cluster.InForce != nil {
		inForce = k.Part(cluster.InForce)
	}
	var next time.Duration
	// The cache may not show the spec in force yet.
	if !equality.Semantic.DeepEqual(inForce, k.Part(&cluster.Spec)) {
		next = whileWaiting
	}
	var status *S
	switch {
	case cluster.InForce == nil:
		return reconcile.Result{RequeueAfter: next}, nil
	case inForce != nil:
		var settled bool
		status, settled = k.Ensure(ctx, cluster)
		if next = cmp.Or(next, atRest); !settled && !cluster.Asleep() {
			next = whileWaiting
		}
	default:
		if err := k.Remove(ctx, cluster); err != nil {
			return Outcome(0, err)
		}
	}
	return k.Report(ctx, cluster, next, func(all *v1.SearchClusterStatus) { *k.Status(all) = status })
}
