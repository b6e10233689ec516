package configs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/internal/step"
)

// removeUndeclared deletes dependants first.
func (p *pass) removeUndeclared(ctx context.Context) error {
	var doomed []id
	for object, kept := range p.record.entries {
		switch deletes := object.Kind.Account() || p.record.deletes[kept.Config]; {
		case p.claimed[object] != nil:
		case deletes && !p.reserved.Has(object):
			doomed = append(doomed, object)
		default:
			delete(p.record.entries, object)
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	// The cache may lack the SearchConfig that takes an object over.
	live, err := p.list(ctx, p.Live)
	if err != nil || specsOf(live) != p.memory.specs {
		return cmp.Or(err, executor.ErrStale)
	}
	slices.SortFunc(doomed, func(a, b id) int {
		order := slices.Index(searchconfig.Kinds, b.Kind) - slices.Index(searchconfig.Kinds, a.Kind)
		return cmp.Or(order, cmp.Compare(a.Name, b.Name))
	})
	for _, object := range doomed {
		p.remove(ctx, object)
	}
	return nil
}

func (p *pass) remove(ctx context.Context, object id) {
	owner := p.record.entries[object].Config
	i := &item{Object: searchconfig.Object{ID: object, Field: "spec"}, config: step.Find(p.configs, owner), removed: true}
	// Once the SearchConfig is gone, only the cluster is left to tell.
	var audience client.Object = p.cluster.SearchCluster
	if i.config != nil {
		audience = i.config
	}
	p.items = append(p.items, i)
	if p.resting(i) {
		return
	}
	if p.outOfTime() {
		i.problem = step.Waiting(reasonPending, "the %s is yet to be deleted", object)
		return
	}
	if i.problem = p.stillUsed(ctx, object); i.problem != nil {
		p.fail(i, i.problem, retryAfter)
		return
	}
	err := p.engine.delete(ctx, object)
	p.outdateLogins(object, err)
	if err != nil {
		_, known := p.memory.failures[object]
		p.fail(i, step.Extend("the "+object.String()+" cannot be deleted: ", problemOf(object.Kind, err), ""), retryAfter)
		if !known {
			p.Event(ctx, audience, corev1.EventTypeWarning, "DeletionFailed", "SearchConfig %s: %s", owner, i.problem.Message)
		}
		return
	}
	delete(p.record.entries, object)
	delete(p.memory.passwords, object)
	p.Event(ctx, audience, corev1.EventTypeNormal, "Deleted", "Deleted the %s of SearchConfig %s", object, owner)
}

// stillUsed is for pipelines: the engine deletes one that is in use, and then fails every write that needs it. It
// keeps a template or an ILM policy that is in use, and under ISM each index has its own copy of the policy.
func (p *pass) stillUsed(ctx context.Context, object id) *step.Wait {
	if object.Kind != searchconfig.Pipeline {
		return nil
	}
	const inUse = "the %s is not deleted, since %s uses it; change that, or declare the pipeline again"
	for _, other := range p.items {
		if !other.removed && slices.Contains(other.Needs(), object) {
			return step.Stalled(reasonInUse, inUse, object, "the "+other.String())
		}
	}
	var indices map[string]struct{ Settings map[string]string }
	query := url.Values{"flat_settings": {"true"}, "expand_wildcards": {"all"}}
	if err := p.engine.Call(ctx, http.MethodGet, "/_all/_settings/index.*_pipeline", query, nil, &indices); err != nil {
		return problemOf(object.Kind, err)
	}
	for _, name := range slices.Sorted(maps.Keys(indices)) {
		if slices.Contains(slices.Collect(maps.Values(indices[name].Settings)), object.Name) {
			return step.Stalled(reasonInUse, inUse, object, fmt.Sprintf("index %.255s", name))
		}
	}
	return nil
}
