package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

const (
	oldPod = `spec: {nodeName: host, securityContext: {runAsUser: 1000},
  volumes: [{name: disk, persistentVolumeClaim: {claimName: disk-logs-all-N}}],
  containers: [{name: main, image: 'opensearchproject/opensearch:2.19.1',
    env: [{name: OPENSEARCH_INITIAL_ADMIN_PASSWORD, value: hunter2}],
    volumeMounts: [{name: disk, mountPath: /usr/share/opensearch/data}]}]}`
	oldStatefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: logs-all, uid: set},
  spec: {replicas: 2, volumeClaimTemplates: [{metadata: {name: disk}}], template: {spec: {containers: [{name: main,
    image: 'opensearchproject/opensearch:2.19.1',
    volumeMounts: [{name: disk, mountPath: /usr/share/opensearch/data}]}]}}}}`
	oldNode = `
---
{apiVersion: v1, kind: Pod, metadata: {name: logs-all-N, ownerReferences: [{uid: set, controller: true}]},
  ` + oldPod + `,
  status: {phase: Running, podIPs: [{ip: 10.0.0.N}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk-logs-all-N},
  spec: {volumeName: pv-N, storageClassName: fast, resources: {requests: {storage: 5NGi}}}, status: {phase: Bound}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-N}, spec: {hostPath: {path: /N}}}`
	nodeInfo = `"idN": {"name": "logs-all-N", "ip": "10.0.0.N", "version": "2.19.1", "roles": ["cluster_manager", "data"],
  "plugins": [{"name": "analysis-icu"}], "jvm": {"mem": {"heap_max_in_bytes": 536870912}},
  "modules": [{"name": "transport-netty4", "opensearch_version": "2.19.1"}],
  "settings": {"path.home": "/usr/share/opensearch", "http.type": "netty4", "node.attr.machine": "host",
    "node.attr.rack": "rN", "search.max_buckets": "5"}}`
)

func numbered(text string, n int) string {
	number := fmt.Sprint(n)
	return strings.NewReplacer("-N", "-"+number, ".N", "."+number, "5N", "5"+number, "/N", "/"+number, "idN", "id"+number,
		"rN", "r"+number).Replace(text)
}

// oldWorld is a secured cluster of two nodes. Each pair of texts changes its objects and its engine's replies.
func oldWorld(t *testing.T, admit func(*v1.SearchCluster) error, replace ...string) World {
	t.Helper()
	edit := strings.NewReplacer(replace...).Replace
	replies := map[string]string{
		"/_nodes/settings,plugins,jvm": `{"nodes": {` + numbered(nodeInfo, 0) + "," + numbered(nodeInfo, 1) + `}}`,
		"/_cluster/health":             `{"status": "green"}`,
		"/_nodes/_local/process":       `{}`,
		"/_cluster/settings":           `{"transient": {"logger.a": "debug"}, "persistent": {}}`,
		"/_cluster/state/metadata/shardwarden-no-index-*": `{"metadata":
			{"cluster_coordination": {"last_committed_config": ["id0"]}}}`,
		"/_cluster/state/master_node,blocks,nodes,routing_table,customs,version": `{
			"cluster_uuid": "the-uuid", "master_node": "id0",
			"nodes": {"id0": {"name": "logs-all-0"}, "id1": {"name": "logs-all-1"}},
			"routing_table": {"indices": {"orders": {"shards":
				{"0": [{"state": "STARTED", "primary": true, "node": "id0"}]}}}}}`,
		"/_all/_settings/index.routing.allocation.*": `{"orders": {"settings": {}}}`,
		"/_plugins/_security/api/internalusers":      `{"readall": {"description": "Demo readall user"}, "logstash": {}}`,
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		if user, password, _ := r.BasicAuth(); user != "admin" || password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = fmt.Fprint(w, edit(cmp.Or(replies[r.URL.Path], "{}")))
	}))
	t.Cleanup(server.Close)

	objects, err := manifest.Read(strings.NewReader(edit(oldStatefulSet + numbered(oldNode, 0) + numbered(oldNode, 1))))
	require.NoError(t, err)
	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(clientgoscheme.AddToScheme(scheme), v1.AddToScheme(scheme)))
	builder := fake.NewClientBuilder().WithScheme(scheme).WithInterceptorFuncs(interceptor.Funcs{
		Create: func(_ context.Context, _ client.WithWatch, object client.Object, options ...client.CreateOption) error {
			assert.Contains(t, options, client.DryRunAll)
			return admit(object.(*v1.SearchCluster))
		},
	})
	for i := range objects {
		builder.WithObjects(&objects[i].Unstructured)
	}
	api := builder.Build()
	return World{API: api, Everywhere: api, Forward: func(context.Context, *corev1.Pod, int) (uint16, error) {
		return uint16(server.Listener.Addr().(*net.TCPAddr).Port), nil
	}}
}

func admitAll(*v1.SearchCluster) error { return nil }

var target = Target{statefulSetKind, "logs-all"}

func TestTheManifestComesFromWhatRuns(t *testing.T) {
	a, findings, err := Look(t.Context(), oldWorld(t, admitAll), target, Options{})

	require.NoError(t, err)
	assert.JSONEq(t, `{"engine": "OpenSearch", "version": "2.19.1", "nodeSets": [{"name": "all", "count": 2,
		"roles": ["cluster_manager", "data"], "heap": "512Mi", "plugins": ["analysis-icu"],
		"storage": {"size": "50Gi", "storageClassName": "fast", "claimTemplateName": "disk"},
		"config": {"node.attr.machine": "${SHARDWARDEN_HOST}", "search.max_buckets": "5"}}]}`,
		string(rawOf(findings.Manifest["spec"]).Raw))
	assert.Equal(t, []string{
		"transient settings, which no full stop keeps: logger.a",
		"the setting node.attr.rack: it differs among the nodes of logs-all",
	}, findings.Dropped)
	assert.Equal(t, []string{"readall"}, findings.DemoUsers)
	assert.NotContains(t, fmt.Sprint(findings, a.Steps()), "hunter2")
	assert.Equal(t, node{
		Pod: "logs-all-1", Host: "host", StatefulSet: "logs-all", Set: "all",
		PVC: "disk-logs-all-1", NewPVC: "disk-logs-all-1", Volume: "pv-1", Plugins: []string{"analysis-icu"},
	}, a.Nodes[1])
}

func TestWhatCannotBeAdoptedIsRefused(t *testing.T) {
	for name, test := range map[string]struct{ old, changed, says string }{
		"a red cluster": {`"STARTED", "primary": true, "node": "id0"`, `"UNASSIGNED", "primary": true`,
			"index orders lacks a primary"},
		"mixed versions": {`0.1", "version": "2.19.1"`, `0.1", "version": "2.18.0"`, "finish that upgrade"},
		"no volume": {"persistentVolumeClaim: {claimName: disk-logs-all-1}", "emptyDir: {}",
			"a stop would lose it"},
		"a subPath": {"mountPath:", "subPath: a, mountPath:", "in a directory of PVC"},
		"data below the mount": {`"http.type": "netty4"`, `"path.data": "/usr/share/opensearch/data/a"`,
			"in a directory of PVC"},
		"two data paths":    {`"http.type": "netty4"`, `"path.data": ["/a", "/b"]`, "several data directories"},
		"a shared PVC":      {"claimName: disk-logs-all-1", "claimName: disk-logs-all-0", "share the PVC"},
		"a lost PVC":        {"phase: Bound", "phase: Lost", "deleted or lost"},
		"a pod that is out": {"replicas: 2", "replicas: 3", "it asks for 3"},
		"a node elsewhere": {`{"nodes": {"id0"`, `{"nodes": {"x": {"name": "far", "version": "2.19.1"}, "id0"`,
			`node "far" is not a pod`},
		"a tag that moves": {"opensearchproject/opensearch:2.19.1", "example.com/ours:latest", "may have moved on"},
		"another program's Secret": {"{apiVersion: apps/v1",
			"{apiVersion: v1, kind: Secret, metadata: {name: logs-ca}}\n---\n{apiVersion: apps/v1",
			"may be another program's"},
		"a wrong password":    {"hunter2", "hunter3", "--login-secret"},
		"no password":         {"OPENSEARCH_INITIAL", "OTHER", "--login-secret"},
		"another user's host": {"runAsUser: 1000", "runAsUser: 1001", "does not apply fsGroup"},
		"another controller": {"uid: set},\n", "uid: set, ownerReferences: [{kind: Other, name: a, uid: b, controller: " +
			"true}]},\n",
			"would make it again"},
		"a filter by an attribute that goes": {`{"settings": {}}`,
			`{"settings": {"index.routing.allocation.require.rack": "r0"}}`,
			"of index orders goes by the attribute rack"},
		"awareness of an attribute that goes": {`"persistent": {}`,
			`"persistent": {"cluster.routing.allocation.awareness.attributes": "machine,rack"}`, "the attribute rack"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := Look(t.Context(), oldWorld(t, admitAll, test.old, test.changed), target, Options{})

			require.ErrorAs(t, err, &Refusal{})
			assert.ErrorContains(t, err, test.says)
		})
	}
}

func TestTheVendorsTagThatMovesIsPinned(t *testing.T) {
	a, _, err := Look(t.Context(), oldWorld(t, admitAll, "opensearch:2.19.1", "opensearch:2"), target, Options{})

	require.NoError(t, err)
	assert.Equal(t, "opensearchproject/opensearch:2.19.1", a.Cluster.Spec.Image)
}

func TestNothingIsStoppedOnceAPVCHasBeenDeleted(t *testing.T) {
	a, _, err := Look(t.Context(), oldWorld(t, admitAll), target, Options{})
	require.NoError(t, err)
	require.NoError(t, a.API.Delete(t.Context(),
		&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "disk-logs-all-1"}}))

	for _, run := range []func(context.Context) error{a.protect, a.stop, a.start} {
		assert.ErrorContains(t, run(t.Context()), "PVC disk-logs-all-1 has been deleted")
	}
}

func TestAnEditedManifestHasToKeepTheNodes(t *testing.T) {
	world := oldWorld(t, admitAll)
	printed, _, err := Look(t.Context(), world, target, Options{})
	require.NoError(t, err)
	for says, edit := range map[string]func(*v1.SearchCluster){
		"keep the name":      func(c *v1.SearchCluster) { c.Name = "other" },
		"upgrade afterwards": func(c *v1.SearchCluster) { c.Spec.Version = "3.4.0" },
		"a count of 2":       func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Count = 1 },
		"its roles":          func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Roles = []string{"cluster_manager"} },
		"kind of storage":    func(c *v1.SearchCluster) { c.Spec.NodeSets[0].Storage = v1.Storage{Ephemeral: true} },
		"stay as it is":      func(c *v1.SearchCluster) { c.Spec.Security.Enabled = new(false) },
		"does not exist":     func(c *v1.SearchCluster) { c.Spec.SecureSettings = []v1.SecureSettings{{SecretName: "a"}} },
	} {
		edited := printed.Cluster.DeepCopy()
		edit(edited)

		_, _, err := Look(t.Context(), world, target, Options{Manifest: edited})

		assert.ErrorContains(t, err, says)
	}
}

func TestAdmissionMayRefuseOnlyTheNamesThatAreGivenUp(t *testing.T) {
	refusing := func(messages ...string) func(*v1.SearchCluster) error {
		status := metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
			Details: &metav1.StatusDetails{}}
		for _, message := range messages {
			status.Details.Causes = append(status.Details.Causes, metav1.StatusCause{Message: message})
		}
		return func(*v1.SearchCluster) error { return &apierrors.StatusError{ErrStatus: status} }
	}
	const ours, others = "is taken by StatefulSet logs-all; choose another", "is taken by Service logs-http; choose " +
		"another"

	_, _, err := Look(t.Context(), oldWorld(t, refusing(ours)), target, Options{})
	require.NoError(t, err)

	_, findings, err := Look(t.Context(), oldWorld(t, refusing(ours, others)), target, Options{})
	require.ErrorContains(t, err, others)
	assert.NotContains(t, err.Error(), ours)
	assert.NotNil(t, findings.Manifest)
}

func TestTheOpenSearchOperatorHasToBeStopped(t *testing.T) {
	operator := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: "operator"}}
	operator.Spec.Template.Spec.Containers = []corev1.Container{{Image: "opensearchproject/opensearch-operator:3.0.0"}}
	operator.Status.Replicas = 1
	a := &Adoption{World: World{Everywhere: fake.NewClientBuilder().WithObjects(operator).Build()}, journal: &journal{}}
	a.Owner.Kind = openSearchKind

	_, err := a.checkOperatorStopped(t.Context())

	assert.ErrorContains(t, err, "kubectl scale deployment operator -n system --replicas=0")
}
