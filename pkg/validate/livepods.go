package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const checkedLater = "the controller checks again before it deletes a pod"

// podsAdmitted brings Pod Security, LimitRange, quota and policy denials forward to the edit.
func podsAdmitted(e *edit) {
	for _, set := range e.sets {
		admission, tried := e.facts.Admissions[set.Name]
		switch {
		case !tried || admission.Pod != nil:
		case admission.Unknown != "":
			e.warn(set.path, "its pod could not be dry-run (%s); "+checkedLater, admission.Unknown)
		case admission.Missing:
			e.warn(set.path, "its pods cannot be created until what they refer to exists: %s", admission.Refusal)
		case admission.Excess != nil && e.fitsOnceReplaced(set, admission.Excess):
			e.warn(set.path,
				"the quota has room for a new pod only once an old one has gone, so the order of init containers is unverified")
		case admission.Excess != nil:
			e.refuse(set.path.Child("resources"), "its pods do not fit the quota, even in place of the old ones: %s; "+
				"lower the resources or raise the quota", admission.Refusal).alwaysNew()
		default:
			e.refuse(set.path.Child("podTemplate"), "Kubernetes would refuse its pods: %s; "+
				"change the node set's podTemplate or resources, or the policy", admission.Refusal).alwaysNew()
		}
	}
}

func (e *edit) fitsOnceReplaced(set *nodeSet, excess *podtemplate.QuotaExcess) bool {
	if e.before == nil {
		return false
	}
	predecessors := e.podsOf(set.before)
	if e.spec.ChangeBudget.MaxSurge != nil {
		// With a limit on the surge, the pods of removed sets go before all the new ones have come.
		for i := range e.before.NodeSets {
			if removed := &e.before.NodeSets[i]; e.spec.NodeSet(removed.Name) == nil {
				predecessors = append(predecessors, e.podsOf(removed)...)
			}
		}
	}
	return excess.FitsInPlaceOf(int(set.Count), predecessors...)
}

// podsOf is the pods of a set of the spec in force: the real ones or, where there are none, the rendered ones.
func (e *edit) podsOf(set *v1.NodeSet) []*corev1.Pod {
	if set == nil {
		return nil
	}
	var pods []*corev1.Pod
	for i := range e.facts.Objects.Pods {
		if pod := &e.facts.Objects.Pods[i]; pod.Labels[names.NodeSetLabel] == set.Name {
			pods = append(pods, pod)
		}
	}
	if len(pods) > 0 {
		return pods
	}
	template, _ := templateOf(podtemplate.InputsOf(e.cluster.Name, e.before, set, ""))
	return slices.Repeat([]*corev1.Pod{{Spec: template.Clone().Spec}}, max(0, int(set.Count)))
}
