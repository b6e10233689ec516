package apiserver

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/step"
)

var appliedKinds = regexp.MustCompile(`/(services|poddisruptionbudgets)\b`)

// writeCounter counts requests, since an apply that changes nothing leaves no other trace.
type writeCounter struct {
	http.RoundTripper
	writes atomic.Int64
}

func (c *writeCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet && appliedKinds.MatchString(request.URL.Path) {
		c.writes.Add(1)
	}
	return c.RoundTripper.RoundTrip(request)
}

func startCountedController(t *testing.T, namespace string) *writeCounter {
	transport, err := rest.TransportFor(as("shardwarden-controller"))
	require.NoError(t, err)
	counter := &writeCounter{RoundTripper: transport}
	startController(t, namespace, func(options *manager.Options) {
		options.Client.HTTPClient = &http.Client{Transport: counter}
	})
	return counter
}

// assertAtRest makes whole passes run, by edits that concern no Service and no PodDisruptionBudget.
func (c *writeCounter) assertAtRest(t *testing.T, cluster *v1.SearchCluster) {
	t.Helper()
	pass := func(surge int32) {
		require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.ChangeBudget.MaxSurge = &surge }))
		awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	}
	pass(7)
	before := c.writes.Load()
	pass(8)
	pass(9)
	assert.Equal(t, before, c.writes.Load())
}

func TestTheFirstReleasesServiceIsTakenOver(t *testing.T) {
	for _, creator := range []string{"shardwarden-controller", "a-backup-tool"} {
		t.Run(creator, func(t *testing.T) { takeOverService(t, creator) })
	}
}

func takeOverService(t *testing.T, creator string) {
	cluster := newCluster(newNamespace(t))
	cluster.Spec.Service = v1.Service{Type: corev1.ServiceTypeLoadBalancer, Labels: map[string]string{"kept": "a"}}
	require.NoError(t, api.Create(t.Context(), cluster))
	released := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cluster.Namespace, Name: "logs-http",
			Labels: map[string]string{v1.ClusterLabel: "logs", "kept": "a", "dropped": "b"},
			Annotations: map[string]string{
				"shardwarden.dev/labels": "dropped,kept", "shardwarden.dev/annotations": "dropped", "dropped": "c",
				"shardwarden.dev/load-balancer-class": "",
			},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cluster, v1.GroupVersion.WithKind(v1.Kind))},
		},
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeLoadBalancer,
			Selector: map[string]string{v1.ClusterLabel: "logs", "shardwarden.dev/http": "true"},
			Ports:    []corev1.ServicePort{{Name: "http", Port: 9200, TargetPort: intstr.FromInt32(9200)}},
		},
	}
	require.NoError(t, api.Create(t.Context(), released, client.FieldOwner(creator)))
	meddle(t, released, func(s *corev1.Service) {
		s.Annotations["cloud.example/id"], s.Spec.SessionAffinity = "7", corev1.ServiceAffinityClientIP
	})

	startCountedController(t, cluster.Namespace).assertAtRest(t, cluster)

	taken := get[corev1.Service](t, cluster, "logs-http")
	assert.Equal(t, released.UID, taken.UID)
	assert.Equal(t, released.Spec, taken.Spec, "no address or port is allocated anew")
	assert.Equal(t, "a", taken.Labels["kept"])
	assert.NotContains(t, taken.Labels, "dropped")
	delete(taken.Annotations, step.AppliedHashAnnotation)
	assert.Equal(t, map[string]string{"cloud.example/id": "7"}, taken.Annotations)
	var operations []metav1.ManagedFieldsOperationType
	for _, entry := range taken.ManagedFields {
		if entry.Manager == "shardwarden-controller" {
			operations = append(operations, entry.Operation)
		}
	}
	assert.Equal(t, []metav1.ManagedFieldsOperationType{metav1.ManagedFieldsOperationApply}, operations)

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Service.Labels = nil }))
	eventually(t, func(collect *assert.CollectT) {
		assert.NotContains(collect, get[corev1.Service](collect, cluster, "logs-http").Labels, "kept")
	})
}

// An apply alone would leave each of these edits, or be refused because of it.
func TestManualEditsOfAppliedObjectsArePutBack(t *testing.T) {
	cluster := newCluster(newNamespace(t))
	cluster.Spec.Service = v1.Service{Type: corev1.ServiceTypeNodePort}
	require.NoError(t, api.Create(t.Context(), cluster))
	counter := startCountedController(t, cluster.Namespace)
	counter.assertAtRest(t, cluster)
	service, pdb := get[corev1.Service](t, cluster, "logs-http"),
		get[policyv1.PodDisruptionBudget](t, cluster, "logs-data")

	for _, edit := range []string{
		`service logs-http --type=merge -p {"spec":{"ports":[{"name":"http","port":80}]}}`,
		`service logs-http -p {"spec":{"ports":[{"name":"more","port":81}]}}`,
		`service logs-http -p {"spec":{"publishNotReadyAddresses":true,"selector":{"more":"a"}}}`,
		`service logs-http -p {"spec":{"type":"LoadBalancer","loadBalancerSourceRanges":["10.0.0.0/8"]}}`,
		`pdb logs-data --type=merge -p {"spec":{"minAvailable":null,"maxUnavailable":3}}`,
	} {
		arguments := append([]string{"-n", cluster.Namespace, "patch"}, strings.Fields(edit)...)
		output, err := runKubectl(t.Context(), "", arguments...)
		require.NoError(t, err, output)
		eventually(t, func(collect *assert.CollectT) {
			assert.Equal(collect, service.Spec, get[corev1.Service](collect, cluster, "logs-http").Spec, edit)
			assert.Equal(collect, pdb.Spec, get[policyv1.PodDisruptionBudget](collect, cluster, "logs-data").Spec, edit)
		})
	}
	counter.assertAtRest(t, cluster)
}
