package observe

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// ClusterIndex is the name of the cache index on v1.ClusterLabel.
const ClusterIndex = "cluster"

// Kinds is the kinds that a Source reads.
func Kinds() []client.Object {
	return []client.Object{
		&appsv1.StatefulSet{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{}, &corev1.ConfigMap{}, &corev1.Service{},
		&policyv1.PodDisruptionBudget{},
	}
}

// CacheOptions keeps only what carries our label of these kinds, so that memory does not grow with
// the rest of the Kubernetes cluster. No namespaces means all of them.
func CacheOptions(kinds []client.Object, namespaces []string) cache.Options {
	ours, err := labels.NewRequirement(v1.ClusterLabel, selection.Exists, nil)
	utilruntime.Must(err)
	options := cache.Options{
		DefaultTransform:            lighten(),
		ReaderFailOnMissingInformer: true,
		ByObject:                    map[client.Object]cache.ByObject{},
	}
	for _, kind := range kinds {
		options.ByObject[kind] = cache.ByObject{Label: labels.NewSelector().Add(*ours)}
	}
	for _, namespace := range namespaces {
		if options.DefaultNamespaces == nil {
			options.DefaultNamespaces = map[string]cache.Config{}
		}
		options.DefaultNamespaces[namespace] = cache.Config{}
	}
	return options
}

// Index adds ClusterIndex to a cache.
func Index(ctx context.Context, indexer client.FieldIndexer, kinds []client.Object) error {
	for _, kind := range kinds {
		if err := indexer.IndexField(ctx, kind, ClusterIndex, func(object client.Object) []string {
			return []string{object.GetLabels()[v1.ClusterLabel]}
		}); err != nil {
			return err
		}
	}
	return nil
}
