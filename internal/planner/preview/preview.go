// Package preview says what an edit will do, for admission to show before it is stored.
package preview

import (
	"fmt"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/rollout"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/irreversible"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// maxNames keeps a preview within what the API server passes on as warnings.
const maxNames = 20

// Lines says what the observation's spec will do to the running cluster, a line for each kind of work.
// It needs no engine state: running pods are taken for members, and the facts name the elected master.
func Lines(observed *input.Observation) []string {
	assumed := *observed
	assumed.Engine = assumedState(observed)
	m, wait := model.Build(&assumed)
	if wait != nil {
		return []string{"nothing happens yet: " + wait.Message}
	}
	c, queue := rollout.Foresee(m)
	restarts := queue.All(func(n *node) bool { return !n.Leaving() })
	if c.Spec().Hibernate {
		return slices.Concat(irreversibleLines(c), protectionLines(c), hibernationLines(c, restarts))
	}
	// What cannot be undone comes first, since a long preview is cut short.
	lines := slices.Concat(
		irreversibleLines(c), protectionLines(c), hibernationLines(c, restarts), backup.Preview(c), growthLines(c),
		removalLines(c), restartLines(c, restarts), pacingLines(c, restarts),
		featureLines(observed.Record.LastGoodSpec, c.Spec(), c.Now()),
	)
	if c.Paused() && (len(restarts) > 0 || c.Nodes().Any((*node).Leaving)) {
		lines = append(lines, "restarts and removals wait until spec.paused is false")
	}
	return lines
}

func assumedState(observed *input.Observation) *engine.State {
	state := &engine.State{ClusterUUID: observed.Record.ClusterUUID}
	if observed.Facts != nil {
		state.MasterID = observed.Facts.ElectedMaster
	}
	for i := range observed.Pods {
		if pod := &observed.Pods[i]; podstate.Engine(pod).Ready {
			state.Nodes = append(state.Nodes,
				engine.Node{ID: pod.Name, Name: pod.Name, PodUID: string(pod.UID), Version: podtemplate.VersionOf(pod)})
		}
	}
	return state
}

func irreversibleLines(c *cluster) (lines []string) {
	for _, effect := range irreversible.Of(c.Observed().Record.LastGoodSpec, c.Spec()) {
		lines = append(lines, effect.Does)
	}
	if c.Nodes().Any(func(n *node) bool { return n.InSpec() && n.EverRan() && n.BehindSpec() }) {
		lines = append(lines, "the upgrade to "+c.Release().Version().String()+", once a node has started on it")
	}
	for _, set := range c.Sets() {
		if set.Nodes().Any((*node).Undersized) {
			size := set.Spec().Storage.ClaimSize()
			lines = append(lines, fmt.Sprintf("the growth of the volumes of node set %s to %s", set.Name(), &size))
		}
	}
	if c.DeletesDrainedPVCs() {
		lines = append(lines, about("deletes the PVCs of %s, once they are drained", c.Nodes().All(losesPVC))...)
	}
	for i := range lines {
		lines[i] = "cannot be undone: " + lines[i]
	}
	return lines
}

func losesPVC(n *node) bool {
	return n.PVC() != nil && !record.Borrowed(n.PVC()) && !n.InSpec() && (n.InStatefulSet() || n.Volume().Drained)
}

func protectionLines(c *cluster) (lines []string) {
	before := c.Observed().Record.LastGoodSpec
	if before == nil {
		return nil
	}
	if before.DeletionProtection && !c.Spec().DeletionProtection {
		lines = append(lines, "lifts the deletion protection")
	}
	lines = append(lines, recoveryLines(before, c.Spec())...)
	if before.VolumeClaimPolicy.WhenDeleted != v1.DeleteClaim && model.DeletesData(c.Spec(), c.Stored()) {
		lines = append(lines, "from now on, deleting the SearchCluster deletes its PVCs and their data")
	}
	return lines
}

func growthLines(c *cluster) []string {
	lines := about("adds %s", c.Nodes().All(func(n *node) bool { return n.InSpec() && !n.InStatefulSet() }))
	for _, set := range c.Sets() {
		if growing := set.Nodes().All((*node).Undersized); len(growing) > 0 {
			size := set.Spec().Storage.ClaimSize()
			lines = append(lines, about("grows the volumes of %s to "+size.String(), growing)...)
		}
	}
	return lines
}

func removalLines(c *cluster) []string {
	leaving := c.Nodes().All((*node).Leaving)
	slices.SortStableFunc(leaving, func(a, b *node) int { return b.Ordinal() - a.Ordinal() })
	return slices.Concat(
		about("drains and removes %s", leaving.All(func(n *node) bool { return n.Roles().Data() })),
		about("removes %s", leaving.All(func(n *node) bool { return !n.Roles().Data() })),
	)
}

func restartLines(c *cluster, restarts decision.Nodes) []string {
	if len(restarts) == 0 {
		return []string{"nothing restarts"}
	}
	format := "restarts %s, in this order"
	if restarts.Any((*node).BehindSpec) {
		format += ", upgrading to " + c.Release().Version().String()
	}
	drained := restarts.All(func(n *node) bool { return n.Ephemeral() && n.Roles().Data() })
	return slices.Concat(
		about(format, restarts), about("drains %s before restarting, as the storage is ephemeral", drained))
}

// about makes a line that names some nodes, or none if there are none.
func about(format string, nodes decision.Nodes) []string {
	if len(nodes) == 0 {
		return nil
	}
	var listed []string
	for _, n := range nodes {
		listed = append(listed, n.Name())
	}
	return []string{fmt.Sprintf(format, list.Abridge(listed, maxNames))}
}
