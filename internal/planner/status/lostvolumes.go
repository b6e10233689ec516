package status

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/diagnose"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
)

func hasLostVolume(n *node) bool { return diagnose.LostVolume(n) != "" }

// LostVolumes leaves the choice between saving a volume and letting it go to the user. The cluster
// stalls on it unless other work can go on, which treats the node as ephemeral.
func LostVolumes(c *cluster) *step.Output {
	out, n := step.NewOutput(decision.ForLostVolumes), c.Nodes().First(hasLostVolume)
	if n == nil {
		return out
	}
	working := c.Nodes().Any(func(other *node) bool {
		if wait := other.Wait(); wait != nil {
			return !wait.Stalled && !model.IsUnreachable(wait)
		}
		return other.Step() != ""
	})
	cannotStart := !podstate.HasRun(n.Pod()) || n.PVCLost() && !podstate.Running(n.Pod())
	if cannotStart || !working {
		out.Block(step.Stalled(reason.VolumeDeleted, "%s", diagnose.LostVolume(n)))
	}
	return out
}

func lostVolumeNotices(c *cluster) []v1.Notice {
	switch troubled := c.Nodes().All(hasLostVolume); len(troubled) {
	case 0:
		return nil
	case 1:
		return notice(reason.VolumeDeleted, "%s", diagnose.LostVolume(troubled[0]))
	default:
		return notice(reason.VolumeDeleted, "%s. So it is with %d more, among them %s",
			diagnose.LostVolume(troubled[0]), len(troubled)-1, diagnose.PVCName(troubled[1]))
	}
}
