package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

// Node 0 is on host-0, which is well. Each test says what is left of node 1 and host-1.
const (
	goodHost = `{apiVersion: v1, kind: Node, metadata: {name: host-N},
  status: {conditions: [{type: Ready, status: "True"}]}}`
	deadHost = `{apiVersion: v1, kind: Node, metadata: {name: host-1}, spec: {},
  status: {conditions: [{type: Ready, status: Unknown}]}}`
	localVolume = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-N}, spec: {capacity: {storage: 60Gi},
  storageClassName: fast, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Retain,
  claimRef: {name: disk-logs-all-N, uid: first}, nodeAffinity: {required: {nodeSelectorTerms:
    [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [host-N]}]}]}}}}`
	boundPVC = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk-logs-all-N, uid: first},
  spec: {volumeName: pv-N}, status: {phase: Bound}}`
	runningPod = `{apiVersion: v1, kind: Pod, metadata: {labels: {}, name: logs-all-N}, spec: {nodeName: host-N},
  status: {phase: Running}}`
	// stuckPod has a finalizer only because the fake API asks for one.
	stuckPod = `{apiVersion: v1, kind: Pod, spec: {nodeName: host-1}, status: {phase: Running},
  metadata: {labels: {}, name: logs-all-1, deletionTimestamp: "2020-01-01T00:00:00Z", finalizers: [a/b]}}`
	pendingPod = `{apiVersion: v1, kind: Pod, metadata: {labels: {}, name: logs-all-1},
  spec: {volumes: [{name: disk, persistentVolumeClaim: {claimName: disk-logs-all-1}}]},
  status: {phase: Pending, conditions: [{type: PodScheduled, status: "False"}]}}`
	newCluster = `{apiVersion: shardwarden.dev/v1, kind: SearchCluster, metadata: {name: logs},
  spec: {engine: OpenSearch, version: 2.19.1, nodeSets: [{name: all, count: 2, roles: [cluster_manager, data]}]}}`

	deleteHost  = "run: kubectl delete node host-1"
	replaceNode = "kubectl -n shop annotate pvc disk-logs-all-1 --overwrite shardwarden.dev/borrowed- " +
		"shardwarden.dev/replace=true"
)

func asNew(pod string) string {
	return strings.Replace(pod, "labels: {}", "labels: {shardwarden.dev/cluster: logs, shardwarden.dev/node-set: all}", 1)
}

// halfway is an adoption whose old nodes have been told to stop. Its engine has node 0 alone.
type halfway struct {
	*Adoption
	said strings.Builder
	// settings is the last that were sent to the engine.
	settings atomic.Value
}

// stopped numbers the objects as node 1's.
func stopped(t *testing.T, texts ...string) *halfway {
	t.Helper()
	a, _, err := Look(t.Context(), oldWorld(t, admitAll), target, Options{})
	require.NoError(t, err)
	h := &halfway{Adoption: a}
	a.Stopping, a.Done = true, []string{"save", "pull", "protect", "flush"}
	a.Nodes[0].Host, a.Nodes[1].Host = "host-0", "host-1"

	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
			h.settings.Store(string(body))
		}
		_, _ = fmt.Fprint(w, `{"acknowledged": true, "status": "yellow", "cluster_uuid": "the-uuid", "master_node": "id0",
			"nodes": {"id0": {"name": "logs-all-0"}}, "persistent": {}, "transient": {},
			"routing_table": {"indices": {}}, "metadata": {"cluster_coordination": {"last_committed_config": ["id0"]}}}`)
	}))
	t.Cleanup(server.Close)

	const next = "\n---\n"
	objects, err := manifest.Read(strings.NewReader(numbered(goodHost+next+localVolume+next+boundPVC+next, 0) +
		numbered(strings.Join(texts, next), 1)))
	require.NoError(t, err)
	builder := fake.NewClientBuilder().WithScheme(a.API.Scheme())
	for i := range objects {
		builder.WithObjects(&objects[i].Unstructured)
	}
	api := builder.Build()
	a.World = World{
		API: api, Everywhere: api, Namespace: "shop", Poll: time.Millisecond,
		Say: func(line string) { h.said.WriteString(line + "\n") },
		Forward: func(_ context.Context, pod *corev1.Pod, _ int) (uint16, error) {
			if pod.Spec.NodeName != "host-0" {
				return 0, errors.New("no route to host")
			}
			return uint16(server.Listener.Addr().(*net.TCPAddr).Port), nil
		},
	}
	return h
}

