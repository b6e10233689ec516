// Package planner turns an observation of a cluster into steps and a status. It does no I/O.
package planner

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/autoscale"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/clustersettings"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/planner/recovery"
	"github.com/shardwarden/shardwarden/internal/planner/resources"
	"github.com/shardwarden/shardwarden/internal/planner/rollout"
	"github.com/shardwarden/shardwarden/internal/planner/routing"
	"github.com/shardwarden/shardwarden/internal/planner/status"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
)

// Plan is the outcome of one pass.
type Plan struct {
	Steps []step.Step
	// Questions, once answered, may open gates. Ask them and plan again.
	Questions input.Questions
	// Status is complete but for its conditions and its generation. Its phase is never Stalled: only the controller
	// knows whether a wait has lasted.
	Status v1.SearchClusterStatus
	// Wait is what the cluster as a whole waits for. It is nil exactly when the cluster is Ready.
	Wait *step.Wait
}

// Make plans one pass. The same observation always gives the same plan. The writers depend on each other only
// through their arguments.
func Make(observed *input.Observation) Plan {
	m, wait := model.Build(observed)
	if wait != nil {
		return Plan{Status: status.Idle(observed.Cluster, wait), Wait: wait}
	}
	c := rollout.Decide(m)
	ask := new(c.Questions())
	if c.Asleep() {
		return asleep(c, ask)
	}

	backups := backup.Plan(c, ask)
	objects := resources.Plan(c, ask, backups.Restore)
	routes := routing.Plan(c, ask)
	out := step.Merge(backups.Output, objects.Output, routes.Output, quorum.Plan(c), security(c), status.LostVolumes(c))
	settings := clustersettings.Plan(c)
	out = routing.WithoutBlockedWrites(c, step.Merge(out, settings.Output, awaitedHibernation(c)))
	scaling := autoscale.Plan(c, out.Wait() != nil)
	out = resources.WithRecord(c, step.Merge(out, scaling.Output), nextRecord(c, backups, routes, settings))

	reported, wait := status.Report(c, ask, status.Findings{
		Wait: out.Wait(), EvictionsHeld: objects.EvictionsHeld, Snapshots: backups.Status(), Autoscaling: scaling,
	})
	return Plan{Steps: out.Steps(), Questions: input.Distinct(*ask), Status: reported, Wait: wait}
}

// asleep leaves the engine alone, and keeps the certificates fresh for the day on which the cluster wakes.
func asleep(c *decision.Cluster, ask *input.Questions) Plan {
	next := c.Record()
	next.Hibernated = true
	out := resources.WithRecord(c, step.Merge(resources.PlanAsleep(c, next.Restore), security(c)), next)
	reported, wait := status.Asleep(c, ask, out.Wait())
	return Plan{Steps: out.Steps(), Questions: input.Distinct(*ask), Status: reported, Wait: wait}
}

func awaitedHibernation(c *decision.Cluster) *step.Output {
	out := step.NewOutput(decision.ForHibernation)
	out.Block(c.HibernationWait())
	return out
}

// security passes on what the controller has prepared for certificates, users and keystores.
func security(c *decision.Cluster) *step.Output {
	out, prepared := step.NewOutput(decision.ForSecurity), c.Observed().Security
	for _, preparedStep := range prepared.Steps {
		out.Add(preparedStep)
	}
	// That the engine does not answer, or is red, says more than what follows from it.
	engineWorks := c.Engine() != nil && c.Engine().Health != v1.HealthRed
	if prepared.Wait != nil && (prepared.Wait.Stalled || engineWorks) {
		out.Block(prepared.Wait)
	}
	return out
}

func nextRecord(
	c *decision.Cluster, backups backup.Result, routes routing.Result, settings clustersettings.Result,
) record.Record {
	next := c.Record()
	next.Repositories, next.UpgradeSnapshot, next.Restore = backups.Repositories, backups.UpgradeSnapshot, backups.Restore
	next.Settings, next.AllocationRetries = routes.Settings, routes.Retries
	next.HostAwarenessOff, next.ClusterSettings = routes.HostAwarenessOff, settings.Owned
	next.RolloutFrom, next.HungRestarts = pacing.RolloutFrom(c), recovery.HungRestarts(c)
	next.Hibernated = next.Hibernated && !c.OurEngineAnswers()
	return next
}
