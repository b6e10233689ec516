package pacing

// ZoneOf is the zone with which the node restarts. It is empty for a node that goes by the change budget alone.
func ZoneOf(c *cluster, n *node) string {
	// A canary has to be a node set's highest ordinals, whatever their zones.
	if rollout := c.Spec().Rollout; !rollout.ByZone || rollout.PauseAfter != nil {
		return ""
	}
	if !n.Roles().Data() || n.Roles().Master() || n.RestartsEmpty() || n.Live() && len(n.SoleCopies()) > 0 {
		return ""
	}
	return n.Site().Zone
}

// JoinsItsZone reports whether nodes of n's zone are being restarted, and no other node is down.
func JoinsItsZone(c *cluster, n *node) bool {
	zone := ZoneOf(c, n)
	if zone == "" || c.PodsToBeCreated() > 0 {
		return false
	}
	down := c.Busy().All(func(other *node) bool {
		return other != n && other.InSpec() && other.InNextReplicas() && !other.WrittenOff()
	})
	// Once one of them is back with the change, the round is over: it may be about to show that the edit is bad.
	goesNow := func(other *node) bool { return other.Reserved() || other.Departing() }
	return len(down) > 0 && !down.Any(func(other *node) bool { return ZoneOf(c, other) != zone || !goesNow(other) })
}
