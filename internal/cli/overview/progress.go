package overview

import (
	"regexp"
	"slices"
	"strconv"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// The kinds of work that have a progress bar.
const (
	workCreate  = "Create"
	workUpgrade = "Upgrade"
	workRestart = "Restart"
	workResize  = "Resize"
	workRemove  = "Remove"
	workReplace = "Replace"
	workRestore = "Restore"
	workDrain   = "Drain"
)

// Progress is how far one kind of work has come.
type Progress struct {
	Work string `json:"work"`
	// Node is the node that a drain empties.
	Node string `json:"node,omitempty"`
	// Unit is nodes, volumes or shards.
	Unit string `json:"unit"`
	Left int    `json:"left"`
	// Total is the most that was seen left, for the work of which no status says where it began.
	Total int `json:"total"`
}

var shardsLeft = regexp.MustCompile(`being (drained|restored); shards left: ([0-9]{1,9})`)

// shardsLeftIn reads the count from the controller's message. It is 0 for a message about other work.
func shardsLeftIn(message, work string) (left int) {
	if match := shardsLeft.FindStringSubmatch(message); match != nil && match[1] == work {
		left, _ = strconv.Atoi(match[2]) // at most nine digits
	}
	return left
}

func progressOf(status *v1.SearchClusterStatus, earlier *Cluster) []Progress {
	pending := func(steps ...v1.Step) int { return countPending(status, steps) }
	var desired, available, updated int
	for _, set := range status.NodeSets {
		desired += int(set.Desired)
		available += int(min(set.Available, set.Desired))
		updated += int(set.Updated)
	}
	progress := []Progress{}
	ofNodes := func(work string, left int) {
		progress = append(progress, Progress{Work: work, Unit: "nodes", Left: min(left, desired), Total: desired})
	}
	// A replaced node counts once it is back. The list of pending nodes may be cut short, but the counts are not.
	toRoll := pending(v1.StepCreate, v1.StepJoin, v1.StepRestart, v1.StepUpgrade)
	rolling := max(desired-updated, desired-available, toRoll)
	growing := status.Phase == v1.PhaseCreating || status.Phase == v1.PhaseScaling || pending(v1.StepCreate) > 0
	switch {
	case status.Phase == v1.PhaseUpgrading || pending(v1.StepUpgrade) > 0:
		ofNodes(workUpgrade, rolling)
	case status.Phase == v1.PhaseRestarting || pending(v1.StepRestart) > 0:
		ofNodes(workRestart, rolling)
	case growing && available < desired:
		ofNodes(workCreate, desired-available)
	}
	for _, counted := range []struct {
		step       v1.Step
		work, unit string
	}{
		{v1.StepResize, workResize, "volumes"}, {v1.StepReplace, workReplace, "nodes"}, {v1.StepRemove, workRemove, "nodes"},
	} {
		if left := pending(counted.step); left > 0 {
			progress = append(progress, earlier.since(Progress{Work: counted.work, Unit: counted.unit, Left: left}))
		}
	}
	if left := shardsLeftIn(status.WaitingFor, "restored"); left > 0 {
		progress = append(progress, earlier.since(Progress{Work: workRestore, Unit: "shards", Left: left}))
	}
	for _, node := range status.PendingNodes {
		if left := shardsLeftIn(node.Message, "drained"); left > 0 {
			progress = append(progress, earlier.since(Progress{Work: workDrain, Node: node.Name, Unit: "shards", Left: left}))
		}
	}
	return progress
}

// since measures work from the most that was seen left of it.
func (c *Cluster) since(now Progress) Progress {
	now.Total = now.Left
	if c == nil {
		return now
	}
	for _, before := range c.Progress {
		if before.Work == now.Work && before.Node == now.Node {
			now.Total = max(now.Total, before.Total)
		}
	}
	return now
}

func countPending(status *v1.SearchClusterStatus, steps []v1.Step) (count int) {
	for _, node := range status.PendingNodes {
		if slices.Contains(steps, node.Step) {
			count++
		}
	}
	// The list is in order of work, so what it leaves out is most like its end.
	if last := len(status.PendingNodes) - 1; last >= 0 && slices.Contains(steps, status.PendingNodes[last].Step) {
		count += int(status.OmittedPendingNodes)
	}
	return count
}
