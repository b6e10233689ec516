// Package validate judges an edit by named rules. The webhook and the controller run the same ones.
package validate

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Finding is one thing that a rule has to say.
type Finding struct {
	Rule string
	// Field is the path of the field at fault.
	Field string
	// Message gives the cause and the way out.
	Message string
}

func (f Finding) String() string { return fmt.Sprintf("%s: %s [%s]", f.Field, f.Message, f.Rule) }

// Verdict is the outcome of all rules. An edit is admitted if it has no errors.
type Verdict struct {
	Errors, Warnings []Finding
}

// Refusal joins the errors into one message, which is empty if there are none.
func (v Verdict) Refusal() string {
	lines := make([]string, len(v.Errors))
	for i, finding := range v.Errors {
		lines[i] = finding.String()
	}
	return strings.Join(lines, "; ")
}

// Check judges the edit from stored to proposed. stored is nil for a new cluster.
func Check(stored, proposed *v1.SearchCluster, facts Facts) Verdict {
	e := &edit{cluster: proposed, spec: &proposed.Spec, facts: facts}
	if stored != nil {
		e.before = &stored.Spec
	}
	// A stored spec that the controller has not taken up has changed nothing yet.
	if facts.LastGoodSpec != nil {
		e.before = facts.LastGoodSpec
	}
	e.release, e.releaseErr = engine.Lookup(proposed.Spec.Engine, proposed.Spec.Version)
	for _, rule := range rules {
		e.rule = rule.name
		rule.check(e)
	}
	return e.verdict
}

// edit is what a rule sees.
type edit struct {
	cluster *v1.SearchCluster
	spec    *v1.SearchClusterSpec
	// before is the spec that is in force; nil for a new cluster.
	before *v1.SearchClusterSpec
	facts  Facts
	// release is usable only if releaseErr is nil.
	release    engine.Release
	releaseErr error

	rule    string
	verdict Verdict
}

var (
	specPath     = field.NewPath("spec")
	versionPath  = specPath.Child("version")
	nodeSetsPath = specPath.Child("nodeSets")
)

func (e *edit) refuse(path *field.Path, format string, arguments ...any) {
	e.verdict.Errors = append(e.verdict.Errors, Finding{Rule: e.rule, Field: path.String(), Message: fmt.Sprintf(format, arguments...)})
}
