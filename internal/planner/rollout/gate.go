package rollout

import (
	"cmp"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/internal/step"
)

// A gate holds a node's next step back. Make one with overridable or firm.
type gate struct {
	// name is released: users see it in the status, and write it in overrides.
	name        string
	check       func(*cluster, *node) verdict
	overridable bool
	// endsWork means that a drain under way is taken back while the gate is closed. It goes on at any other, unless
	// the wait needs a person.
	endsWork bool
}

// overridable makes a gate that v1.SkipGateAnnotation can open. Skipping it must risk no more than its name says.
func overridable(name string, check func(*cluster, *node) verdict) gate {
	return gate{name: name, check: check, overridable: true}
}

// firm makes a gate that has a control of its own, or that the gates after it rely on.
func firm(name string, check func(*cluster, *node) verdict) gate {
	return gate{name: name, check: check}
}

func (g gate) endingWorkUnderWay() gate {
	g.endsWork = true
	return g
}

func (g gate) describe() gatecheck.Check {
	qualified := runtime.FuncForPC(reflect.ValueOf(g.check).Pointer()).Name()
	return gatecheck.Check{Gate: g.name, Name: strings.TrimPrefix(path.Ext(qualified), "."), Overridable: g.overridable}
}

// Checks lists every check of every gate once.
func Checks() []gatecheck.Check {
	var checks []gatecheck.Check
	for _, gate := range slices.Concat(
		templateGates, growthGates, drainGates, removalGates, dismissalGates,
		pacingGates, restartGates, restartPreparations, replacementGates, lostNodeGates, hibernationGates,
	) {
		if check := gate.describe(); !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}

// pass takes a node through gates up to the first that is closed, and returns its wait. It grants what they need.
func (d *decider) pass(gates []gate, n *node) *step.Wait {
	for _, gate := range gates {
		omitted := d.omitted.Gate == gate.name && d.omitted == gate.describe()
		if omitted || gate.overridable && d.overridden(gate.name, n) {
			continue
		}
		outcome := gate.check(d.c, n)
		d.decided.Grant(n, outcome.Needs)
		d.decided.Ask(outcome.Questions)
		if outcome.Closed() {
			if gate.endsWork {
				d.drainEnded[n] = true
			}
			return step.Named(cmp.Or(outcome.Wait.Reason, gate.name), outcome.Wait)
		}
	}
	return nil
}

func (d *decider) overridden(gate string, n *node) bool {
	return len(d.skipped) > 0 && (slices.Contains(d.skipped, gate) || slices.Contains(d.skipped, gate+"/"+n.Name()))
}
