package validate

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var hibernationRules = []rule{
	{"hibernate-ephemeral", hibernateEphemeral, firm,
		"Hibernation of a cluster whose masters or data nodes are ephemeral."},
	{"hibernate-local-volumes", hibernateLocalVolumes, advisory,
		"Hibernation, which empties hosts that may hold the volumes."},
	{"upgrade-while-hibernated", upgradeWhileHibernated, firm,
		"A change of version in the edit that hibernates or wakes a cluster, or in between."},
}

func hibernateEphemeral(e *edit) {
	if !e.spec.Hibernate {
		return
	}
	// A set that this edit drops is still there until it has been drained.
	for _, spec := range []*v1.SearchClusterSpec{e.spec, e.before} {
		if set := ephemeralWithState(spec); set != nil {
			e.refuse(specPath.Child("hibernate"), "node set %s has ephemeral storage, so its data would be lost; replace it "+
				"with a node set that has volumes, and hibernate once the cluster is Ready", set.Name).about(set.Name)
			return
		}
	}
}

// hibernateLocalVolumes always warns, since no storage class says whether its volumes are bound to hosts.
func hibernateLocalVolumes(e *edit) {
	if e.spec.Hibernate && e.before != nil && !e.before.Hibernate {
		e.warn(specPath.Child("hibernate"), "a node autoscaler removes the hosts that this leaves empty; if the volumes "+
			"are on the hosts' own disks, all data goes with them, so first keep it from that or take a snapshot")
	}
}

func ephemeralWithState(spec *v1.SearchClusterSpec) *v1.NodeSet {
	for i := 0; spec != nil && i < len(spec.NodeSets); i++ {
		set := &spec.NodeSets[i]
		if roles := engine.RolesOf(spec.Engine, set); set.Count > 0 && set.Storage.Ephemeral &&
			(roles.Master() || roles.Data()) {
			return set
		}
	}
	return nil
}

// upgradeWhileHibernated exists because all nodes would start on the new version at once, with no look at the
// indices and no snapshot first.
func upgradeWhileHibernated(e *edit) {
	if e.before == nil || !e.versionsComparable() || !e.spec.Hibernate && !e.before.Hibernate {
		return
	}
	// A version that has already run is no new upgrade, and a cluster that has never run has nothing to upgrade.
	history := e.history()
	neverRan := history.complete && !history.highest.version.Known()
	if !neverRan && engine.Newest(e.versionBefore(), history.highest.version).Before(e.release.Version()) {
		e.refuse(versionPath, "a cluster is upgraded only while it runs; with spec.hibernate false, wait until it is Ready, "+
			"then raise the version")
	}
}
