package shardtable

import (
	"slices"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// AllocationDecision is what an explanation comes to.
type AllocationDecision struct {
	Outlook engine.Outlook
	Decider string
}

// Decisions reads explanations. hostAware means that the awareness setting is ours.
func Decisions(copies map[engine.CopyRef]engine.Explanation, hostAware bool) map[engine.CopyRef]AllocationDecision {
	decisions := make(map[engine.CopyRef]AllocationDecision, len(copies))
	for ref, explanation := range copies {
		outlook, decider := explanation.Outlook()
		if hostAware && OnlyAwarenessRefuses(explanation) {
			outlook, decider = engine.Soon, "" // this pass takes our setting back
		} else if hostAware && decider == engine.AwarenessDecider {
			_, decider = withoutAwareness(explanation).Outlook()
		}
		decisions[ref] = AllocationDecision{outlook, decider}
	}
	return decisions
}

// withoutAwareness leaves the deciders that the user can do something about. Our setting gives way once they have.
func withoutAwareness(explanation engine.Explanation) engine.Explanation {
	explanation.Refusals = slices.Clone(explanation.Refusals)
	for i, deciders := range explanation.Refusals {
		explanation.Refusals[i] = slices.DeleteFunc(slices.Clone(deciders), func(decider string) bool {
			return decider == engine.AwarenessDecider
		})
	}
	return explanation
}

// OnlyAwarenessRefuses reports whether a copy has a place but for awareness.
func OnlyAwarenessRefuses(explanation engine.Explanation) bool {
	return explanation.Refused && slices.ContainsFunc(explanation.Refusals, func(deciders []string) bool {
		return slices.Equal(deciders, []string{engine.AwarenessDecider})
	})
}
