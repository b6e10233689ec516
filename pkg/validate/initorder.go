package validate

import (
	"fmt"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// initOrder checks the rendered pod, and then the one that the dry run returned.
func initOrder(e *edit) {
	for _, set := range e.sets {
		admitted := e.facts.Admissions[set.Name].Pod
		if set.Count == 0 || set.PodTemplate == nil && len(set.InitOrder) == 0 && admitted == nil {
			continue
		}
		order, err := podtemplate.OrderOf(set.NodeSet)
		if err != nil || set.pod() == nil {
			continue
		}
		path := set.path.Child("initOrder")
		if len(set.InitOrder) == 0 {
			path = set.path.Child("podTemplate")
		}
		// Even a pod that stays as it is is checked, or an earlier spec would never show the fault.
		violation, absent := order.Check(set.pod().Spec.InitContainers)
		if violation != "" {
			// Only the first violation is named, so other constraints make it another fault.
			e.refuse(path, "%s; init containers run as podTemplate lists them, and `prepare` first unless it is listed there",
				violation).
				about(set.Name, violation, fmt.Sprint(order))
			continue
		}
		if !e.podChanges(set) {
			continue
		}
		if admitted != nil {
			violation, absent = order.Check(admitted.Spec.InitContainers)
		}
		if violation != "" {
			e.refuse(path, "%s; an injector has changed the pod, so change where it injects, or change initOrder", violation).
				alwaysNew()
		} else if len(absent) > 0 {
			e.warn(path, "the order is unverified: the pod as far as it could be tried has no init container %s; "+checkedLater,
				strings.Join(absent, " or "))
		}
	}
}
