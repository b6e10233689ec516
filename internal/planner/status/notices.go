package status

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/pacing"
	"github.com/shardwarden/shardwarden/internal/planner/placement"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/recovery"
	"github.com/shardwarden/shardwarden/internal/planner/rollout"
	"github.com/shardwarden/shardwarden/internal/planner/routing"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// notices tells of what needs a look, and keeps nothing from being Ready.
func notices(c *cluster, ask *input.Questions, found Findings, pending pendingList) []v1.Notice {
	return slices.Concat(
		lostVolumeNotices(c), routing.Notices(c), evictionNotices(c, found.EvictionsHeld, pending), mmapNotices(c),
		bootstrapNotices(c), annotationNotices(c), writeNotices(c), replicaNotices(c, ask, pending),
		diagnose.CrashNotices(c, ask), c.Observed().Security.Notices, found.Autoscaling.Notices(),
		placement.Notices(c), pacing.Notices(c), heldWorkNotices(found.Wait, pending),
	)
}

func notice(name, format string, arguments ...any) []v1.Notice {
	return []v1.Notice{{Reason: name, Message: fmt.Sprintf(format, arguments...)}}
}

// heldWorkNotices tells of what a canary or a window would hide for days, such as a new CA or hibernation.
func heldWorkNotices(general *step.Wait, pending pendingList) []v1.Notice {
	if general == nil || general.Stalled || len(pending) == 0 || pending[0].rank != rankPaced {
		return nil
	}
	return notice(general.Reason, "%s", general.Message)
}

func evictionNotices(c *cluster, held string, pending pendingList) []v1.Notice {
	// During our own work, held evictions are no news. They are once that has come to a stop.
	working := pending.Any(func(p *pendingNode) bool { return p.step != v1.StepJoin }) &&
		c.Stored().Status.Phase != v1.PhaseStalled && !reason.HeldBySpec(pending[0].wait.Reason)
	if held == "" || !c.Formed() || working {
		return nil
	}
	return notice(reason.EvictionsHeld, "%s. To let evictions through regardless, set "+
		"spec.podDisruptionBudget.enabled to false", held)
}

func mmapNotices(c *cluster) []v1.Notice {
	n := c.Nodes().First(func(n *node) bool { return n.Pod() != nil && podtemplate.ReportOf(n.Pod()).LowMapCount != "" })
	if n == nil {
		return nil
	}
	return notice("MmapDisabled", "nodes run without mmap, which can slow searches, on hosts whose vm.max_map_count is "+
		"below %d (%s has %.12s); raise it and restart them",
		engine.MinMapCount, n.Pod().Spec.NodeName, podtemplate.ReportOf(n.Pod()).LowMapCount)
}

func bootstrapNotices(c *cluster) []v1.Notice {
	if !c.Survived() {
		return nil
	}
	return notice("BootstrapAgainIgnored",
		"the cluster has answered since the annotation %s was set, so it no longer counts; remove it",
		v1.BootstrapAgainAnnotation)
}

func annotationNotices(c *cluster) (found []v1.Notice) {
	problems := annotations.Unknown(c.Stored())
	if c.Stored().Annotations[v1.SkipGateAnnotation] != "" {
		isPod := func(name string) bool { return c.Nodes().Any(func(n *node) bool { return n.Name() == name }) }
		skipped, ignored := annotations.SkippedGates(c.Stored(), rollout.Checks(), isPod)
		problems = append(problems, ignored...)
		if len(skipped) > 0 {
			found = notice("GateSkipped", "the annotation %s overrides %.100q; remove it once it has served",
				v1.SkipGateAnnotation, strings.Join(skipped, ","))
		}
	}
	for _, n := range c.Nodes() {
		if ignored := recovery.IgnoredRequest(n); ignored != "" {
			problems = append(problems, annotations.Problem{Key: v1.ReplaceAnnotation, Message: ignored})
		}
	}
	if len(problems) > 0 {
		found = append(found, notice("AnnotationIgnored", "%s", problems[0].Message)...)
	}
	return found
}

func writeNotices(c *cluster) []v1.Notice {
	const writesBlocked = "WritesBlocked"
	switch state := c.Engine(); {
	case state == nil:
	case state.ReadOnly != "":
		return notice(writesBlocked, "the cluster takes no writes, since the setting %s is true; reset it", state.ReadOnly)
	case len(state.Flooded) > 0:
		return notice(writesBlocked, "index %.255s, and maybe others, takes no writes: it has the block "+
			"read_only_allow_delete, which the engine sets when a disk passes the flood stage watermark; %s",
			state.Flooded[0], deciderAdvice[engine.DiskDecider])
	}
	return nil
}
