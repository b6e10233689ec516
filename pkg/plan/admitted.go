package plan

import "github.com/shardwarden/shardwarden/pkg/podtemplate"

// podAdmitted deletes a healthy pod only if its replacement can be created, with its init containers in
// order. Admission has checked that, but policies and injectors change, and the record can be forged.
func podAdmitted(p *planner, n *node) *Wait {
	admission, answered := p.admission(n.set)
	switch {
	case !answered:
		return waiting("", "the pod that will replace %s is being dry-run", n.name)
	case admission.Unknown != "":
		return waiting("", "the pod that will replace %s cannot be dry-run: %s", n.name, admission.Unknown)
	case admission.Excess != nil && admission.Excess.FitsInPlaceOf(1, n.pod):
		return nil
	case admission.Refusal != "":
		return waiting("", "the pod that would replace %s is refused: %s", n.name, admission.Refusal).stalled()
	}
	order, err := podtemplate.OrderOf(n.set.spec)
	if err != nil {
		return waiting(ReasonInvalidSpec, "node set %s: %v", n.set.name, err).stalled()
	}
	if violation, _ := order.Check(admission.Pod.Spec.InitContainers); violation != "" {
		return waiting("", "in the pod that would replace %s, %s; mend the injector or initOrder", n.name, violation).stalled()
	}
	return nil
}
