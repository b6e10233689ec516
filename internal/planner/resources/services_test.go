package resources

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// Any difference would be a write in every pass, or a load balancer that is replaced without end.
func TestWhatACloudSetsOnTheServiceIsNoDifference(t *testing.T) {
	port := servicePort("http", 9200)
	for name, inSpec := range map[string]v1.Service{
		"a default class":   {Type: corev1.ServiceTypeLoadBalancer},
		"a rewritten class": {Type: corev1.ServiceTypeLoadBalancer, LoadBalancerClass: "example.com/ours"},
	} {
		shape := func(live, service *corev1.Service) {
			desired, class := nextClientService(live, inSpec)
			shapeClientService(service, desired, class, port)
		}
		live := &corev1.Service{}
		shape(nil, live)
		live.Spec.LoadBalancerClass, live.Spec.Ports[0].NodePort = new("cloud.example/theirs"), 31000

		again := live.DeepCopy()
		shape(live, again)

		assert.Equal(t, live, again, name)
	}
}

func TestAServiceKeepsItsMetadataWhileItsLoadBalancerIsReplaced(t *testing.T) {
	metadata := map[string]string{"team": "search"}
	live := &corev1.Service{Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer}}

	next, _ := nextClientService(live, v1.Service{
		Type: corev1.ServiceTypeLoadBalancer, LoadBalancerClass: "example.com/new", Labels: metadata, Annotations: metadata,
	})

	assert.Equal(t, v1.Service{Labels: metadata, Annotations: metadata}, next)
}
