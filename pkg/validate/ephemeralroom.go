package validate

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/shardwarden/shardwarden/internal/shared/datalimit"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// ephemeralRoom knows only the size of all data, and takes it to be spread evenly. The gate DataFits
// checks each node by what it really holds.
func ephemeralRoom(e *edit) {
	count := int64(dataNodeCount(e.spec))
	if e.facts.Engine == nil || e.before == nil || count == 0 {
		return
	}
	data := e.facts.Engine.DataSize.Value()
	for _, set := range e.sets {
		if set.Count == 0 || !set.roles.Data() || !e.balancesWithAllData(set) {
			continue
		}
		limit, before := datalimit.OfSet(set.NodeSet), datalimit.OfSet(set.before)
		share := resource.NewQuantity(data/count>>20<<20, resource.BinarySI)
		drained := e.hadEphemeralData(set) && e.restarts(set) && count > 1
		switch path := set.path.Child("storage", "size"); {
		case (before == 0 || limit < before) && !limit.Holds(data/count):
			e.refuse(path,
				"each data node gets about %s of the data, and the kubelet evicts an ephemeral one that outgrows %s, "+
					"with its data; keep a tenth of the size free, or add data nodes", share, limit).
				about(set.Name).weighing(-float64(limit))
		case drained && set.before.Count > 1 && !before.Holds(data/(count-1)):
			e.refuse(set.path, "its ephemeral nodes are drained before they restart, but each holds about %s, and the others "+
				"would outgrow their %s, so the edit would never finish; add data nodes or delete data first", share, before).
				about(set.Name, "drain").alwaysNew()
		case drained && set.before.Count > 1 && !before.Holds(2*data/count):
			e.warn(set.path, "its ephemeral nodes hold about %s each, and a drain waits while it could take one past its %s; "+
				"add data nodes or delete data first", share, before)
		}
	}
}

// balancesWithAllData is false in a cluster with tiers, where the total says nothing about one set's share.
func (e *edit) balancesWithAllData(set *nodeSet) bool {
	otherTier := func(roles engine.Roles) bool { return roles.Data() && !roles.SharesTier(set.roles) }
	return nodes(e.spec, otherTier)+nodes(e.before, otherTier) == 0
}
