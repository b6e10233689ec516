package sim

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// cachedSecrets reads Secrets from the controller's cache.
type cachedSecrets struct{ store *kube.Store }

func (s cachedSecrets) Own(context.Context, types.NamespacedName) (own []corev1.Secret, _ error) {
	for secret := range kube.Cached[*corev1.Secret](s.store) {
		if secret.Labels[v1.ClusterLabel] == clusterName {
			own = append(own, *secret)
		}
	}
	return own, nil
}

func (s cachedSecrets) Get(
	_ context.Context, _ types.NamespacedName, names []string,
) (map[string]*corev1.Secret, error) {
	found := make(map[string]*corev1.Secret, len(names))
	for secret := range kube.Cached[*corev1.Secret](s.store) {
		if slices.Contains(names, secret.Name) {
			found[secret.Name] = secret
		}
	}
	return found, nil
}
