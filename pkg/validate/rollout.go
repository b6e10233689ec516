package validate

import (
	"time"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

var rolloutRules = []rule{
	{"maintenance-windows", maintenanceWindows, firm,
		"A window whose schedule or time zone cannot be read, that never opens, or that is shorter than five minutes."},
	{"canary-size", canarySize, advisory, "A `pauseAfter` that covers every node."},
	{"restarts-by-zone", restartsByZone, advisory,
		"A `byZone` without data nodes that could restart together, or beside `pauseAfter`, which suspends it."},
	{"sole-copies", soleCopies, advisory,
		"A restart of data nodes that would turn an index without replicas red, or `moveSoleCopies` with one data node."},
	{"recovery-delay", recoveryDelay, overridable,
		"A `recovery.after` of less than a minute, which a long garbage collection or a rebooting host can outlast."},
	{"no-disruption-budget", noDisruptionBudget, advisory, "The PodDisruptionBudgets turned off."},
}

var rolloutPath = specPath.Child("rollout")

// shortestWindow leaves the controller several passes in which to find it open.
const shortestWindow = 5 * time.Minute

func maintenanceWindows(e *edit) {
	for i, window := range e.spec.Rollout.Windows {
		at := rolloutPath.Child("windows").Index(i)
		e.readSchedule(at, window.Schedule, window.TimeZone, "the window would never open")
		if length, _ := time.ParseDuration(string(window.Duration)); length < shortestWindow {
			e.refuse(at.Child("duration"), "is too short for a restart; write 5m or more, such as 4h")
		}
	}
}

func canarySize(e *edit) {
	all := nodes(e.spec, func(engine.Roles) bool { return true })
	if limit := e.spec.Rollout.PauseAfter; limit != nil && int(*limit) >= all {
		e.warn(rolloutPath.Child("pauseAfter"), "covers all %d nodes, so no rollout will pause; lower or remove it", all)
	}
}

func restartsByZone(e *edit) {
	eligible := 0
	for _, set := range e.sets {
		if set.roles.Data() && !set.roles.Master() && !set.Storage.Ephemeral {
			eligible += int(set.Count)
		}
	}
	switch at := rolloutPath.Child("byZone"); {
	case !e.spec.Rollout.ByZone:
	case eligible < 2:
		e.warn(at, "does nothing, since only data nodes that have volumes and are not master-eligible restart together, "+
			"and there are fewer than two; remove it")
	case e.spec.Rollout.PauseAfter != nil:
		e.warn(at, "takes effect only once pauseAfter is removed, since canaries go one at a time")
	}
}

func soleCopies(e *edit) {
	moves, count := e.spec.Rollout.MoveSoleCopies, dataNodeCount(e.spec)
	if moves && count == 1 {
		e.warn(rolloutPath.Child("moveSoleCopies"), "a restart would wait for ever, since the only data node has nowhere "+
			"to move its shards; add a data node, or remove it")
	}
	// A lone data node has a rule of its own.
	if moves || count < 2 || e.facts.Engine == nil || e.facts.Engine.UnreplicatedIndex == "" {
		return
	}
	for _, set := range e.sets {
		if set.roles.HoldsIndices() && !set.Storage.Ephemeral && e.restarts(set) {
			e.warn(set.path, "index %s, and maybe others, has no replica, so it is red while a node that holds it restarts; "+
				"give it a replica, or set spec.rollout.moveSoleCopies", e.facts.Engine.UnreplicatedIndex)
			return
		}
	}
}

func recoveryDelay(e *edit) {
	if e.spec.Recovery.Delay() < time.Minute {
		e.refuse(specPath.Child("recovery", "after"), "is so short that a long garbage collection would restart a node, "+
			"and a host that registers again would find its node replaced; write 1m or more")
	}
}

func noDisruptionBudget(e *edit) {
	if !e.spec.PodDisruptionBudget.IsEnabled() && (e.before == nil || e.before.PodDisruptionBudget.IsEnabled()) {
		e.warn(specPath.Child("podDisruptionBudget", "enabled"), "without the budgets, draining hosts can take down "+
			"every copy of a shard, or a majority of the masters, at once; turn them on again when the maintenance is over")
	}
}
