package validate

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/inforce"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var (
	specPath     = field.NewPath("spec")
	versionPath  = specPath.Child("version")
	nodeSetsPath = specPath.Child("nodeSets")
)

// edit is what a rule sees. A rule must be pure: it also runs on the earlier specs, with the same
// facts, to find the faults that were already there.
type edit struct {
	cluster *v1.SearchCluster
	// spec and before have the counts that autoscaling has chosen.
	spec *v1.SearchClusterSpec
	// before is the spec that is in force; nil for a new cluster.
	before *v1.SearchClusterSpec
	facts  Facts
	// release is usable only if releaseErr is nil.
	release    engine.Release
	releaseErr error
	sets       []*nodeSet
	settings   func() []writtenSetting
	inherited  func() []inheritedVolume

	// registry is the rules in use.
	registry []rule
	rule     string
	faults   []*fault
}

// proposedEdit is the edit from the spec in force to proposed. stored is nil if only the record counts.
func proposedEdit(stored, proposed *v1.SearchCluster, facts Facts) *edit {
	return newEdit(proposed, inforce.Spec(facts.LastGoodSpec, stored), facts)
}

func newEdit(cluster *v1.SearchCluster, before *v1.SearchClusterSpec, facts Facts) *edit {
	e := &edit{
		cluster: cluster,
		spec:    asItRuns(&cluster.Spec, &cluster.Status, facts),
		before:  asItRuns(before, &cluster.Status, facts),
		facts:   facts,
	}
	e.release, e.releaseErr = engine.Lookup(e.spec.Engine, e.spec.Version)
	for i := range e.spec.NodeSets {
		e.sets = append(e.sets, newNodeSet(e, i))
	}
	e.settings = sync.OnceValue(e.readSettings)
	e.inherited = sync.OnceValue(e.inheritedVolumes)
	return e
}

func (e *edit) run(rule rule) []*fault {
	e.rule, e.faults = rule.name, nil
	rule.check(e)
	return e.faults
}

// refuse reports a fault. It counts as already there if an earlier spec has the same value at path
// and is refused there by the same rule; the fault's methods can say otherwise.
func (e *edit) refuse(path *field.Path, format string, arguments ...any) *fault {
	finding := Finding{Rule: e.rule, Field: ShownPath(path.String()), Message: fmt.Sprintf(format, arguments...)}
	found := &fault{Finding: finding, spec: e.spec}
	e.faults = append(e.faults, found)
	return found
}

// warn reports something legal but risky.
func (e *edit) warn(path *field.Path, format string, arguments ...any) {
	e.refuse(path, format, arguments...).advice = true
}
