package validate

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

var serviceRules = []rule{
	{"service-metadata", serviceMetadata, firm,
		"A Service label or annotation that is invalid or the operator's own, or more than 64 KiB of annotations."},
	{"service-fields", serviceFields, firm,
		"A Service field that its type cannot have, a malformed load balancer class, or a source range that is no network."},
	{"node-port", nodePort, overridable, "A node port outside Kubernetes' default range, 30000 to 32767."},
	{"same-load-balancer", sameLoadBalancer, overridable,
		"Another class for a load balancer, which replaces it and its address."},
	{"open-service", openService, advisory, "A cluster without security that is opened to clients outside Kubernetes."},
}

const (
	// maxServiceAnnotationBytes leaves room for others' annotations, and for the spec in the record.
	maxServiceAnnotationBytes = 64 << 10

	firstNodePort, lastNodePort = 30000, 32767
)

var servicePath = specPath.Child("service")

func serviceMetadata(e *edit) {
	service := &e.spec.Service
	labels, annotations := servicePath.Child("labels"), servicePath.Child("annotations")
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

func serviceFields(e *edit) {
	service := &e.spec.Service
	needs := func(name string, isSet, fits bool, types string) {
		if isSet && !fits {
			e.refuse(servicePath.Child(name), "has no meaning for this type of Service; "+
				"remove it, or set spec.service.type to %s", types).about(name, string(service.Type))
		}
	}
	balanced := service.Type == corev1.ServiceTypeLoadBalancer
	needs("nodePort", service.NodePort != 0, service.IsExternal(), "NodePort or LoadBalancer")
	needs("externalTrafficPolicy", service.ExternalTrafficPolicy != "", service.IsExternal(), "NodePort or LoadBalancer")
	needs("loadBalancerClass", service.LoadBalancerClass != "", balanced, "LoadBalancer")
	needs("loadBalancerSourceRanges", len(service.LoadBalancerSourceRanges) > 0, balanced, "LoadBalancer")

	if class := service.LoadBalancerClass; class != "" && len(validation.IsQualifiedName(class)) > 0 {
		e.refuse(servicePath.Child("loadBalancerClass"), "is not a class's name; write one such as example.com/internal")
	}
	for i, text := range service.LoadBalancerSourceRanges {
		path := servicePath.Child("loadBalancerSourceRanges").Index(i)
		switch network, err := netip.ParsePrefix(text); {
		case err != nil, network.Addr().Is4In6():
			e.refuse(path, "is not a network; write one such as 10.0.0.0/8, or 192.0.2.7/32 for one address")
		case network != network.Masked():
			e.refuse(path, "could mean a network or one address; write %s or %s/%d",
				network.Masked(), network.Addr(), network.Addr().BitLen())
		}
	}
}

func nodePort(e *edit) {
	if port := e.spec.Service.NodePort; port != 0 && (port < firstNodePort || port > lastNodePort) {
		e.refuse(servicePath.Child("nodePort"), "Kubernetes by default allows only %d to %d; "+
			"choose one of those, or remove it to have one chosen", firstNodePort, lastNodePort)
	}
}

func sameLoadBalancer(e *edit) {
	if e.before == nil {
		return
	}
	before, after := &e.before.Service, &e.spec.Service
	staysLoadBalancer := before.Type == corev1.ServiceTypeLoadBalancer && after.Type == before.Type
	if staysLoadBalancer && after.LoadBalancerClass != before.LoadBalancerClass {
		e.refuse(servicePath.Child("loadBalancerClass"),
			"a change replaces the load balancer, and clients lose its address; leave it as it was")
	}
}

func openService(e *edit) {
	service := &e.spec.Service
	if service.IsExternal() && !e.spec.Security.IsEnabled() && len(service.LoadBalancerSourceRanges) == 0 {
		e.warn(servicePath.Child("type"), "security is off, so whoever reaches this %s can read and delete all data; "+
			"keep it on a private network, or use a LoadBalancer with loadBalancerSourceRanges", service.Type)
	}
}
