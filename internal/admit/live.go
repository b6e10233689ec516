package admit

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/internal/observe"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

const (
	// maxLeaseAge is how long the controller may have been away before its facts no longer count.
	maxLeaseAge = 10 * time.Second
	// A policy webhook can take a good part of a second for each pod.
	dryRunsAtOnce = 8
)

// facts returns what it could find out, also beside an error.
func (v validator) facts(ctx context.Context, stored, proposed *v1.SearchCluster) (validate.Facts, error) {
	source := observe.Live(v.api, proposed)
	objects, err := source.Nodes(ctx)
	if err != nil {
		return validate.Facts{}, err
	}
	kept, err := source.Record(ctx)
	facts := validate.Facts{Live: true, Objects: objects, LastGoodSpec: kept.LastGoodSpec}
	if err != nil {
		return facts, err
	}
	if stored != nil && stored.Status.Facts != nil && v.controllerRuns(ctx) {
		facts.Engine = stored.Status.Facts
	}
	facts.Found, err = observe.LookUp(ctx, v.api, v.api, proposed, validate.LookupsFor(stored, proposed, facts), dryRunsAtOnce)
	return facts, err
}

// controllerRuns stands in for a timestamp on the facts, which would be a write every 30 s.
func (v validator) controllerRuns(ctx context.Context) bool {
	var lease coordinationv1.Lease
	if err := v.api.Get(ctx, client.ObjectKey{Namespace: v.namespace, Name: names.Controller}, &lease); err != nil {
		return apierrors.IsNotFound(err) // it runs without leader election
	}
	return lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < maxLeaseAge
}

// preview says what the controller's planner would do with the edit.
func (v validator) preview(ctx context.Context, proposed *v1.SearchCluster, facts *v1.Facts) []string {
	snapshot := &plan.Snapshot{Now: time.Now(), Cluster: proposed, Facts: facts}
	var err error
	if snapshot.Objects, err = observe.Live(v.api, proposed).Objects(ctx); err == nil {
		snapshot.Record, err = record.Read(snapshot.ConfigMap(names.RecordConfigMap(proposed.Name)))
	}
	if err != nil {
		return []string{fmt.Sprintf("preview: not available (%v)", err)}
	}
	lines := plan.Preview(snapshot)
	for i, line := range lines {
		lines[i] = "preview: " + line
	}
	return lines
}
