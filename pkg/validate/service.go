package validate

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

var serviceRules = []rule{
	{"service-metadata", eachService(serviceMetadata), firm,
		"A Service label or annotation that is invalid or the operator's own, or more than 64 KiB of annotations."},
	{"service-fields", eachService(serviceFields), firm,
		"A Service field that its type cannot have, a malformed load balancer class, or a source range that is no network."},
	{"node-port", eachService(nodePort), overridable, "A node port outside Kubernetes' default range, 30000 to 32767."},
	{"same-load-balancer", eachService(sameLoadBalancer), overridable,
		"Another class for a load balancer, which replaces it and its address."},
	{"open-service", eachService(openService), advisory,
		"A Service without security, or without TLS, that is opened to clients outside Kubernetes."},
	{"extra-services", extraServices, firm,
		"In `services`: a name that the operator uses, or a node set that does not exist. Two Services with one node port."},
}

const (
	// maxServiceAnnotationBytes leaves room for others' annotations, and for the spec in the record.
	maxServiceAnnotationBytes = 64 << 10

	firstNodePort, lastNodePort = 30000, 32767
)

// service is one whose shape the user chooses. The name of spec.service is empty.
type service struct {
	*v1.Service
	name string
	path *field.Path
	tls  bool
}

func (s service) sameAs(other service) bool { return s.name == other.name }

// servicesOf takes nil for a spec.
func servicesOf(spec *v1.SearchClusterSpec) []service {
	if spec == nil {
		return nil
	}
	tls := !spec.Security.PlainHTTP()
	all := []service{{&spec.Service, "", specPath.Child("service"), tls}}
	for i := range spec.Services {
		all = append(all, service{&spec.Services[i].Service, spec.Services[i].Name, specPath.Child("services").Index(i), tls})
	}
	if spec.Dashboards != nil {
		all = append(all, service{&spec.Dashboards.Service, "/dashboards", dashboardsPath.Child("service"),
			spec.DashboardsTLS()})
	}
	return all
}

func eachService(check func(*edit, service)) func(*edit) {
	return func(e *edit) {
		for _, one := range servicesOf(e.spec) {
			check(e, one)
		}
	}
}

func serviceMetadata(e *edit, service service) {
	labels, annotations := service.path.Child("labels"), service.path.Child("annotations")
	size := 0
	for _, key := range slices.Sorted(maps.Keys(service.Labels)) {
		if key == "app.kubernetes.io/managed-by" {
			e.refuse(labels, "%s is the operator's own; remove it", key)
		}
		serviceKey(e, labels, key, metavalidation.ValidateLabels(map[string]string{key: service.Labels[key]}, labels))
	}
	for _, key := range slices.Sorted(maps.Keys(service.Annotations)) {
		size += len(key) + len(service.Annotations[key])
		serviceKey(e, annotations, key, apivalidation.ValidateAnnotations(map[string]string{key: ""}, annotations))
	}
	if size > maxServiceAnnotationBytes {
		e.refuse(annotations, "hold %d bytes; keep them to %d", size, maxServiceAnnotationBytes)
	}
}

func serviceKey(e *edit, path *field.Path, key string, invalid field.ErrorList) {
	switch {
	case len(invalid) > 0:
		e.refuse(path, "the entry %.100q is invalid: %s", shown(key), invalid[0].Detail)
	case strings.HasPrefix(key, names.Prefix):
		e.refuse(path, "%s is the operator's own; use a key without %s", key, names.Prefix)
	}
}

