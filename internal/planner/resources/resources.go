// Package resources turns decisions into writes of StatefulSets, pods, PVCs, Services and PodDisruptionBudgets.
package resources

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
	nodeSet = decision.NodeSet
)

// Result is what Plan comes to.
type Result struct {
	*step.Output
	// EvictionsHeld says why a PodDisruptionBudget is closed, if one is.
	EvictionsHeld string
}

// Plan keeps the cluster's objects. restore is how far a restore has come, which the PVCs record.
func Plan(c *cluster, ask *input.Questions, restore record.Restore) Result {
	budgets, held := ensureDisruptionBudgets(c, ask)
	return Result{EvictionsHeld: held, Output: step.Merge(
		restartPods(c), annotatePods(c), lapseConsents(c), ensurePVCs(c, restore), ensureServices(c), budgets,
		ensureStatefulSets(c), ensureImageCheck(c, ask), collectRevisions(c),
	)}
}

// PlanAsleep stops a hibernating cluster, and keeps what it needs in order to wake.
func PlanAsleep(c *cluster, restore record.Restore) *step.Output {
	out := step.NewOutput(decision.ForStatefulSets)
	for _, set := range c.Sets() {
		if deletions := stopSet(set); len(deletions) > 0 {
			out.Announce(step.Disruptive(deletions...), reason.Hibernating, "Stopping node set %s", set.Name())
		}
	}
	// Monitoring would take a budget without pods for a fault.
	if len(c.Observed().Pods) == 0 {
		out.Add(deleteDisruptionBudgets(c))
	}
	return step.Merge(out, ensurePVCs(c, restore), ensureServices(c))
}

func stopSet(set *nodeSet) (deletions []step.Action) {
	if !set.Stopping() {
		return nil
	}
	if live := set.StatefulSet(); live != nil && live.DeletionTimestamp == nil {
		return []step.Action{step.Delete{Object: live}}
	}
	// A StatefulSet that was being made again has left its pods without an owner.
	for _, n := range set.Nodes() {
		if n.Pod() != nil && !n.Terminating() && metav1.GetControllerOf(n.Pod()) == nil {
			deletions = append(deletions, step.Delete{Object: n.Pod()})
		}
	}
	return deletions
}

// WithRecord adds the write of the cluster's record. The other steps rely on what it says, so without it there
// are none.
func WithRecord(c *cluster, others *step.Output, next record.Record) *step.Output {
	out, name := step.NewOutput(decision.ForRecord), names.RecordConfigMap(c.Name())
	data, err := next.Data()
	if err != nil {
		others, _ = others.Without(func(step.Step) bool { return true })
		out.Block(step.Stalled(reason.InvalidSpec, "the spec cannot be recorded: %v", err))
		return step.Merge(others, out)
	}
	shape := func(configMap *corev1.ConfigMap) { configMap.Data = data }
	out.Add(step.Required(step.Ensure(c.Owner(), c.ConfigMap(name), name, shape)...))
	return step.Merge(others, out)
}
