package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/controller/secretwatch"
	"github.com/shardwarden/shardwarden/internal/server/observe"
)

// Secrets reads a cluster's Secrets.
type Secrets interface {
	// Own lists those with the cluster's label, by name.
	Own(ctx context.Context, cluster types.NamespacedName) ([]corev1.Secret, error)
	// Get returns those of the named ones that exist, and stops following any other.
	Get(ctx context.Context, cluster types.NamespacedName, names []string) (map[string]*corev1.Secret, error)
}

type cachedSecrets struct {
	*secretwatch.Watcher
	cache client.Reader
}

func (s *cachedSecrets) Own(ctx context.Context, cluster types.NamespacedName) ([]corev1.Secret, error) {
	var list corev1.SecretList
	err := s.cache.List(ctx, &list, client.InNamespace(cluster.Namespace), client.MatchingFields{
		observe.ClusterIndex: cluster.Name,
	})
	slices.SortFunc(list.Items, func(a, b corev1.Secret) int { return strings.Compare(a.Name, b.Name) })
	return list.Items, err
}

// completeDeletionMark does not wait for the next pass, which a cluster that is deleted at once never gets.
func (p *pass) completeDeletionMark(ctx context.Context, created client.Object) error {
	secret, isSecret := created.(*corev1.Secret)
	if !isSecret {
		return nil
	}
	if marked := credentials.CompleteMark(secret, client.ObjectKeyFromObject(p.cluster)); marked != nil {
		return p.executor().Patch(ctx, secret, marked)
	}
	return nil
}

// forget ends the work for a cluster that is gone. The garbage collector removes what it owned, and
// this the Secrets that were to go with its PVCs. There is no finalizer that could hang.
func (c *Controller) forget(ctx context.Context, name types.NamespacedName) error {
	c.memories.Delete(name)
	_, stopped := c.Secrets.Get(ctx, name, nil)
	secrets, err := c.Secrets.Own(ctx, name)
	secrets = slices.DeleteFunc(secrets, func(secret corev1.Secret) bool {
		return !credentials.DeletedWith(&secret, name)
	})
	if len(secrets) == 0 {
		return errors.Join(stopped, err)
	}
	if err := c.Live.Get(ctx, name, &v1.SearchCluster{}); !apierrors.IsNotFound(err) {
		return err
	}
	// A deletion that orphans the nodes keeps what opens their data. Each one that goes brings another pass.
	nodes, err := observe.Live(c.Live,
		&v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}).Nodes(ctx)
	if err != nil || len(nodes.Pods)+len(nodes.Claims) > 0 {
		return err
	}
	for i := range secrets {
		secret := &secrets[i]
		unchanged := client.Preconditions{UID: &secret.UID, ResourceVersion: &secret.ResourceVersion}
		err = errors.Join(err,
			executor.Describe("delete", secret, client.IgnoreNotFound(c.Client.Delete(ctx, secret, unchanged))))
	}
	return err
}
