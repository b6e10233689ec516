package names

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	// ExtraServiceLabel marks a Service that comes from spec.services.
	ExtraServiceLabel = Prefix + "extra-service"
	// ServiceLabelPrefix starts the label by which such a Service selects the pods of several node sets.
	ServiceLabelPrefix = "service." + Prefix
)

// ServiceSelector is the labels of the pods that a Service leads to. A selector cannot say "one of".
func ServiceSelector(cluster string, service *v1.ExtraService) map[string]string {
	selector := map[string]string{v1.ClusterLabel: cluster}
	switch len(service.NodeSets) {
	case 0:
		selector[HTTPLabel] = "true"
	case 1:
		selector[NodeSetLabel] = service.NodeSets[0]
	default:
		selector[ServiceLabelPrefix+service.Name] = "true"
	}
	return selector
}

// ServiceLabels is those that a node set's pods need for that. It is nil if they need none.
func ServiceLabels(spec *v1.SearchClusterSpec, set string) (needed map[string]string) {
	for i := range spec.Services {
		if service := &spec.Services[i]; len(service.NodeSets) > 1 && slices.Contains(service.NodeSets, set) {
			needed = labels.Merge(needed, labels.Set{ServiceLabelPrefix + service.Name: "true"})
		}
	}
	return needed
}

// DNSNames is all that a Service is called, first the name that is the same in every Kubernetes cluster.
func DNSNames(service, namespace string) []string {
	qualified := service + "." + namespace
	return []string{qualified + ".svc", service, qualified, qualified + ".svc.cluster.local"}
}
