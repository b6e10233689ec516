package resources

import (
	"cmp"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// The groups of node sets that share a PodDisruptionBudget.
const (
	groupData    = "data"
	groupMasters = "masters"
	groupOthers  = "others"
)

var allGroups = []string{groupData, groupMasters, groupOthers}

const heldAnnotation = names.Prefix + "held-because"

// ensureDisruptionBudgets gives every pod exactly one: the API server evicts no pod that has two. It also says
// why one of them is closed, if one is.
func ensureDisruptionBudgets(c *cluster, ask *input.Questions) (out *step.Output, evictionsHeld string) {
	out = step.NewOutput(decision.ForDisruptionBudgets)
	if !c.Spec().PodDisruptionBudget.IsEnabled() {
		out.Add(deleteDisruptionBudgets(c))
		return out, ""
	}
	groups, budgets := pdbGroups(c), c.Observed().Budgets
	// A set that changes group leaves its old budget before it enters the new one.
	var leave, enter []step.Action
	for _, group := range allGroups {
		name := names.PDB(c.Name(), group)
		live, toCover := step.Find(budgets, name), groups[group]
		if len(toCover) == 0 {
			if live != nil {
				leave = append(leave, step.Delete{Object: live})
			}
			continue
		}
		held := evictionHold(c, ask, nodesOf(c, toCover))
		if held != "" {
			evictionsHeld = cmp.Or(evictionsHeld, "PodDisruptionBudget "+name+" allows no eviction: "+held)
		}
		covered := coveredSets(live)
		staying := slices.DeleteFunc(slices.Clone(toCover), func(set string) bool { return !slices.Contains(covered, set) })
		switch {
		case len(staying) == len(covered):
			enter = append(enter, ensureDisruptionBudget(c, live, name, toCover, held)...)
		case len(staying) == 0:
			leave = append(leave, step.Delete{Object: live})
		default:
			leave = append(leave, ensureDisruptionBudget(c, live, name, staying, held)...)
		}
	}
	out.Add(step.Upkeep(append(leave, enter...)...))
	return out, evictionsHeld
}

func deleteDisruptionBudgets(c *cluster) step.Step {
	var deletions []step.Action
	for _, group := range allGroups {
		if live := step.Find(c.Observed().Budgets, names.PDB(c.Name(), group)); live != nil {
			deletions = append(deletions, step.Delete{Object: live})
		}
	}
	return step.Upkeep(deletions...)
}

// pdbGroups puts masters with the data nodes if some node is both, or two budgets could each
// let one go and cost the quorum or a shard.
func pdbGroups(c *cluster) map[string][]string {
	has := func(set *nodeSet, role func(engine.Roles) bool) bool {
		return set.Next().Exists() && role(set.Next().Roles()) ||
			set.Nodes().Any(func(n *node) bool { return n.Pod() != nil && role(n.Roles()) })
	}
	mixed := slices.ContainsFunc(c.Sets(), func(set *nodeSet) bool {
		return has(set, engine.Roles.Master) && has(set, engine.Roles.Data)
	})
	groups := map[string][]string{}
	for _, set := range c.Sets() {
		group := groupOthers
		switch {
		case set.Spec() == nil && set.StatefulSet() == nil:
			continue
		case has(set, engine.Roles.Data) || mixed && has(set, engine.Roles.Master):
			group = groupData
		case has(set, engine.Roles.Master):
			group = groupMasters
		}
		groups[group] = append(groups[group], set.Name())
	}
	return groups
}

// nodesOf leaves out a lost node that the cluster does without, so that it blocks no other host's maintenance. Should
// it come back, two pods could go before we notice, which only persistent data can afford.
func nodesOf(c *cluster, setNames []string) decision.Nodes {
	nodes := c.Nodes().All(func(n *node) bool { return slices.Contains(setNames, n.Set().Name()) })
	if nodes.Any(func(n *node) bool { return n.Ephemeral() && n.Roles().Data() }) {
		return nodes
	}
	return nodes.All(func(n *node) bool { return !n.WrittenOff() || n.Roles().Master() || podstate.Ready(n.Pod()) })
}

func coveredSets(budget *policyv1.PodDisruptionBudget) []string {
	if budget == nil || budget.Spec.Selector == nil || len(budget.Spec.Selector.MatchExpressions) == 0 {
		return nil
	}
	return budget.Spec.Selector.MatchExpressions[0].Values
}

func ensureDisruptionBudget(
	c *cluster, live *policyv1.PodDisruptionBudget, name string, setNames []string, held string,
) []step.Action {
	members := nodesOf(c, setNames).All(func(n *node) bool { return n.InStatefulSet() || n.InNextReplicas() })
	// For maxUnavailable, Kubernetes adds up only the StatefulSets of the pods that exist and have an owner.
	// With one set's only pod away, or its StatefulSet being made again, that would let several go.
	needed := len(members)
	if held == "" {
		// Evictions do not look at which nodes share a shard, so they go one at a time whatever the change budget.
		needed = max(0, needed-1)
	}
	// A pod that is down anyway must not block its host's drain, unless its data would go with it.
	unhealthy := policyv1.AlwaysAllow
	if members.Any(func(n *node) bool {
		return held != "" && (mayHoldOnlyCopy(c, n) || n.VolumeGoesWithPod()) || needed > 0 && servesUnready(n)
	}) {
		unhealthy = policyv1.IfHealthyBudget
	}
	return step.ApplyOwned(c.Owner(), live, name, func(budget *policyv1.PodDisruptionBudget) {
		budget.Spec = policyv1.PodDisruptionBudgetSpec{
			MinAvailable:               new(intstr.FromInt(needed)),
			UnhealthyPodEvictionPolicy: &unhealthy,
			Selector: &metav1.LabelSelector{
				MatchLabels: map[string]string{v1.ClusterLabel: c.Name()},
				MatchExpressions: []metav1.LabelSelectorRequirement{
					{Key: names.NodeSetLabel, Operator: metav1.LabelSelectorOpIn, Values: setNames},
				},
			},
		}
		delete(budget.Annotations, heldAnnotation)
		if held != "" {
			metav1.SetMetaDataAnnotation(&budget.ObjectMeta, heldAnnotation, held)
		}
	}, "maxUnavailable")
}
