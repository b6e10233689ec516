package reconcile

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// maxQuestionRounds is how many gates in a row can ask.
const maxQuestionRounds = 5

// answer asks what the planner wants to know. A question that fails stays open, and so its gate closed.
func (p *pass) answer(ctx context.Context, observed *input.Observation, questions input.Questions) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	answers := &observed.Answers
	if answers.Copies == nil {
		*answers = input.Answers{
			Copies: map[engine.CopyRef]engine.Explanation{}, Pods: map[string]podtemplate.Admission{},
			Warnings: map[types.UID]string{}, Crashes: map[input.Crash]string{}, Unexplained: map[engine.CopyRef]string{},
			Absentees: map[string]podstate.Symptom{}, Namesakes: map[string]*corev1.Pod{},
		}
	}
	for _, pod := range questions.Pods {
		answers.Pods[pod.Set] = pod.Template.Admit(ctx, p.Client, p.cluster.Namespace,
			names.StatefulSet(p.cluster.Name, pod.Set))
	}
	p.answerRoom(ctx, answers, questions)
	for _, ref := range questions.Copies {
		if answers.Unexplained[ref] != "" {
			continue
		}
		explanation, err := p.engine.Explain(ctx, ref)
		if err != nil {
			// Usually the copy has moved on since the observation, and the next pass does not ask again.
			answers.Unexplained[ref] = step.Clip(executor.WithoutAddresses(err), maxCauseBytes)
			continue
		}
		answers.Copies[ref] = explanation
	}
	for _, uid := range questions.Warnings {
		answers.Warnings[uid] = p.latestWarnings(ctx)[uid].message
	}
	for _, crash := range questions.Crashes {
		answers.Crashes[crash] = p.causeOf(ctx, observed, crash)
	}
	for _, pod := range questions.Namesakes {
		answers.Namesakes[pod] = reuse(p.Controller, namesakeOf{p.cluster.UID, pod}, func() *corev1.Pod {
			return p.namesake(ctx, pod)
		})
	}
	for _, pod := range questions.Absentees {
		answers.Absentees[pod] = reuse(p.Controller, symptomOfPod{p.cluster.UID, pod}, func() podstate.Symptom {
			return p.examine(ctx, observed, pod)
		})
	}
}
