package validate

import (
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// Lookups is what the rules need to know about an edit beyond the cluster's own objects.
type Lookups struct {
	// Pods need a dry run.
	Pods []plan.PodQuestion
	// NewSets is the node sets whose names may be taken. The empty name stands for a new cluster's own.
	NewSets        []string
	StorageClasses bool
	// NewServices is the Services of spec.services that may be somebody else's.
	NewServices []string
}

// Found holds the results of Lookups. A rule whose result is missing says nothing.
type Found struct {
	// Admissions and TakenNames are keyed by node set, the latter also by "service/NAME". It says what has the name.
	Admissions map[string]podtemplate.Admission
	TakenNames map[string]string
	// StorageClasses is nil unless they were read.
	StorageClasses []storagev1.StorageClass
	// UnlabelledClaims lists the namespace's PVCs without the cluster's label, and ExistingSecrets those that the
	// cluster is about to need and that exist. Only the webhook looks for them.
	UnlabelledClaims, ExistingSecrets []string
}

// LookupsFor lists what to look up before Check. Most edits need nothing.
func LookupsFor(stored, proposed *v1.SearchCluster, facts Facts) Lookups {
	e := proposedEdit(stored, proposed, facts)
	var lookups Lookups
	if slices.ContainsFunc(rules, func(r rule) bool { return r.force == gate && len(e.run(r)) > 0 }) {
		return lookups
	}
	if e.before == nil {
		lookups.NewSets = []string{""}
	}
	for _, extra := range e.spec.Services {
		if !slices.ContainsFunc(servicesOf(e.before), service{name: extra.Name}.sameAs) {
			lookups.NewServices = append(lookups.NewServices, extra.Name)
		}
	}
	for _, set := range e.sets {
		if set.before == nil {
			lookups.NewSets = append(lookups.NewSets, set.Name)
		}
		lookups.StorageClasses = lookups.StorageClasses || e.pvcsChange(set) || set.boundsChange()
		if e.podChanges(set) {
			if template, ok := templateOf(set.inputs()); ok {
				lookups.Pods = append(lookups.Pods, plan.PodQuestion{Set: set.Name, Template: template})
			}
		}
	}
	return lookups
}

// podChanges reports whether the edit asks for a pod, or an order in it, that has not been checked before.
func (e *edit) podChanges(set *nodeSet) bool {
	hadNoNodes := set.before == nil || set.before.Count == 0
	return set.Count > 0 && (hadNoNodes || e.restarts(set) || !slices.Equal(set.before.InitOrder, set.InitOrder))
}

// templateOf reports false for a node set that another rule refuses.
func templateOf(inputs podtemplate.Inputs, err error) (podtemplate.Template, bool) {
	if err != nil {
		return podtemplate.Template{}, false
	}
	template, err := inputs.Template()
	return template, err == nil
}
