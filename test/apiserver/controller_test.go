package apiserver

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/netpolicy"
	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
)

// startController runs the controller on one namespace until the test ends or stop is called.
func startController(t *testing.T, namespace string, changes ...func(*manager.Options)) (stop func()) {
	t.Helper()
	options := manager.Options{
		Scheme: process.Scheme(), Cache: reconcile.CacheOptions(namespace),
		Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	}
	for _, change := range changes {
		change(&options)
	}
	mgr, err := manager.New(as("shardwarden-controller"), options)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, reconcile.AddTo(ctx, mgr, 1))
	require.NoError(t, netpolicy.AddTo(mgr, "shardwarden-system"))
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}

// runningCluster is newCluster, changed and then taken up by a controller.
func runningCluster(t *testing.T, change func(*v1.SearchCluster)) *v1.SearchCluster {
	t.Helper()
	cluster := newCluster(newNamespace(t))
	change(cluster)
	require.NoError(t, api.Create(t.Context(), cluster))
	startController(t, cluster.Namespace)
	return cluster
}

func unchanged(*v1.SearchCluster) {}

// awaitCondition waits until a condition of the current generation is true for a reason, and returns its message.
func awaitCondition(t *testing.T, cluster *v1.SearchCluster, kind, reason string) (message string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		require.NoError(collect, api.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
		condition := meta.FindStatusCondition(cluster.Status.Conditions, kind)
		require.NotNil(collect, condition)
		require.Equal(collect, []any{metav1.ConditionTrue, reason, cluster.Generation},
			[]any{condition.Status, condition.Reason, condition.ObservedGeneration}, condition.Message)
		message = condition.Message
	})
	return message
}

func get[T any, P interface {
	*T
	client.Object
}](t require.TestingT, cluster *v1.SearchCluster, name string) P {
	object := P(new(T))
	require.NoError(t, api.Get(context.Background(), client.ObjectKey{Namespace: cluster.Namespace, Name: name}, object))
	return object
}

func TestANewClusterGetsItsObjects(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")

	set := get[appsv1.StatefulSet](t, cluster, "logs-masters")
	assert.EqualValues(t, 3, *set.Spec.Replicas)
	assert.Equal(t, appsv1.OnDeleteStatefulSetStrategyType, set.Spec.UpdateStrategy.Type)
	assert.Equal(t, appsv1.ParallelPodManagement, set.Spec.PodManagementPolicy)
	assert.True(t, metav1.IsControlledBy(set, cluster))
	assert.Empty(t, set.Spec.VolumeClaimTemplates[0].OwnerReferences)
	assert.Equal(t, "5", set.Annotations["shardwarden.dev/template-revision"])
	assert.True(t,
		*get[corev1.ConfigMap](t, cluster, "logs-masters-"+set.Annotations["shardwarden.dev/input-hash"]).Immutable)
	assert.JSONEq(t, `["logs-masters-0", "logs-masters-1", "logs-masters-2"]`,
		get[corev1.ConfigMap](t, cluster, "logs-bootstrap").Data["masters"])
	assert.Contains(t, get[corev1.ConfigMap](t, cluster, "logs-record").Data["record.json"], `"lastGoodSpec"`)
	assert.EqualValues(t, 9200, get[corev1.Service](t, cluster, "logs-http").Spec.Ports[0].Port)
	assert.Equal(t, v1.PhaseCreating, cluster.Status.Phase)
	assert.False(t, meta.IsStatusConditionTrue(cluster.Status.Conditions, v1.ConditionReady))
}

