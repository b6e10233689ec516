package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	mebibyte = 1 << 20
	exbibyte = 1 << 60
	// No machine has this many cores, and 1Ki is the least that a unit of bytes can mean.
	impossibleCores = 1000
	// From here on, a number of cores is more likely thousandths without their m.
	unlikelyCores = 200
)

// writtenResources is one `resources` field.
type writtenResources struct {
	corev1.ResourceRequirements
	path *field.Path
	// container is empty for the node set's own field.
	container string
}

func (s *nodeSet) resourceFields() []writtenResources {
	fields := []writtenResources{{s.Resources, s.path.Child("resources"), ""}}
	for _, container := range s.template().containers() {
		fields = append(fields, writtenResources{container.Resources, container.path.Child("resources"), container.Name})
	}
	if template := s.template(); template.Spec.Resources != nil {
		fields = append(fields, writtenResources{*template.Spec.Resources, template.path.Child("spec", "resources"), "(pod)"})
	}
	return fields
}

func resourceAmounts(e *edit) {
	for _, set := range e.sets {
		if set.Heap != nil && byteSlip(*set.Heap) != "" {
			e.refuse(set.path.Child("heap"), "%s", byteSlip(*set.Heap))
		}
		for _, resources := range set.resourceFields() {
			check := func(kind string, amounts corev1.ResourceList) {
				for _, name := range slices.Sorted(maps.Keys(amounts)) {
					amount := amounts[name]
					if problem := amountProblem(string(name), amount); problem != "" {
						e.refuse(resources.path.Child(kind, string(name)), "%s", problem).
							about(set.Name, resources.container, kind, string(name), amount.String())
					}
				}
			}
			check("limits", resources.Limits)
			check("requests", resources.Requests)
		}
	}
}

func plausibleCPU(e *edit) {
	for _, set := range e.sets {
		for _, resources := range set.resourceFields() {
			check := func(kind string, cores *resource.Quantity) {
				if cores.CmpInt64(unlikelyCores) >= 0 && cores.CmpInt64(impossibleCores) < 0 {
					e.refuse(resources.path.Child(kind, "cpu"), "%s means %g cores, which few machines have; did you mean %dm?",
						cores, cores.AsApproximateFloat64(), cores.Value()).
						about(set.Name, resources.container, kind).weighing(cores.AsApproximateFloat64())
				}
			}
			check("limits", resources.Limits.Cpu())
			check("requests", resources.Requests.Cpu())
		}
	}
}

func amountProblem(name string, amount resource.Quantity) string {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	extended := strings.Contains(name, "/") || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
	switch {
	case !slices.Contains(standard, name) && !extended:
		return "is not a resource of a container; " +
			didYouMean(name, standard, "use cpu, memory, ephemeral-storage or a name with a domain")
	case amount.Sign() < 0:
		return fmt.Sprintf("%s is negative; write an amount above zero", &amount)
	case name == "cpu" && amount.CmpInt64(impossibleCores) >= 0:
		return fmt.Sprintf("%s means %.0f cores; write cores, such as 2, or thousandths of one, such as 500m",
			&amount, amount.AsApproximateFloat64())
	case (name == "memory" || name == "ephemeral-storage") && !amount.IsZero():
		return byteSlip(amount)
	}
	return ""
}

// byteSlip explains an amount of bytes that nobody can have meant. It is empty for any other.
func byteSlip(amount resource.Quantity) string {
	digits, inThousandths := strings.CutSuffix(amount.String(), "m")
	switch {
	case amount.CmpInt64(exbibyte) >= 0:
		return fmt.Sprintf("%s is more than any machine has; write a size such as 2Gi", &amount)
	case amount.CmpInt64(mebibyte) >= 0:
		return ""
	case amount.Sign() <= 0:
		return fmt.Sprintf("%s is no size; write one above zero, such as 2Gi", &amount)
	case inThousandths:
		return fmt.Sprintf("%s means %g bytes, because m is a thousandth; did you mean %sMi?",
			&amount, amount.AsApproximateFloat64(), digits)
	}
	return fmt.Sprintf("%s means %g bytes; add the unit, as in 512Mi or 2Gi", &amount, amount.AsApproximateFloat64())
}

func requestsWithinLimits(e *edit) {
	for _, set := range e.sets {
		for _, resources := range set.resourceFields() {
			effective := set.effective(resources)
			for _, name := range slices.Sorted(maps.Keys(effective.Requests)) {
				request := effective.Requests[name]
				limit, limited := effective.Limits[name]
				if limited && request.Cmp(limit) > 0 && set.answersFor(resources, name) {
					e.refuse(resources.path, "the %s request of %s is above the limit of %s, so no pod could be made; "+
						"lower the request or raise the limit", shown(string(name)), &request, &limit).
						about(set.Name, resources.container, string(name)).
						weighing(request.AsApproximateFloat64() - limit.AsApproximateFloat64())
				}
			}
		}
	}
}

// effective is what a container ends up with. Both of ours start from the node set's resources.
func (s *nodeSet) effective(written writtenResources) corev1.ResourceRequirements {
	layers := []corev1.ResourceRequirements{written.ResourceRequirements}
	if slices.Contains([]string{"", names.EngineContainer, names.PrepareContainer}, written.container) {
		layers = []corev1.ResourceRequirements{s.Resources, s.template().engine().Resources}
		if inputs, err := s.inputs(); err == nil {
			layers = append(layers, inputs.Resources())
		}
		if written.container == names.PrepareContainer {
			layers = append(layers, written.ResourceRequirements)
		}
	}
	merged := corev1.ResourceRequirements{Limits: corev1.ResourceList{}, Requests: corev1.ResourceList{}}
	for _, layer := range layers {
		maps.Copy(merged.Limits, layer.Limits)
		maps.Copy(merged.Requests, layer.Requests)
	}
	return merged
}

// answersFor reports whether a field has the last word on a resource, so that a fault is reported once.
func (s *nodeSet) answersFor(written writtenResources, name corev1.ResourceName) bool {
	mentions := func(resources corev1.ResourceRequirements) bool {
		_, limited := resources.Limits[name]
		_, requested := resources.Requests[name]
		return limited || requested
	}
	return mentions(written.ResourceRequirements) &&
		(written.container != "" || !mentions(s.template().engine().Resources))
}
