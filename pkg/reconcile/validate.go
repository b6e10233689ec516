package reconcile

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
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

// validate sets the observation's Refusal, and so its spec in force. It returns the users' Secrets that it has read:
// an edit whose pods would lack their secure settings is held back too.
func (p *pass) validate(ctx context.Context, observed *input.Observation) (map[string]*corev1.Secret, error) {
	if observed.Refusal = p.validateSpec(ctx, observed); observed.Refusal != nil {
		if err := p.confirmRecord(ctx, observed); err != nil {
			return nil, err
		}
	}
	// A spec that is refused may name any number of Secrets, and needs none.
	lastGood := observed.Record.LastGoodSpec
	followed := p.secretsToFollow(&observed.Objects, lastGood, observed.SpecInForce())
	secrets, err := p.Secrets.Get(ctx, client.ObjectKeyFromObject(p.cluster), followed)
	if err == nil && observed.Refusal == nil && unvalidated(observed) {
		observed.Refusal = credentials.Objection(p.cluster, lastGood, secrets, observed.Now)
	}
	return secrets, err
}

// secretsToFollow lists the Secrets that are not our own, and that one of the specs reads. A spec may be nil.
func (p *pass) secretsToFollow(objects *input.Objects, specs ...*v1.SearchClusterSpec) []string {
	secured := slices.ContainsFunc(specs, func(spec *v1.SearchClusterSpec) bool {
		return spec != nil && spec.Security.IsEnabled()
	})
	if admin := names.AdminSecret(p.cluster.Name); secured && objects.Secret(admin) == nil {
		return append([]string{admin}, credentials.Sources(specs...)...)
	}
	return credentials.Sources(specs...)
}

// validateSpec runs the rules on a spec that has not been taken up yet. Admission may have been bypassed,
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
	facts := validate.Facts{
		Live: true, Objects: plan.Objects(observed.Objects), LastGoodSpec: observed.Record.LastGoodSpec,
		Engine: observed.Facts,
	}
	var err error
	lookups := validate.LookupsFor(nil, p.cluster, facts)
	if facts.Found, err = observe.LookUp(ctx, p.Live, p.Client, p.cluster, lookups, 1); err != nil {
		return &step.Wait{
			Reason: reasonUnchecked, Message: "the spec cannot be checked yet: " + executor.WithoutAddresses(err),
		}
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
