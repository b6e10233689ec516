//go:build e2e && long

package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/figure"
)

func TestAvailabilityOfADrainWhenTheLeaderCrashes(t *testing.T) {
	figure.Outcome(t, "Availability: a drain whose leading controller crashes ends")
	t.Cleanup(func() { scaleController(t, "1") })
	scaleController(t, "2")
	c := startCluster(t, nodeSet("nodes", 1), nodeSet("data", 1, "data"))
	c.createIndex("events", 4, 0)
	c.call(t, http.MethodPut, "/pinned",
		`{"settings": {"number_of_replicas": 0, "routing.allocation.require._name": "logs-data-0"}}`, nil)
	c.awaitGreen()
	require.Contains(t, c.indicesOn(t, "logs-data-0"), "events")
	c.startTraffic("events", "pinned")
	pods := c.watchPods()

	c.apply(setCount("data", 0))
	assert.Contains(t, c.awaitStalled("Drained"), "cannot leave logs-data-0")
	eventually(t, "all but the pinned shard have moved", func(t *assert.CollectT) {
		assert.Equal(t, []string{"pinned"}, c.indicesOn(t, "logs-data-0"))
	})

	leader, _ := controllerLease(t.Context(), t)
	replicas := operatorPods(t.Context(), t, "controller")
	require.Len(t, replicas, 2)
	require.Contains(t, replicas, leader)
	crash(t, replicas[leader])
	holder, abandoned := controllerLease(t.Context(), t)
	require.Equal(t, leader, holder, "the lease must not be released")
	// Neither the crashed pod nor a replacement is left to compete with the standby.
	kubectl(t, "-n", operatorNamespace, "delete", "pod", leader, "--grace-period=0", "--force")
	scaleController(t, "1")
	delete(replicas, leader)

	eventually(t, "the standby leads, and has looked at the cluster", func(t *assert.CollectT) {
		holder, _ := controllerLease(c.t.Context(), t)
		require.Contains(t, replicas, holder)
		assert.Regexp(t, `reconcile_total\{controller="searchcluster",result="requeue_after"\} [1-9]`, controllerMetrics(c))
	})
	_, taken := controllerLease(t.Context(), t)
	t.Log("the lease was taken", taken.AcquireTime.Sub(abandoned.RenewTime.Time).Round(time.Second),
		"after its last renewal")
	assert.Empty(t, pods.stops(), "a node that holds a shard stays")
	assert.Equal(t, []string{"pinned"}, c.indicesOn(t, "logs-data-0"))

	c.call(t, http.MethodPut, "/pinned/_settings", `{"index.routing.allocation.require._name": null}`, nil)
	c.awaitGreen()

	assert.Equal(t, []string{"logs-data-0"}, pods.stops())
	assert.Zero(t, restarts(c.pods(t)))
	assert.Equal(t, []string{"data-logs-nodes-0"}, c.pvcs())
	c.assertNothingLost()
	c.assertNoTrace()
}

func scaleController(t testing.TB, replicas string) {
	t.Helper()
	kubectl(t, "-n", operatorNamespace, "scale", "deployment/shardwarden-controller", "--replicas="+replicas)
	kubectl(t, "-n", operatorNamespace, "rollout", "status", "deployment/shardwarden-controller", "--timeout=5m")
}

// controllerLease returns the lease, and the name of the pod that holds it.
func controllerLease(ctx context.Context, t require.TestingT) (string, coordinationv1.LeaseSpec) {
	var lease coordinationv1.Lease
	require.NoError(t, api.Get(ctx, client.ObjectKey{Namespace: operatorNamespace, Name: names.Controller}, &lease))
	pod, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
	return pod, lease.Spec
}

// crash aborts the controller in a pod. Even a forced deletion would let it release its lease first.
func crash(t testing.TB, pod *corev1.Pod) {
	t.Helper()
	before := pod.Status.ContainerStatuses[0].ContainerID
	patch := client.StrategicMergeFrom(pod.DeepCopy())
	pod.Spec.EphemeralContainers = []corev1.EphemeralContainer{{
		TargetContainerName: "controller",
		EphemeralContainerCommon: corev1.EphemeralContainerCommon{
			Name: "crash", Image: "busybox", ImagePullPolicy: corev1.PullIfNotPresent,
			Command: []string{"sh", "-c", "kill -ABRT 1"},
			SecurityContext: &corev1.SecurityContext{
				RunAsUser: new(int64(65532)), AllowPrivilegeEscalation: new(false),
				Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		},
	}}
	require.NoError(t, api.SubResource("ephemeralcontainers").Patch(t.Context(), pod, patch))
	eventually(t, "the leader has crashed", func(collect *assert.CollectT) {
		var now corev1.Pod
		require.NoError(collect, api.Get(t.Context(), client.ObjectKeyFromObject(pod), &now))
		status := now.Status.ContainerStatuses[0]
		assert.True(collect, status.State.Running == nil || status.ContainerID != before)
	})
}

// indicesOn names the index of each shard on a node.
func (c *cluster) indicesOn(t require.TestingT, node string) (indices []string) {
	var shards []struct{ Index, Node string }
	c.call(t, http.MethodGet, "/_cat/shards/events,pinned?format=json&h=index,node", "", &shards)
	for _, shard := range shards {
		// A shard that is moving has "from -> to" here.
		if strings.HasPrefix(shard.Node, node) {
			indices = append(indices, shard.Index)
		}
	}
	return indices
}
