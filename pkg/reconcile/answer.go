package reconcile

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
)

// answer asks what the planner wants to know. A question that fails stays open, and so its gate closed.
func (p *pass) answer(ctx context.Context, questions plan.Questions) plan.Answers {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	answers := plan.Answers{Copies: map[engine.CopyRef]engine.Explanation{}}
	for _, ref := range questions.Copies {
		explanation, err := p.engine.Explain(ctx, ref)
		if err != nil {
			// Usually the copy has moved on since the snapshot.
			log.FromContext(ctx).V(1).Info("No allocation explanation", "shard", ref.ShardID.String(), "error", err.Error())
			continue
		}
		answers.Copies[ref] = explanation
	}
	return answers
}
