package resources

import (
	"cmp"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// ensureExtraServices keeps those of spec.services.
func ensureExtraServices(c *cluster, out *step.Output, port corev1.ServicePort) {
	live, declared := c.Observed().Services, sets.New[string]()
	labelPods(c, out)
	for _, service := range c.Spec().Services {
		declared.Insert(service.Name)
		port.Port = cmp.Or(service.Port, names.HTTPPort)
		service.Labels = labels.Merge(service.Labels, labels.Set{names.ExtraServiceLabel: "true"})
		out.Add(step.Upkeep(ClientService(c.Owner(), step.Find(live, service.Name), service.Name, service.Service,
			names.ServiceSelector(c.Name(), &service), port)...))
	}
	for i := range live {
		service := &live[i]
		if service.Labels[names.ExtraServiceLabel] != "" && !declared.Has(service.Name) && service.DeletionTimestamp == nil {
			out.Announce(step.Confirmed(step.Delete{Object: service}), "ServiceRemoved", "Deleted Service %s", service.Name)
		}
	}
}

// labelPods puts running pods into the Services of several node sets, so that clients need not wait for the restart.
func labelPods(c *cluster, out *step.Output) {
	ofService := func(key, _ string) bool { return strings.HasPrefix(key, names.ServiceLabelPrefix) }
	for _, n := range c.Nodes() {
		pod, needed := n.Pod(), names.ServiceLabels(c.Spec(), n.Set().Name())
		// A node set that is being removed serves its clients to the end.
		if pod == nil || n.Departing() || n.Set().Spec() == nil {
			continue
		}
		desired := maps.Clone(pod.Labels)
		maps.DeleteFunc(desired, ofService)
		if maps.Copy(desired, needed); !maps.Equal(desired, pod.Labels) {
			labelled := pod.DeepCopy()
			labelled.Labels = desired
			out.Add(step.Optional("PodNotLabelled", step.Patch{From: pod, To: labelled}))
		}
	}
}