func (h *halfway) forbidNodes() {
	h.Everywhere = interceptor.NewClient(h.API.(client.WithWatch), interceptor.Funcs{
		Get: func(_ context.Context, _ client.WithWatch, key client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
			return apierrors.NewForbidden(corev1.Resource("nodes"), key.Name, errors.New("no right"))
		},
	})
}

// waitIn tries a step as a run does, and ends the run at its second try.
func (h *halfway) waitIn(t *testing.T, run func(context.Context) error) error {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tries := 0
	return h.try(ctx, "step", func(ctx context.Context) error {
		if tries++; tries > 1 {
			cancel()
			return ctx.Err()
		}
		return run(ctx)
	})
}

func TestEachWaitNamesADeadHost(t *testing.T) {
	for name, test := range map[string]struct {
		step    func(*Adoption, context.Context) error
		objects []string
	}{
		"stop":     {(*Adoption).stop, []string{stuckPod}},
		"stopNew":  {(*Adoption).stopNew, []string{asNew(stuckPod)}},
		"start":    {(*Adoption).start, []string{newCluster, asNew(stuckPod)}},
		"prove":    {(*Adoption).prove, []string{newCluster, asNew(stuckPod)}},
		"awaitOld": {(*Adoption).awaitOld, []string{stuckPod}},
	} {
		for _, mayReadNodes := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", mayReadNodes), func(t *testing.T) {
				h := stopped(t, append(test.objects, deadHost, localVolume, boundPVC)...)
				if !mayReadNodes {
					h.forbidNodes()
				}

				err := h.waitIn(t, func(ctx context.Context) error { return test.step(h.Adoption, ctx) })

				require.ErrorContains(t, err, deleteHost)
				assert.Contains(t, h.said.String(), "pod logs-all-1 is on host host-1")
				assert.Contains(t, h.said.String(), deleteHost+"\n")
			})
		}
	}
}

func TestWhatHoldsAPod(t *testing.T) {
	edit := func(text, old, changed string) string { return strings.Replace(text, old, changed, 1) }
	now := `"` + time.Now().UTC().Format(time.RFC3339) + `"`
	markedUnready := edit(runningPod, "phase: Running",
		`phase: Running, containerStatuses: [{ready: true}], conditions: [{type: Ready, status: "False"}]`)
	outOfService := edit(deadHost, "spec: {}", "spec: {taints: [{key: node.kubernetes.io/out-of-service}]}")
	waiting := asNew(pendingPod)
	for name, test := range map[string]struct {
		objects   []string
		forbidden bool
		says      string
	}{
		"a slow stop on a good host":    {[]string{stuckPod, goodHost}, false, ""},
		"a host that has been deleted":  {[]string{stuckPod}, false, "Kubernetes removes the pod"},
		"a host that is out of service": {[]string{stuckPod, outOfService}, false, "Kubernetes removes the pod"},
		"somebody else's pod":           {[]string{edit(stuckPod, "logs-all-1", "shop"), deadHost}, false, ""},
		"a full host":                   {[]string{waiting, localVolume, goodHost}, false, ""},
		"a volume on a dead host":       {[]string{waiting, localVolume, deadHost}, false, deleteHost},
		"a volume on a deleted host":    {[]string{waiting, localVolume}, false, replaceNode},
		"a deleted volume":              {[]string{waiting, goodHost}, false, replaceNode},
		"an old node's volume":          {[]string{pendingPod, localVolume}, false, "remove the initial master nodes"},
		"a volume that can move": {[]string{waiting,
			edit(localVolume, "kubernetes.io/hostname, operator: In, values: [host-N]", "zone, operator: In, values: [a]"),
		}, false, ""},

		"unseen: a pod that is starting": {[]string{runningPod}, true, ""},
		"unseen: a pod within its grace": {[]string{edit(stuckPod, `"2020-01-01T00:00:00Z"`, now)}, true, ""},
		"unseen: a pod marked unready":   {[]string{markedUnready}, true, deleteHost},
		"unseen: a pod never taken up":   {[]string{edit(runningPod, "Running", "Pending")}, true, deleteHost},
		"unseen: long unscheduled":       {[]string{waiting, localVolume}, true, replaceNode},
		"unseen: just unscheduled": {[]string{edit(waiting, `"False"`, `"False", lastTransitionTime: `+now), localVolume},
			true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := stopped(t, append(test.objects, boundPVC)...)
			if test.forbidden {
				h.forbidNodes()
			}

			lines := strings.Join(h.LostNodes(t.Context()), "\n")

			assert.Contains(t, lines, test.says)
			assert.Equal(t, test.says == "", lines == "", lines)
		})
	}
}

