package validate

import "github.com/shardwarden/shardwarden/pkg/engine"

var orchestrationRules = []rule{
	{"orchestration-offered", orchestrationOffered, advisory,
		"The node shutdown API or desired nodes asked of a version that lacks them."},
	{"volumes-for-voting", volumesForVoting, firm,
		"An upgrade from Elasticsearch 6 to 7 with masters that have no volumes."},
	{"ephemeral-promotion", ephemeralPromotion, firm,
		"The master role given to Elasticsearch 6 nodes that have no volumes."},
	{"two-masters-restart", twoMastersRestart, advisory, "An edit that restarts one of two Elasticsearch 6 masters."},
}

func orchestrationOffered(e *edit) {
	check := func(name string, asked *bool, feature engine.Feature, instead string) {
		if e.releaseErr == nil && asked != nil && *asked && !e.release.Has(feature) {
			e.warn(specPath.Child("orchestration", name), "%s does not offer this, so %s; remove the field", e.release, instead)
		}
	}
	check("nodeShutdown", e.spec.Orchestration.NodeShutdown, engine.NodeShutdown, "allocation settings are used")
	check("desiredNodes", e.spec.Orchestration.DesiredNodes, engine.DesiredNodes, "nothing is sent")
}

// usesZen1 reports whether the spec in force is on a version with Zen1, whose masters do not vote.
func (e *edit) usesZen1() bool {
	return e.versionsComparable() && e.versionBefore().Known() && !e.release.At(e.versionBefore()).Has(engine.Voting)
}

// volumesForVoting exists because the upgraded masters are given the list of initial master nodes again.
func volumesForVoting(e *edit) {
	if !e.usesZen1() || !e.release.Has(engine.Voting) {
		return
	}
	for _, set := range e.sets {
		if set.Count > 0 && set.roles.Master() && set.Storage.Ephemeral {
			e.refuse(versionPath,
				"the masters of node set %s have no volumes, and could form an empty cluster while they move to the voting of %s; "+
					"replace them with a node set that has volumes first", set.Name, e.release).about(set.Name)
		}
	}
}

// ephemeralPromotion exists because the majority rises at once, and these nodes come back blank.
func ephemeralPromotion(e *edit) {
	if !e.usesZen1() {
		return
	}
	for _, set := range e.sets {
		hadNodes := set.before != nil && set.before.Count > 0
		promoted := hadNodes && set.roles.Master() && !engine.RolesOf(e.before.Engine, set.before).Master()
		if promoted && set.Storage.Ephemeral && !e.leavingMasterSets().Has(set.Name) {
			e.refuse(set.path.Child("roles"), "before Elasticsearch 7 these nodes would count towards the majority at once "+
				"and restart without the cluster's state, so an eviction could cost the cluster its master or its identity; "+
				"add a node set of masters instead").about(set.Name)
		}
	}
}

func twoMastersRestart(e *edit) {
	if !e.usesZen1() || nodes(e.spec, engine.Roles.Master) != 2 {
		return
	}
	for _, set := range e.sets {
		if set.roles.Master() && e.restarts(set) {
			e.warn(set.path,
				"this edit restarts one of two masters, which before Elasticsearch 7 means downtime; add a third first to avoid it")
			return
		}
	}
}
