package validate

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// nodeSet is a node set of the new spec, with what several rules need to know about it.
type nodeSet struct {
	*v1.NodeSet
	path  *field.Path
	roles engine.Roles
	// before is the set of the same name in the spec that is in force; nil for a new set.
	before *v1.NodeSet
	// template is what could be read of the set's podTemplate.
	template func() writtenTemplate
	// inputs fails if the version, a config or the pod template cannot be read.
	inputs func() (podtemplate.Inputs, error)
	// pod is the template merged over the operator's, or nil if that fails.
	pod func() *corev1.PodTemplateSpec
	// node is what the set's engine starts with, or nil if the set has no nodes or its pod cannot be rendered.
	node func() *node
}

func newNodeSet(e *edit, index int) *nodeSet {
	written := &e.spec.NodeSets[index]
	set := &nodeSet{NodeSet: written, path: nodeSetsPath.Index(index), roles: engine.RolesOf(e.spec.Engine, written)}
	if e.before != nil {
		set.before = e.before.NodeSet(set.Name)
	}
	set.template = sync.OnceValue(func() writtenTemplate {
		return readTemplate(set.path.Child("podTemplate"), set.PodTemplate)
	})
	set.inputs = sync.OnceValues(func() (podtemplate.Inputs, error) {
		return podtemplate.InputsOf(e.cluster.Name, e.spec, written, "")
	})
	set.pod = sync.OnceValue(func() *corev1.PodTemplateSpec {
		if merged, ok := templateOf(set.inputs()); ok {
			return new(merged.Clone())
		}
		return nil
	})
	set.node = sync.OnceValue(func() *node { return e.nodeOf(set) })
	return set
}

// restarts reports whether the edit gives new pods to nodes that the set already has.
func (e *edit) restarts(set *nodeSet) bool {
	if set.before == nil || set.before.Count == 0 || set.Count == 0 {
		return false
	}
	after, err := set.inputs()
	if err != nil {
		return false
	}
	before, err := podtemplate.InputsOf(e.cluster.Name, e.before, set.before, "")
	return err == nil && before.RevisionID() != after.RevisionID()
}

// nodes counts the nodes of a spec, which may be nil, that have some quality.
func nodes(spec *v1.SearchClusterSpec, has func(engine.Roles) bool) int {
	if spec == nil {
		return 0
	}
	count := 0
	for i := range spec.NodeSets {
		if set := &spec.NodeSets[i]; has(engine.RolesOf(spec.Engine, set)) {
			count += max(0, int(set.Count))
		}
	}
	return count
}

// loneNode finds the set of the only node that has some quality. It is nil if none or several do.
func (e *edit) loneNode(has func(engine.Roles) bool) *nodeSet {
	if nodes(e.spec, has) != 1 {
		return nil
	}
	return e.sets[slices.IndexFunc(e.sets, func(set *nodeSet) bool { return set.Count == 1 && has(set.roles) })]
}
