package podtemplate

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// QuotaExcess is the amounts of a quota that has no room for one more pod. They come from the
// refusal, since only that knows which scopes apply and what injectors have added to the pod.
type QuotaExcess struct {
	requested, used, limited corev1.ResourceList
}

var exceededQuota = regexp.MustCompile(`exceeded quota: \S+, requested: (\S+), used: (\S+), limited: (\S+)`)

func parseExcess(message string) *QuotaExcess {
	match := exceededQuota.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	var lists [3]corev1.ResourceList
	for i := range lists {
		lists[i] = corev1.ResourceList{}
		for entry := range strings.SplitSeq(match[i+1], ",") {
			name, text, _ := strings.Cut(entry, "=")
			amount, err := resource.ParseQuantity(text)
			if err != nil {
				return nil
			}
			lists[i][corev1.ResourceName(name)] = amount
		}
	}
	return &QuotaExcess{requested: lists[0], used: lists[1], limited: lists[2]}
}

// FitsInPlaceOf reports whether the quota holds once count such pods have taken the place of predecessors.
func (e *QuotaExcess) FitsInPlaceOf(count int, predecessors ...*corev1.Pod) bool {
	for name, requested := range e.requested {
		total := e.used[name].DeepCopy()
		for range count {
			total.Add(requested)
		}
		for _, pod := range predecessors {
			total.Sub(usage(pod, name))
		}
		if total.Cmp(e.limited[name]) > 0 {
			return false
		}
	}
	return true
}

// usage is how much of a quota's resource a pod takes.
func usage(pod *corev1.Pod, name corev1.ResourceName) resource.Quantity {
	if name == corev1.ResourcePods || name == "count/pods" {
		return *resource.NewQuantity(1, resource.DecimalSI)
	}
	if limit, ok := strings.CutPrefix(string(name), "limits."); ok {
		return resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})[corev1.ResourceName(limit)]
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	return requests[corev1.ResourceName(strings.TrimPrefix(string(name), "requests."))]
}
