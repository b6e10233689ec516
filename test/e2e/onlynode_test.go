//go:build e2e && long

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestTheOnlyNodeIsNotStoppedInVain(t *testing.T) {
	t.Parallel()
	c := newCluster(t, nodeSet("nodes", 1)).withRepository()
	c.start()
	c.fillIndex("events", 1, 4)

	_ = t.Run("for a pod that no host can take", func(t *testing.T) { askForTooMuchMemory(c.in(t)) }) &&
		t.Run("during a snapshot", func(t *testing.T) { restartDuringSnapshot(c.in(t)) }) &&
		t.Run("with a deleted PVC", func(t *testing.T) { deleteTheOnlyPVC(c.in(t)) })
}

func askForTooMuchMemory(c *cluster) {
	setMemory := func(amount string) func(*v1.SearchClusterSpec) {
		return func(spec *v1.SearchClusterSpec) {
			spec.NodeSet("nodes").Resources.Limits[corev1.ResourceMemory] = resource.MustParse(amount)
		}
	}
	pods := c.watchPods()

	c.apply(setMemory("900Gi"))

	assert.Contains(c.t, c.awaitGate("HostFits"), "memory")
	c.requireNoStop(pods)
	assert.Equal(c.t, 40, c.count("events"))
	c.apply(setMemory("1536Mi"))
	c.awaitGreen()
	assert.Empty(c.t, pods.stops())
}

func restartDuringSnapshot(c *cluster) {
	t := c.t
	startSnapshot := func(name, bytesPerSecond string) (state func() string) {
		c.call(t, http.MethodPut, "/_snapshot/"+name, `{"type": "fs", "settings":
			{"location": "/snapshots/`+name+`", "max_snapshot_bytes_per_sec": "`+bytesPerSecond+`"}}`, nil)
		c.call(t, http.MethodPut, "/_snapshot/"+name+"/by-hand", "", nil)
		return func() string {
			var reply struct{ Snapshots []struct{ State string } }
			c.call(t, http.MethodGet, "/_snapshot/"+name+"/by-hand", "", &reply)
			require.Len(t, reply.Snapshots, 1)
			return reply.Snapshots[0].State
		}
	}
	pods := c.watchPods()

	state := startSnapshot("slow", "50kb")
	c.apply(setAttribute("nodes", "once"))
	assert.Contains(t, c.awaitGate("SnapshotRunning"), "by-hand")
	c.awaitGreen()
	assert.Equal(t, "SUCCESS", state())
	assert.Len(t, pods.stops(), 1)

	t.Log("the gate can be overridden")
	startSnapshot("endless", "2kb")
	c.apply(setAttribute("nodes", "twice"))
	c.awaitGate("SnapshotRunning")
	c.annotate(v1.SkipGateAnnotation, "SnapshotRunning")
	c.awaitGreen()
	assert.Len(t, pods.stops(), 2)
	c.annotate(v1.SkipGateAnnotation, "")
}

func deleteTheOnlyPVC(c *cluster) {
	t := c.t
	pods := c.watchPods()

	c.kubectl("delete", "pvc", "data-logs-nodes-0", "--wait=false")

	message := c.awaitNotReady("VolumeDeleted")
	assert.Contains(t, message, "data-logs-nodes-0")
	assert.Contains(t, message, "Retain", "how to save the volume")
	eventually(t, "an eviction is refused", func(t *assert.CollectT) {
		assert.ErrorContains(t, c.tryEviction("logs-nodes-0"), "disruption budget")
	})
	c.apply(setAttribute("nodes", "thrice"))
	c.awaitStalled("VolumeDeleted")
	c.requireNoStop(pods)
	assert.Equal(t, 40, c.count("events"))

	t.Log("the steps of docs/tasks/volumes.md save the volume, and the restart goes ahead")
	var deleted corev1.PersistentVolumeClaim
	require.NoError(t, api.Get(t.Context(), client.ObjectKey{Namespace: c.namespace, Name: "data-logs-nodes-0"}, &deleted))
	setReclaimPolicy := func(policy string) {
		kubectl(t, "patch", "pv", deleted.Spec.VolumeName, "-p", `{"spec": {"persistentVolumeReclaimPolicy": "`+policy+`"}}`)
	}
	setReclaimPolicy("Retain")
	c.kubectl("patch", "pvc", deleted.Name, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	kubectl(t, "patch", "pv", deleted.Spec.VolumeName, "--type=json",
		"-p", `[{"op": "remove", "path": "/spec/claimRef/uid"}]`)
	require.NoError(t, api.Create(t.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: deleted.Name, Labels: deleted.Labels}, Spec: deleted.Spec,
	}))
	c.kubectl("wait", "--for=jsonpath={.status.phase}=Bound", "pvc/"+deleted.Name, "--timeout=5m")
	setReclaimPolicy("Delete")
	c.awaitGreen()
	assert.Len(t, pods.stops(), 1)
	assert.Equal(t, 40, c.count("events"))
}
