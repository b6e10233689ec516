package plan

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/names"
)

func (p *planner) keepServices() {
	cluster := p.Cluster.Name
	// Meshes read a port's protocol from its name.
	http, transport := servicePort("http", names.HTTPPort), servicePort("tcp-transport", names.TransportPort)

	p.keepService(names.HTTPService(cluster), func(service *corev1.ServiceSpec) {
		service.Selector = map[string]string{v1.ClusterLabel: cluster, names.HTTPLabel: "true"}
		service.Type, service.PublishNotReadyAddresses = corev1.ServiceTypeClusterIP, false
		service.Ports = []corev1.ServicePort{http}
	})
	p.keepService(names.NodesService(cluster), func(service *corev1.ServiceSpec) {
		headless(service, map[string]string{v1.ClusterLabel: cluster}, http, transport)
	})
	p.keepService(names.DiscoveryService(cluster), func(service *corev1.ServiceSpec) {
		headless(service, map[string]string{v1.ClusterLabel: cluster, names.MasterLabel: "true"}, transport)
	})
}

func (p *planner) keepService(name string, shape func(*corev1.ServiceSpec)) {
	p.addAll(ensure(p, named(p.Services, name), name, func(service *corev1.Service) { shape(&service.Spec) }))
}

// headless lists pods that are not ready too: nodes have to find each other in order to become ready.
func headless(service *corev1.ServiceSpec, selector map[string]string, ports ...corev1.ServicePort) {
	service.ClusterIP, service.PublishNotReadyAddresses = corev1.ClusterIPNone, true
	service.Selector, service.Ports = selector, ports
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port), Protocol: corev1.ProtocolTCP}
}
