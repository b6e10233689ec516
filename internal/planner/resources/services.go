package resources

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// classAnnotation is the load balancer class that came from the spec. A cloud's webhook may set one too.
const classAnnotation = names.Prefix + "load-balancer-class"

func ensureServices(c *cluster) *step.Output {
	out, name, live := step.NewOutput(decision.ForServices), c.Name(), c.Observed().Services
	ensure := func(service string, shape func(*corev1.Service), exclusive ...string) {
		out.Add(step.Upkeep(step.ApplyOwned(c.Owner(), step.Find(live, service), service, shape, exclusive...)...))
	}
	// Meshes read a port's protocol from its name.
	http, transport := servicePort("http", names.HTTPPort), servicePort("tcp-transport", names.TransportPort)
	if security := c.Spec().Security; security.IsEnabled() && !security.PlainHTTP() {
		http.Name = "https"
	}

	main := names.HTTPService(name)
	out.Add(step.Upkeep(ClientService(c.Owner(), step.Find(live, main), main, c.Spec().Service,
		names.ServiceSelector(name, &v1.ExtraService{}), http)...))
	ensureExtraServices(c, out, http)
	ensure(names.NodesService(name), func(service *corev1.Service) {
		headless(&service.Spec, map[string]string{v1.ClusterLabel: name}, http, transport)
	}, "ports")
	ensure(names.DiscoveryService(name), func(service *corev1.Service) {
		headless(&service.Spec, map[string]string{v1.ClusterLabel: name, names.MasterLabel: "true"}, transport)
	}, "ports")
	return out
}

// ClientService returns the write, if any, that gives a Service the shape that the user has chosen. live may be nil.
func ClientService(
	owner step.Owner, live *corev1.Service, name string, inSpec v1.Service, selector map[string]string,
	port corev1.ServicePort,
) []step.Action {
	desired, class := nextClientService(live, inSpec)
	return step.ApplyOwned(owner, live, name, func(service *corev1.Service) {
		service.Spec.Selector = selector
		shapeClientService(service, desired, class, port)
	}, "ports", "publishNotReadyAddresses", "loadBalancerSourceRanges")
}

// nextClientService is what the Service becomes in this pass, and the load balancer class to write, if any. A class
// is immutable, so a load balancer keeps the one that it has.
func nextClientService(live *corev1.Service, inSpec v1.Service) (next v1.Service, class string) {
	staysLoadBalancer := live != nil && live.Spec.Type == corev1.ServiceTypeLoadBalancer && inSpec.Type == live.Spec.Type
	if !staysLoadBalancer {
		return inSpec, inSpec.LoadBalancerClass
	}
	liveClass := ptr.Deref(live.Spec.LoadBalancerClass, "")
	switch {
	case inSpec.LoadBalancerClass != live.Annotations[classAnnotation] && inSpec.LoadBalancerClass != liveClass:
		// This pass gives the load balancer up, and the next asks for the new one. Until then the Service is
		// closed, since a bare node port would ignore the source ranges.
		return v1.Service{Labels: inSpec.Labels, Annotations: inSpec.Annotations}, ""
	case inSpec.LoadBalancerClass == "":
		return inSpec, ""
	}
	return inSpec, liveClass
}

// shapeClientService leaves alone what Kubernetes has allocated. When the type changes, the API server
// itself drops the fields that the new one cannot have.
func shapeClientService(service *corev1.Service, desired v1.Service, class string, port corev1.ServicePort) {
	SetListedMetadata(&service.ObjectMeta, nil, nil) // an earlier release kept lists of its keys
	service.Labels = step.With(service.Labels, desired.Labels)
	service.Annotations = step.With(service.Annotations, desired.Annotations)
	delete(service.Annotations, classAnnotation)
	if desired.LoadBalancerClass != "" {
		service.Annotations[classAnnotation] = desired.LoadBalancerClass
	}

	spec := &service.Spec
	spec.Type, spec.PublishNotReadyAddresses = cmp.Or(desired.Type, corev1.ServiceTypeClusterIP), false
	spec.LoadBalancerSourceRanges = slices.Clone(desired.LoadBalancerSourceRanges)
	if class != "" {
		spec.LoadBalancerClass = &class
	}
	if desired.IsExternal() {
		spec.ExternalTrafficPolicy = cmp.Or(desired.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		port.NodePort = desired.NodePort
		if i := slices.IndexFunc(spec.Ports, func(live corev1.ServicePort) bool { return live.Port == port.Port }); i >= 0 {
			port.NodePort = cmp.Or(port.NodePort, spec.Ports[i].NodePort)
		}
	}
	spec.Ports = []corev1.ServicePort{port}
}

// headless lists pods that are not ready too: nodes have to find each other in order to become ready.
func headless(service *corev1.ServiceSpec, selector map[string]string, ports ...corev1.ServicePort) {
	service.ClusterIP, service.PublishNotReadyAddresses = corev1.ClusterIPNone, true
	service.Selector, service.Ports = selector, ports
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port), Protocol: corev1.ProtocolTCP}
}