func TestASpecThatBypassedAdmissionHarmsNothing(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	before := get[appsv1.StatefulSet](t, cluster, "logs-masters")

	t.Run("stored", func(t *testing.T) {
		bypassAdmission(t)
		require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
			c.Spec.Version, c.Spec.NodeSets = "1.3.1", c.Spec.NodeSets[1:]
		}))
	})

	message := awaitCondition(t, cluster, v1.ConditionStalled, "InvalidSpec")
	assert.Contains(t, message, "spec.version: cannot downgrade")
	assert.Contains(t, message, "spec.nodeSets: no node can be elected")
	assert.Equal(t, before.Spec, get[appsv1.StatefulSet](t, cluster, "logs-masters").Spec)

	require.NoError(t, api.Delete(t.Context(), before))
	eventually(t, func(collect *assert.CollectT) {
		assert.Equal(collect, before.Spec, get[appsv1.StatefulSet](collect, cluster, "logs-masters").Spec,
			"the last good spec is still maintained")
	})

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec = newCluster("").Spec
	}), "there is a way back")
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
}

func TestManualEditsArePutBack(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	set, service := get[appsv1.StatefulSet](t, cluster, "logs-data"), get[corev1.Service](t, cluster, "logs-http")

	for _, edit := range []string{
		"set env statefulset/logs-data ADDED=1",
		"set image statefulset/logs-data engine=busybox",
		`patch statefulset logs-data -p {"spec":{"updateStrategy":{"type":"RollingUpdate"}}}`,
		"scale statefulset logs-data --replicas=1",
		"scale statefulset logs-data --replicas=4",
		"label statefulset logs-data shardwarden.dev/cluster-",
		"label statefulset logs-data shardwarden.dev/node-set-",
		"set selector service logs-http a=b",
		"delete service logs-http",
	} {
		output, err := runKubectl(t.Context(), "", append([]string{"-n", cluster.Namespace}, strings.Fields(edit)...)...)
		require.NoError(t, err, output)
		eventually(t, func(collect *assert.CollectT) {
			live := get[appsv1.StatefulSet](collect, cluster, "logs-data")
			assert.Equal(collect, set.Spec, live.Spec, edit)
			assert.Equal(collect, set.Labels, live.Labels, edit)
			assert.Equal(collect, service.Spec.Selector, get[corev1.Service](collect, cluster, "logs-http").Spec.Selector, edit)
		})
	}
}

func TestAnObjectOfSomebodyElsesIsLeftAlone(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	require.NoError(t, api.Create(t.Context(), cluster))
	foreign := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: "logs-record"}}
	require.NoError(t, api.Create(t.Context(), foreign))
	startController(t, cluster.Namespace)

	assert.Contains(t, awaitCondition(t, cluster, v1.ConditionStalled, "NameTaken"), "ConfigMap logs-record")
	assert.Equal(t, foreign.ResourceVersion, get[corev1.ConfigMap](t, cluster, "logs-record").ResourceVersion)
}

func TestANewerOperatorKeepsTheOlderTemplateUntilTheNextEdit(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	require.NoError(t, api.Create(t.Context(), cluster))
	stop := startController(t, cluster.Namespace)
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	stop()
	// Makes the stored revision one that this operator would not render.
	older := get[corev1.ConfigMap](t, cluster,
		"logs-data-"+get[appsv1.StatefulSet](t, cluster, "logs-data").Annotations["shardwarden.dev/input-hash"])
	require.NoError(t, api.Delete(t.Context(), older))
	older.ResourceVersion, older.UID = "", ""
	older.Annotations["shardwarden.dev/template-revision"] = "0"
	older.Data["template.json"] = strings.Replace(older.Data["template.json"], `"terminationGracePeriodSeconds":180`,
		`"terminationGracePeriodSeconds":99`, 1)
	require.NoError(t, api.Create(t.Context(), older))
	awaitGrace := func(replicas, seconds int) {
		eventually(t, func(collect *assert.CollectT) {
			live := get[appsv1.StatefulSet](collect, cluster, "logs-data").Spec
			assert.EqualValues(collect, replicas, *live.Replicas)
			assert.EqualValues(collect, seconds, *live.Template.Spec.TerminationGracePeriodSeconds)
		})
	}

	startController(t, cluster.Namespace)
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.NodeSets[1].Count = 3 }))
	awaitGrace(3, 99)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.Config = &runtime.RawExtension{Raw: []byte(`{"node.attr.a": "b"}`)}
	}))
	awaitGrace(3, 180)
}
