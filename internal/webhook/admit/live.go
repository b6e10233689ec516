package admit

import (
	"cmp"
	"context"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/server/parallel"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// requestsAtOnce bounds each group of concurrent requests. A policy webhook can take a good part of a second for
// each pod.
const requestsAtOnce = 8

// liveState is what one admission request has read from the API server. No part of it outlives the request.
type liveState struct {
	// facts holds what could be found out, also beside factsErr.
	facts    validate.Facts
	factsErr error

	// objects is read only for a preview, so objectsErr never affects a verdict. It has no Services or PDBs.
	objects    input.Objects
	objectsErr error
}

// readLive sends at once all the reads that do not depend on each other.
func (v validator) readLive(ctx context.Context, stored, proposed *v1.SearchCluster, forPreview bool) liveState {
	var (
		live          liveState
		pvcs, secrets []string
		pvcsErr       error
	)
	reads := []func(){
		func() { live.facts, live.factsErr = v.readFacts(ctx, stored, proposed) },
		func() { pvcs, pvcsErr = v.unlabelledPVCs(ctx, stored, proposed) },
		func() { secrets = v.existingSecrets(ctx, stored, proposed) },
	}
	if forPreview {
		reads = append(reads, func() { live.objects, live.objectsErr = observe.Live(v.api, proposed).Templates(ctx) })
	}
	parallel.Run(requestsAtOnce, reads)

	if !live.facts.Live {
		live.objectsErr = live.factsErr // without the pods there is nothing to preview
	}
	live.objects.Pods, live.objects.Claims = live.facts.Objects.Pods, live.facts.Objects.Claims
	live.facts.UnlabelledClaims, live.facts.ExistingSecrets = pvcs, secrets
	live.factsErr = cmp.Or(live.factsErr, pvcsErr)
	return live
}

// readFacts returns what it could find out, also beside an error.
func (v validator) readFacts(ctx context.Context, stored, proposed *v1.SearchCluster) (validate.Facts, error) {
	var (
		source              = observe.Live(v.api, proposed)
		facts               = validate.Facts{Live: true}
		nodesErr, recordErr error
	)
	parallel.Run(requestsAtOnce, []func(){
		func() {
			nodes, err := source.Nodes(ctx)
			facts.Objects, nodesErr = plan.Objects(nodes), err
		},
		func() {
			record, err := source.Record(ctx)
			facts.LastGoodSpec, recordErr = record.LastGoodSpec, err
		},
		func() { facts.Engine = v.engineFacts(ctx, stored) },
	})
	if nodesErr != nil {
		return validate.Facts{}, nodesErr
	}
	if recordErr != nil {
		return validate.Facts{Live: true, Objects: facts.Objects}, recordErr
	}
	// Which lookups an edit needs depends on what runs, so they come second.
	var err error
	lookups := validate.LookupsFor(stored, proposed, facts)
	facts.Found, err = observe.LookUp(ctx, v.api, v.api, proposed, lookups, requestsAtOnce)
	return facts, err
}

// engineFacts is what the status says of the engine's data, unless no controller keeps that up to date.
func (v validator) engineFacts(ctx context.Context, stored *v1.SearchCluster) *v1.Facts {
	if stored == nil || stored.Status.Facts == nil || !v.controller.held(ctx) {
		return nil
	}
	return stored.Status.Facts
}
