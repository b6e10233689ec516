// Package validate checks an edit against named rules. The webhook, the controller and
// `kubectl shardwarden check` run the same ones.
package validate

import (
	"fmt"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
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

// Check validates the edit from stored to proposed. stored is nil for a new cluster.
func Check(stored, proposed *v1.SearchCluster, facts Facts) Verdict {
	return checkBy(rules, stored, proposed, facts)
}

func checkBy(rules []rule, stored, proposed *v1.SearchCluster, facts Facts) Verdict {
	current := proposedEdit(stored, proposed, facts)
	current.registry = rules
	earlier := earlierEdits(current, stored)
	allowed := allowedRules(proposed)

	var verdict Verdict
	for _, rule := range rules {
		for _, found := range current.run(rule) {
			switch {
			case found.advice:
				verdict.Warnings = append(verdict.Warnings, found.Finding)
			case earlier.had(rule, found):
				verdict.Warnings = append(verdict.Warnings, found.with(" (admitted, because this fault was there before the edit)"))
			case rule.force != overridable:
				verdict.Errors = append(verdict.Errors, found.Finding)
			case allowed.Has(rule.name):
				verdict.Warnings = append(verdict.Warnings, found.with(" (admitted by the annotation "+v1.AllowAnnotation+")"))
			default:
				hint := " (if you know better, add " + rule.name + " to the annotation " + v1.AllowAnnotation + ")"
				verdict.Errors = append(verdict.Errors, found.with(hint))
			}
		}
		if rule.force == gate && len(verdict.Errors) > 0 {
			break
		}
	}
	return verdict
}
