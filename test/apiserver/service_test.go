package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/step"
)

// reshape edits spec.service, and returns the Service once check holds and the controller has no complaint.
func reshape(
	t *testing.T, cluster *v1.SearchCluster, shape v1.Service, check func(*corev1.Service) bool,
) (service *corev1.Service) {
	t.Helper()
	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) { c.Spec.Service = shape }))
	awaitCondition(t, cluster, v1.ConditionReconciling, "PodCreating")
	eventually(t, func(collect *assert.CollectT) {
		service = get[corev1.Service](collect, cluster, "logs-http")
		assert.True(collect, check(service), "%+v", service)
	})
	return service
}

func hasType(kind corev1.ServiceType) func(*corev1.Service) bool {
	return func(service *corev1.Service) bool { return service.Spec.Type == kind }
}

// meddle writes to the Service as a cloud's controller would.
func meddle(t *testing.T, service *corev1.Service, change func(*corev1.Service)) {
	t.Helper()
	before := service.DeepCopy()
	change(service)
	require.NoError(t, api.Patch(t.Context(), service, client.MergeFrom(before)))
}

func TestTheClientServiceFollowsTheSpecAndKeepsWhatIsOthers(t *testing.T) {
	cluster := runningCluster(t, unchanged)
	shape := v1.Service{
		Type: corev1.ServiceTypeLoadBalancer, ExternalTrafficPolicy: corev1.ServiceExternalTrafficPolicyLocal,
		LoadBalancerSourceRanges: []string{"10.0.0.0/8"},
		Labels:                   map[string]string{"team": "search"}, Annotations: map[string]string{
			"example.com/kept": "a, b", "example.com/dropped": "c",
		},
	}
	first := reshape(t, cluster, shape, hasType(corev1.ServiceTypeLoadBalancer))
	assert.Subset(t, first.Annotations, shape.Annotations)
	assert.Subset(t, first.Labels, shape.Labels)
	assert.Equal(t, shape.LoadBalancerSourceRanges, first.Spec.LoadBalancerSourceRanges)
	require.NotZero(t, first.Spec.Ports[0].NodePort)
	require.NotZero(t, first.Spec.HealthCheckNodePort)
	meddle(t, first, func(s *corev1.Service) {
		s.Annotations["cloud.example/id"], s.Labels["cloud.example/pool"] = "7", "a"
	})

	shape.Labels, shape.Annotations = nil, map[string]string{"example.com/kept": "changed"}
	second := reshape(t, cluster, shape, func(s *corev1.Service) bool {
		return s.Annotations["example.com/kept"] == "changed"
	})
	assert.NotContains(t, second.Annotations, "example.com/dropped")
	assert.NotContains(t, second.Labels, "team")
	assert.Equal(t, first.Spec, second.Spec, "no address or port is allocated anew")

	third := reshape(t, cluster, v1.Service{Type: corev1.ServiceTypeNodePort}, hasType(corev1.ServiceTypeNodePort))
	assert.Equal(t, first.Spec.Ports, third.Spec.Ports)
	assert.Equal(t, corev1.ServiceExternalTrafficPolicyCluster, third.Spec.ExternalTrafficPolicy)

	last := reshape(t, cluster, v1.Service{}, hasType(corev1.ServiceTypeClusterIP))
	delete(last.Annotations, step.AppliedHashAnnotation)
	assert.Equal(t, map[string]string{"cloud.example/id": "7"}, last.Annotations)
	assert.Equal(t, "a", last.Labels["cloud.example/pool"])
	assert.Equal(t, first.Spec.ClusterIP, last.Spec.ClusterIP)
	assert.Zero(t, last.Spec.Ports[0].NodePort)
}

func TestALoadBalancersClassCanBeChanged(t *testing.T) {
	cluster := runningCluster(t, func(c *v1.SearchCluster) {
		c.Annotations = map[string]string{v1.AllowAnnotation: "same-load-balancer"}
	})
	for _, class := range []string{"example.com/first", "example.com/second", ""} {
		reshape(t, cluster, v1.Service{Type: corev1.ServiceTypeLoadBalancer, LoadBalancerClass: class},
			func(s *corev1.Service) bool {
				live := s.Spec.LoadBalancerClass
				return s.Spec.Type == corev1.ServiceTypeLoadBalancer &&
					(live == nil && class == "" || live != nil && *live == class)
			})
	}
}

func TestANodePortThatIsTakenIsNamed(t *testing.T) {
	// Kubernetes chooses from the low end of the range last.
	const taken, free = 30001, 30002
	cluster := runningCluster(t, unchanged)
	other := &corev1.Service{
		Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{{Port: 80, NodePort: taken}}},
	}
	other.Namespace, other.Name = cluster.Namespace, "other"
	require.NoError(t, api.Create(t.Context(), other))

	require.NoError(t, update(t, cluster, func(c *v1.SearchCluster) {
		c.Spec.Service = v1.Service{Type: corev1.ServiceTypeNodePort, NodePort: taken}
	}))
	assert.Regexp(t, `Service logs-http.*30001.*already allocated`,
		awaitCondition(t, cluster, v1.ConditionStalled, "WriteRefused"))

	reshape(t, cluster, v1.Service{Type: corev1.ServiceTypeNodePort, NodePort: free}, func(s *corev1.Service) bool {
		return s.Spec.Ports[0].NodePort == free
	})
}
