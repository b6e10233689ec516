package apiserver

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// panickingClient stands for a bug that only the cluster "cursed" brings out.
type panickingClient struct {
	client.Client
	fixed *atomic.Bool
}

func (c panickingClient) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	if strings.HasPrefix(object.GetName(), "cursed-") && !c.fixed.Load() {
		panic("a bug")
	}
	return c.Client.Create(ctx, object, options...)
}

func TestAPanicStopsNoOtherCluster(t *testing.T) {
	namespace := newNamespace(t)
	cursed, healthy := newCluster(namespace), newCluster(namespace)
	cursed.Name = "cursed"
	require.NoError(t, api.Create(t.Context(), cursed))
	var fixed atomic.Bool
	startController(t, namespace, func(options *manager.Options) {
		options.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
			inner, err := client.New(config, options)
			return panickingClient{inner, &fixed}, err
		}
	})
	assert.Contains(t, awaitCondition(t, cursed, v1.ConditionStalled, "InternalError"), "its log has the stack")

	// The one worker has to have survived.
	require.NoError(t, api.Create(t.Context(), healthy))
	awaitCondition(t, healthy, v1.ConditionReconciling, "PodCreating")

	fixed.Store(true)
	require.NoError(t, update(t, cursed, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count = 3 }))
	awaitCondition(t, cursed, v1.ConditionReconciling, "PodCreating")
}

func TestUnrelatedObjectsAreNotCached(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	cluster.Spec.Security.Enabled = nil
	unrelated := metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "unrelated"}
	for _, object := range []client.Object{
		&corev1.Secret{ObjectMeta: unrelated}, &corev1.ConfigMap{ObjectMeta: unrelated}, cluster,
		&corev1.Pod{
			ObjectMeta: unrelated, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "busybox"}}},
		},
	} {
		require.NoError(t, api.Create(t.Context(), object))
	}
	var cached client.Reader
	startController(t, cluster.Namespace, func(options *manager.Options) {
		options.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
			cached = options.Cache.Reader
			return client.New(config, options)
		}
	})
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	addPod(t, cluster, "data", 0, "", cannotPull)

	for _, list := range []client.ObjectList{&corev1.SecretList{}, &corev1.ConfigMapList{}, &corev1.PodList{}} {
		eventually(t, func(collect *assert.CollectT) {
			require.NoError(collect, cached.List(t.Context(), list))
			items, err := meta.ExtractList(list)
			require.NoError(collect, err)
			require.NotEmpty(collect, items)
			for _, item := range items {
				assert.Contains(collect, item.(client.Object).GetName(), "logs-")
				assert.Empty(collect, item.(client.Object).GetManagedFields())
			}
		})
	}
}
