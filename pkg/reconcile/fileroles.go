package reconcile

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const (
	// maxRoleChecks bounds the roles that one pass asks about.
	maxRoleChecks = 50
	// recheckRoleAfter is for a role that was not found good, since a licence may be added.
	recheckRoleAfter = 30 * time.Second
)

// roleChecker is an Engine that can validate a role of its file realm.
type roleChecker interface {
	FileRoleProblem(ctx context.Context, name string, definition map[string]any) (string, error)
}

var _ roleChecker = (*searchapi.Client)(nil)

// fileRole is all that a verdict rests on.
type fileRole struct{ name, mark, version string }

type roleVerdict struct {
	good    bool
	problem string
	askedAt time.Time
}

// checkFileRoles names the first role in the nodes' files that they cannot use.
func (p *pass) checkFileRoles(ctx context.Context, input *credentials.Input, state *engine.State) (first *step.Wait) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout/2)
	defer cancel()
	checker, canAsk := p.engine.(roleChecker)
	// During an upgrade, an older node would refuse a privilege that comes with the new version.
	canAsk = canAsk && state != nil && !state.LowestVersion().Before(input.Release.Version())
	verdicts, asked := map[fileRole]roleVerdict{}, 0
	for _, role := range credentials.StoredRoles(p.cluster.Name, input.Spec, input.Objects) {
		key := fileRole{name: role.Name, mark: role.Mark, version: input.Spec.Version}
		verdict := p.memory.security.fileRoles[key]
		due := !verdict.good && input.Now.Sub(verdict.askedAt) > recheckRoleAfter
		switch unknown := input.Release.UnknownRoleKey(role.Definition); {
		case unknown != "":
			verdict.problem = fmt.Sprintf("a role of %s has no key %.80q", input.Release, unknown)
		case canAsk && due && asked < maxRoleChecks:
			asked++
			verdict.askedAt = input.Now
			problem, err := checker.FileRoleProblem(ctx, role.Name, role.Definition)
			if err != nil {
				log.FromContext(ctx).V(1).Info("No verdict on a role", "role", role.Name, "error", err.Error())
				canAsk = false
				break
			}
			verdict.good, verdict.problem = problem == "", problem
		}
		verdicts[key] = verdict
		if first == nil && verdict.problem != "" {
			first = accountRefused(role, verdict.problem)
		}
	}
	p.memory.security.fileRoles = verdicts
	return first
}
