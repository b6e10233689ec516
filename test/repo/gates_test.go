package repo

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The compiler keeps a gate from the decisions and from the model's fields. Go has no read-only pointers, so this
// keeps it from the pods and the other objects that the model hands out.
func TestNoGateAssignsToWhatItIsGiven(t *testing.T) {
	withGates := []string{
		"rollout", "quorum", "allocation", "drain", "backup", "diagnose", "pacing", "recovery", "hibernation",
	}
	checked := 0
	for name, file := range productionSources(t) {
		if !slices.Contains(withGates, strings.TrimPrefix(path.Dir(name), "internal/planner/")) {
			continue
		}
		for node := range ast.Preorder(file) {
			var targets []ast.Expr
			switch statement := node.(type) {
			case *ast.AssignStmt:
				targets = statement.Lhs
			case *ast.IncDecStmt:
				targets = []ast.Expr{statement.X}
			}
			for _, target := range targets {
				checked++
				// That is a field of the cluster or of a node, or anything that a call has returned.
				assert.NotRegexp(t, `^\*?(\w+\.)?[cn]\.|^\*[cn]$|^[^[]*\)[.[]|^\*.*\)$`, types.ExprString(target), name)
			}
		}
	}
	assert.Positive(t, checked)
}
