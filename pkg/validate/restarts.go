package validate

import (
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// vitalJobs is what a cluster cannot be without, even for a moment.
var vitalJobs = []struct {
	name string
	has  func(engine.Roles) bool
}{
	{"master", engine.Roles.Electable},
	{"data node", engine.Roles.HoldsIndices},
	{"node that serves clients", func(roles engine.Roles) bool { return !roles.DedicatedMaster() }},
}

// loneEphemeralRestart finds the set of the only node with some quality, if a restart would wipe that node.
func (e *edit) loneEphemeralRestart(has func(engine.Roles) bool) *nodeSet {
	set := e.loneNode(has)
	ephemeral := set != nil && set.before != nil && set.before.Storage.Ephemeral
	if ephemeral && e.restarts(set) && !e.nothingToWipe(set) {
		return set
	}
	return nil
}

// nothingToWipe keeps a way back open for a node that never came up, or that already is as the edit wants it.
func (e *edit) nothingToWipe(set *nodeSet) bool {
	inputs, _ := set.inputs() // restarts has read them
	for i := range e.facts.Objects.Pods {
		if pod := &e.facts.Objects.Pods[i]; pod.Name == names.Pod(e.cluster.Name, set.Name, 0) {
			neverFormed := e.cluster.Status.ClusterUUID == "" && !podstate.Ready(pod)
			return neverFormed || !podstate.HasRun(pod) || pod.Labels[names.RevisionLabel] == inputs.RevisionID()
		}
	}
	// A missing pod proves something only if the cluster was read.
	return e.facts.LastGoodSpec != nil
}

// refuseRestart tells one restart from another by the pods that it would make.
func (e *edit) refuseRestart(set *nodeSet, message string) {
	inputs, _ := set.inputs() // restarts has read them
	e.refuse(set.path, "%s", message).about(set.Name, inputs.RevisionID())
}

func ephemeralMasterRestart(e *edit) {
	if set := e.loneEphemeralRestart(engine.Roles.Master); set != nil {
		e.refuseRestart(set, "this edit would restart the only master, whose storage is ephemeral, "+
			"and so lose the cluster; add masters first, and make the edit once the cluster is Ready")
	}
}

func ephemeralDataRestart(e *edit) {
	if set := e.loneEphemeralRestart(engine.Roles.HoldsIndices); set != nil && set != e.loneNode(engine.Roles.Master) {
		e.refuseRestart(set, "this edit would restart the only data node, whose storage is ephemeral, "+
			"and would wait for ever for a node to drain it to; add a data node")
	}
}

// roomToReplace finds a successor that cannot come before the node that it takes over from has left.
// A second new node makes room, because it raises the desired total.
func roomToReplace(e *edit) {
	if surge := e.spec.ChangeBudget.MaxSurge; surge == nil || *surge > 0 || e.before == nil {
		return
	}
	added := 0
	for _, set := range e.sets {
		added += int(set.Count)
		if set.before != nil {
			added -= int(min(set.Count, set.before.Count))
		}
	}
	for _, job := range vitalJobs[:2] {
		set := e.loneNode(job.has)
		isNew := set != nil && (set.before == nil || set.before.Count == 0)
		if added == 1 && isNew && nodes(e.before, job.has) > 0 {
			e.refuse(specPath.Child("changeBudget", "maxSurge"),
				"is 0, so the new %s in %s cannot start until the last old one has left, which cannot leave before; raise it to 1",
				job.name, set.path).about(set.Name)
			return
		}
	}
}

func downtime(e *edit) {
	for _, job := range vitalJobs {
		if set := e.loneNode(job.has); set != nil && e.restarts(set) {
			e.warn(set.path, "this edit restarts the only %s, which means downtime; add another first to avoid it", job.name)
			return
		}
	}
}
