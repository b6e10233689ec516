package validate

import (
	"sync"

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
	inputs func() (podtemplate.Inputs, error)
}

func newNodeSet(e *edit, index int) *nodeSet {
	written := &e.spec.NodeSets[index]
	set := &nodeSet{NodeSet: written, path: nodeSetsPath.Index(index), roles: engine.RolesOf(e.spec.Engine, written)}
	if e.before != nil {
		set.before = e.before.NodeSet(set.Name)
	}
	set.inputs = sync.OnceValues(func() (podtemplate.Inputs, error) {
		return podtemplate.InputsOf(e.cluster.Name, e.spec, written, "")
	})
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
