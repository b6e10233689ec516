package validate

import "slices"

func zones(e *edit) {
	zoned := slices.ContainsFunc(e.sets, func(set *nodeSet) bool { return set.Zone != "" && set.roles.Data() })
	for _, set := range e.sets {
		path := set.path.Child("zone")
		changesZone := set.before != nil && set.before.Count > 0 && set.before.Zone != set.Zone
		switch {
		case set.Zone == "" && zoned && set.roles.Data() && set.Count > 0:
			e.warn(path, "other data nodes have a zone, so the ones without count as one more zone; give this set a zone too")
		case set.Zone != "" && changesZone && !set.Storage.Ephemeral:
			e.refuse(path, "the nodes' volumes may lie outside zone %s, and then their pods could not be scheduled; "+
				"add a node set in that zone and remove this one, and the data moves over", set.Zone)
		}
	}
}
