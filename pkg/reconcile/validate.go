package reconcile

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

func unvalidated(observed *input.Observation) bool {
	lastGood := observed.Record.LastGoodSpec
	spec := &observed.Cluster.Spec
	// The first comparison is several times cheaper, and nearly always enough.
	return lastGood == nil || !reflect.DeepEqual(lastGood, spec) && !equality.Semantic.DeepEqual(lastGood, spec)
}

// judge runs the rules on a spec that has not been taken up yet. Admission may have been bypassed,
// may not have been able to check everything, and the cluster may have changed since.
func (p *pass) validateSpec(ctx context.Context, observed *input.Observation) *step.Wait {
	if !unvalidated(observed) {
		return nil
	}
	wait := p.objection(ctx, observed)
	if wait != nil && observed.Record.LastGoodSpec != nil {
		wait.Message += ". The last good spec stays in force"
	}
	return wait
}

func (p *pass) objection(ctx context.Context, observed *input.Observation) *step.Wait {
	facts := validate.Facts{Live: true, Objects: plan.Objects(observed.Objects), LastGoodSpec: observed.Record.LastGoodSpec, Engine: observed.Facts}
	var err error
	if facts.Found, err = observe.LookUp(ctx, p.Live, p.Client, p.cluster, validate.LookupsFor(nil, p.cluster, facts), 1); err != nil {
		return &step.Wait{Reason: reasonUnchecked, Message: "the spec cannot be checked yet: " + executor.WithoutAddresses(err)}
	}
	verdict := validate.Check(nil, p.cluster, facts)
	if len(verdict.Errors) > 0 {
		return &step.Wait{Reason: reason.InvalidSpec, Message: verdict.Refusal(), Stalled: true}
	}
	if unchecked := validate.Unchecked(p.cluster, facts); unchecked != "" {
		return &step.Wait{Reason: reasonUnchecked, Message: unchecked}
	}
	return nil
}
