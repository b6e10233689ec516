package reconcile

import (
	"context"
	"errors"

	v1 "github.com/shardwarden/shardwarden/api/v1"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

func (p *pass) executor() *executor.Executor {
	return &executor.Executor{
		Client: p.Client, Live: p.Live, Events: p.Events, Clock: p.Clock,
		Owner: p.cluster, OwnerLabel: v1.ClusterLabel, Pending: &p.memory.pending,
		Perform: p.perform, Created: p.completeDeletionMark,
	}
}

func (p *pass) act(ctx context.Context, observed *input.Observation, steps []step.Step) error {
	run := p.executor()
	run.Confirm = func(ctx context.Context) error { return p.confirm(ctx, observed) }
	return run.Run(ctx, steps)
}

func (p *pass) event(related runtime.Object, kind, reason, note string) {
	p.executor().Event(related, kind, reason, note)
}

type allocationRetrier interface {
	RetryAllocations(ctx context.Context) error
}

var _ allocationRetrier = (*searchapi.Client)(nil)

func (p *pass) retryAllocations(ctx context.Context) error {
	retrier, canRetry := p.engine.(allocationRetrier)
	if !canRetry {
		return errors.New("this client of the engine cannot retry failed allocations")
	}
	return retrier.RetryAllocations(ctx)
}

// perform carries out an action that is no write of an object.
func (p *pass) perform(ctx context.Context, action step.Action) error {
	switch action := action.(type) {
	case step.SetSetting:
		return p.setSetting(ctx, action)
	case step.SetClusterSettings:
		return p.setClusterSettings(ctx, action)
	case step.RetryAllocations:
		return p.retryAllocations(ctx)
	case step.ExcludeVoter:
		return p.engine.ExcludeVoter(ctx, action.Node)
	case step.ClearVotingExclusions:
		return p.engine.ClearVotingExclusions(ctx)
	case step.PutShutdown:
		return p.engine.PutShutdown(ctx, action.Record, action.Delay)
	case step.DeleteShutdown:
		return p.engine.DeleteShutdown(ctx, action.NodeID)
	case step.PutDesiredNodes:
		return p.engine.PutDesiredNodes(ctx, action.ID, action.Nodes)
	case step.DeleteDesiredNodes:
		return p.engine.DeleteDesiredNodes(ctx)
	case step.AccountChange:
		p.changeAccount(ctx, engine.AccountChange(action))
		return nil
	case step.RefreshVolumes:
		p.refreshVolumes(ctx, action.Pods)
		return nil
	}
	return p.performBackup(ctx, action)
}
