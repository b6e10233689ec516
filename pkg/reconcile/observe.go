package reconcile

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// observe reads Kubernetes first and the engine last, so that what is known of shards is the freshest.
func (p *pass) observe(ctx context.Context) (*input.Observation, error) {
	objects, err := observe.Cached(p.Client, p.cluster).Objects(ctx)
	if err != nil {
		return nil, err
	}
	vanished, err := p.findMountedPVCs(ctx, &objects)
	if err != nil {
		return nil, err
	}
	if err := p.observeSecrets(ctx, &objects); err != nil {
		return nil, err
	}
	now := p.Clock.Now()
	cached := func(like client.Object) client.Object { return findLike(like, p.cluster, &objects) }
	if p.memory.pending.CacheBehind(now, cached) {
		return nil, executor.ErrStale
	}
	observed := &input.Observation{
		Now: now, Cluster: p.cluster, Objects: objects, VanishedPVCs: vanished, Frozen: (*step.Wait)(p.Broken()),
		AfterOutage: p.AfterOutage != nil && p.AfterOutage(), Omitted: gatecheck.Omitted(ctx),
	}
	if observed.Record, err = record.Read(objects.ConfigMap(names.RecordConfigMap(p.cluster.Name))); err != nil {
		return nil, &executor.WaitError{Reason: reasonDamagedRecord, Message: err.Error(), Stalled: true}
	}
	p.observeEngine(ctx, observed)
	p.memory.resumeTimers(observed)
	observed.Absences = p.memory.membership.Observe(now, observed.Pods, observed.Engine)
	p.observeInventory(ctx, observed)
	p.observeStorageClasses(ctx, observed)
	return observed, nil
}
