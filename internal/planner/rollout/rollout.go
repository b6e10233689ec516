// Package rollout decides every disruption, so a drain and a restart can never contradict each other. Each kind of
// work has a file with its list of gates. A gate is a function that gets the cluster read-only and returns a verdict.
package rollout

import (
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/gatecheck"
	"github.com/shardwarden/shardwarden/internal/planner/model"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
	verdict = decision.Verdict
)

// decider passes nodes through gates, and records what follows. It alone has the builder.
type decider struct {
	c       *cluster
	decided decision.Builder
	// skipped has the entries of v1.SkipGateAnnotation.
	skipped []string
	omitted gatecheck.Check
	// drainEnded has the nodes that wait at a gate under which no work goes on.
	drainEnded map[*node]bool
}

func newDecider(m *model.Model) *decider {
	decided := decision.NewBuilder(m)
	d := &decider{c: decided.Cluster(), decided: decided, omitted: m.Observed().Omitted, drainEnded: map[*node]bool{}}
	for entry := range strings.SplitSeq(m.Stored().Annotations[v1.SkipGateAnnotation], ",") {
		if entry != "" {
			d.skipped = append(d.skipped, strings.TrimSpace(entry))
		}
	}
	return d
}

// Decide makes all decisions of a pass. Each choice sees those before it.
func Decide(m *model.Model) *decision.Cluster {
	d := newDecider(m)
	if d.chooseHibernation() {
		return d.c
	}
	d.chooseRevisions() // first, since every pod that is made comes from them
	d.choosePacing()
	d.chooseGrowth()   // before removals, which wait for the nodes that take over
	d.chooseRemovals() // before restarts, which get what is left of the change budget
	d.chooseLostNodes()
	d.chooseRestarts()
	d.continueDrains() // with what is still left of it
	d.choosePVCs()
	return d.c
}

// Foresee chooses only the revisions and who is held back from them, and lists their restarts in order.
func Foresee(m *model.Model) (*decision.Cluster, decision.Nodes) {
	d := newDecider(m)
	d.chooseRevisions()
	d.choosePacing()
	return d.c, restartQueue(d.c)
}
