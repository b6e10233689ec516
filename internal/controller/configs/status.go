package configs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/conditions"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/step"
)

// Names of waits and problems. Users see them in status, so none may change.
const (
	reasonApplied            = "Applied"
	reasonPending            = "Pending"
	reasonDependency         = "DependencyMissing"
	reasonRefused            = "Refused"
	reasonInUse              = "InUse"
	reasonNotOurs            = "NotOurs"
	reasonSecretUnusable     = "SecretUnusable"
	reasonTooMany            = "TooManyObjects"
	reasonClusterMissing     = "ClusterMissing"
	reasonClusterUnavailable = "ClusterUnavailable"
	reasonDamagedRecord      = "DamagedRecord"
)

const (
	maxNamed    = 10
	maxProblems = 50
	// stallGrace is for tools that apply a folder in any order, and take Stalled for final failure.
	stallGrace = 30 * time.Second
)

// report writes each status that has changed. obstacle is what kept the pass from all objects, if anything.
func (p *pass) report(ctx context.Context, obstacle error) (failures error) {
	byConfig := map[*v1.SearchConfig][]*item{}
	for _, i := range p.items {
		byConfig[i.config] = append(byConfig[i.config], i)
	}
	for index := range p.configs {
		config := &p.configs[index]
		updated := config.DeepCopy()
		var wait *step.Wait
		if obstacle == nil {
			wait = summarise(&updated.Status, byConfig[config])
		} else {
			wait, updated.Status.Applied, updated.Status.Problems = executor.WaitFor(obstacle), "", nil
		}
		if wait != nil && wait.Reason == reasonClusterUnavailable && holds(config, v1.ConditionReady) {
			continue // a restart of the cluster takes nothing from it
		}
		p.setConditions(updated, wait)
		if !equality.Semantic.DeepEqual(config.Status, updated.Status) {
			failures = errors.Join(failures, p.writeStatus(ctx, config, updated))
		}
	}
	return failures
}

// summarise returns the problem that says most, or nil.
func summarise(status *v1.SearchConfigStatus, items []*item) *step.Wait {
	var troubled []*item
	applied, declared := 0, 0
	for _, i := range items {
		if i.problem != nil {
			troubled = append(troubled, i)
		}
		if !i.removed {
			if declared++; i.problem == nil {
				applied++
			}
		}
	}
	slices.SortStableFunc(troubled, func(a, b *item) int {
		return cmp.Or(list.FalseFirst(!a.problem.Stalled, !b.problem.Stalled),
			list.FalseFirst(step.IsQueued(a.problem), step.IsQueued(b.problem)))
	})
	status.Applied, status.Problems = fmt.Sprintf("%d/%d", applied, declared), nil
	for _, i := range troubled[:min(len(troubled), maxProblems)] {
		status.Problems = append(status.Problems,
			v1.ObjectProblem{Field: i.Field, Reason: i.problem.Reason, Message: i.problem.Message})
	}
	if len(troubled) == 0 {
		return nil
	}
	more := ""
	if len(troubled) > 1 {
		more = fmt.Sprintf(" (and %d more, in status.problems)", len(troubled)-1)
	}
	return step.Extend(troubled[0].Field+": ", troubled[0].problem, more)
}

// holds reports whether a condition is true of the present spec.
func holds(config *v1.SearchConfig, condition string) bool {
	return config.Status.ObservedGeneration == config.Generation &&
		meta.IsStatusConditionTrue(config.Status.Conditions, condition)
}

func (p *pass) setConditions(config *v1.SearchConfig, wait *step.Wait) {
	state := conditions.State{Reason: reasonApplied, Message: "the engine has every object as it is declared", Ready: true}
	if wait == nil || !wait.Stalled {
		delete(p.memory.needySince, config.UID)
	} else if _, counting := p.memory.needySince[config.UID]; !counting {
		p.memory.needySince[config.UID] = p.Clock.Now()
	}
	if wait != nil {
		// The condition outlives the controller, so a restart takes no Stalled back.
		stalled := wait.Stalled &&
			(holds(config, v1.ConditionStalled) || p.Clock.Since(p.memory.needySince[config.UID]) >= stallGrace)
		state = conditions.State{Reason: wait.Reason, Message: wait.Message, Reconciling: !stalled, Stalled: stalled}
	}
	state.Generation, config.Status.ObservedGeneration = config.Generation, config.Generation
	conditions.Set(&config.Status.Conditions, p.Clock.Now(), state)
}

func (p *pass) writeStatus(ctx context.Context, seen, updated *v1.SearchConfig) error {
	if err := p.PatchStatus(ctx, seen, updated); err != nil {
		return err
	}
	stalled := conditions.Became(v1.ConditionStalled, seen.Status.Conditions, updated.Status.Conditions)
	if stalled != nil {
		p.Event(ctx, updated, corev1.EventTypeWarning, stalled.Reason, "%s", stalled.Message)
	}
	return nil
}