func TestNoImageIsPulledOnAHostThatIsDown(t *testing.T) {
	for name, test := range map[string]struct {
		objects   []string
		forbidden bool
		// first is node 0's host.
		first string
		hosts []string
	}{
		"a good host":               {objects: []string{goodHost}, hosts: []string{"host-0", "host-1"}},
		"a dead host":               {objects: []string{deadHost}, hosts: []string{"host-0"}},
		"a deleted host":            {hosts: []string{"host-0"}},
		"no other host":             {objects: []string{deadHost}, first: "host-1", hosts: []string{""}},
		"unseen: nothing is amiss":  {forbidden: true, hosts: []string{"host-0", "host-1"}},
		"unseen: a pod never stops": {objects: []string{stuckPod}, forbidden: true, hosts: []string{"host-0"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := stopped(t, test.objects...)
			h.Nodes[0].Host = cmp.Or(test.first, h.Nodes[0].Host)
			if test.forbidden {
				h.forbidNodes()
			}

			require.ErrorContains(t, h.pullOld(t.Context()), "is pulling its images")

			pods, err := h.allPods(t.Context())
			require.NoError(t, err)
			var hosts []string
			for _, pod := range pods {
				if !h.isOld(pod) {
					hosts = append(hosts, pod.Spec.NodeName)
				}
			}
			assert.Equal(t, test.hosts, hosts)
		})
	}
}

func TestAPullDoesNotWaitForAHostThatDiesMeanwhile(t *testing.T) {
	const puller = `{apiVersion: v1, kind: Pod, metadata: {name: logs-pull-old-N}, spec: {nodeName: host-N}, status: {}}`
	done := strings.Replace(numbered(puller, 0), "{}}", "{containerStatuses: [{state: {terminated: {}}}]}}", 1)

	assert.NoError(t, stopped(t, done, puller, deadHost).pullOld(t.Context()))
}

func TestReplicasAreHeldOnlyForNodesThatCanCome(t *testing.T) {
	for name, test := range map[string]struct {
		step func(*Adoption, context.Context) error
		as   func(string) string
	}{
		"start":    {(*Adoption).start, asNew},
		"awaitOld": {(*Adoption).awaitOld, strings.Clone},
	} {
		t.Run(name, func(t *testing.T) {
			objects := []string{newCluster, test.as(numbered(runningPod, 0)), test.as(pendingPod), localVolume, boundPVC}
			slow, lost := stopped(t, append(objects, goodHost)...), stopped(t, objects...)

			require.ErrorContains(t, test.step(slow.Adoption, t.Context()), "1 of 2 nodes have joined")
			assert.Nil(t, slow.settings.Load())
			require.NoError(t, test.step(lost.Adoption, t.Context()))
			assert.JSONEq(t, `{"persistent": {"cluster.routing.allocation.enable": null}}`, lost.settings.Load().(string))
		})
	}
}

func TestTheEngineIsNotAskedThroughADeadHost(t *testing.T) {
	first := strings.ReplaceAll(numbered(runningPod, 0), "host-0", "host-1")
	second := strings.ReplaceAll(runningPod, "host-N", "host-0")

	assert.NoError(t, stopped(t, first, second, deadHost).awaitOld(t.Context()))
}