func serviceFields(e *edit, service service) {
	needs := func(name string, isSet, fits bool, types string) {
		if isSet && !fits {
			e.refuse(service.path.Child(name), "has no meaning for this type of Service; "+
				"remove it, or set %s to %s", service.path.Child("type"), types).about(service.name+name, string(service.Type))
		}
	}
	balanced := service.Type == corev1.ServiceTypeLoadBalancer
	needs("nodePort", service.NodePort != 0, service.IsExternal(), "NodePort or LoadBalancer")
	needs("externalTrafficPolicy", service.ExternalTrafficPolicy != "", service.IsExternal(), "NodePort or LoadBalancer")
	needs("loadBalancerClass", service.LoadBalancerClass != "", balanced, "LoadBalancer")
	needs("loadBalancerSourceRanges", len(service.LoadBalancerSourceRanges) > 0, balanced, "LoadBalancer")

	if class := service.LoadBalancerClass; class != "" && len(validation.IsQualifiedName(class)) > 0 {
		e.refuse(service.path.Child("loadBalancerClass"), "is not a class's name; write one such as example.com/internal")
	}
	for i, text := range service.LoadBalancerSourceRanges {
		path := service.path.Child("loadBalancerSourceRanges").Index(i)
		switch network, err := netip.ParsePrefix(text); {
		case err != nil, network.Addr().Is4In6():
			e.refuse(path, "is not a network; write one such as 10.0.0.0/8, or 192.0.2.7/32 for one address")
		case network != network.Masked():
			e.refuse(path, "could mean a network or one address; write %s or %s/%d",
				network.Masked(), network.Addr(), network.Addr().BitLen())
		}
	}
}

func nodePort(e *edit, service service) {
	if port := service.NodePort; port != 0 && (port < firstNodePort || port > lastNodePort) {
		e.refuse(service.path.Child("nodePort"), "Kubernetes by default allows only %d to %d; "+
			"choose one of those, or remove it to have one chosen", firstNodePort, lastNodePort)
	}
}

func sameLoadBalancer(e *edit, service service) {
	earlier := servicesOf(e.before)
	i := slices.IndexFunc(earlier, service.sameAs)
	if i < 0 {
		return
	}
	before, after := earlier[i], service
	staysLoadBalancer := before.Type == corev1.ServiceTypeLoadBalancer && after.Type == before.Type
	if staysLoadBalancer && after.LoadBalancerClass != before.LoadBalancerClass {
		e.refuse(service.path.Child("loadBalancerClass"),
			"a change replaces the load balancer, and clients lose its address; leave it as it was")
	}
}

func openService(e *edit, service service) {
	switch at := service.path.Child("type"); {
	case !service.IsExternal():
	case !e.spec.Security.IsEnabled() && len(service.LoadBalancerSourceRanges) == 0:
		e.warn(at, "security is off, so whoever reaches this %s can read and delete all data; "+
			"keep it on a private network, or use a LoadBalancer with loadBalancerSourceRanges", service.Type)
	case e.spec.Security.IsEnabled() && !service.tls:
		e.warn(at, "this %s has no TLS, so passwords and data cross the network in the clear; "+
			"have the load balancer add TLS, or use an ingress", service.Type)
	}
}

func extraServices(e *edit) {
	cluster := e.cluster.Name
	own := sets.New(names.HTTPService(cluster), names.NodesService(cluster), names.DiscoveryService(cluster),
		names.Dashboards(cluster), names.Exporter(cluster))
	for i, extra := range e.spec.Services {
		at := specPath.Child("services").Index(i)
		if own.Has(extra.Name) {
			e.refuse(at.Child("name"), "is that of one of the operator's own Services; choose another")
		}
		for j, set := range extra.NodeSets {
			if e.spec.NodeSet(set) == nil {
				e.refuse(at.Child("nodeSets").Index(j), "there is no node set %.50q; name one of spec.nodeSets", set)
			}
		}
		if e.spec.Security.HTTPCertificate.SecretName != "" &&
			!slices.ContainsFunc(servicesOf(e.before), service{name: extra.Name}.sameAs) {
			e.warn(at.Child("name"), "the HTTP certificate is your own; add this name to it, or clients cannot verify it")
		}
	}
	nodePorts := sets.New[int32]()
	for _, one := range servicesOf(e.spec) {
		if one.NodePort != 0 && nodePorts.Has(one.NodePort) {
			e.refuse(one.path.Child("nodePort"), "another of the cluster's Services has it; choose another")
		}
		nodePorts.Insert(one.NodePort)
	}
}
