package autoscale

import (
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/step"
)

const (
	// shrinkShare is the part of the threshold that the remaining nodes may reach. The gap keeps a removal from
	// causing a growth.
	shrinkShare = 2.0 / 3
	// removalGrace is how long a removal outlasts an engine that gives no metrics.
	removalGrace = time.Minute
	// removalRest is the shortest stabilization window after a drain has failed. It doubles with each further one, at
	// most maxDoublings times.
	removalRest  = 48 * time.Hour
	maxDoublings = 4
)

func (s *scaler) shrink() {
	window := s.set.Bounds().Autoscaling.CalmPeriod()
	if s.next.FailedRemovals > 0 {
		window = max(window, removalRest<<min(s.next.FailedRemovals-1, maxDoublings))
	}
	s.enter(v1.AutoscalingCalm, "the data would fit on %d nodes; one is removed if that lasts for %s and the cluster "+
		"is green and at rest", s.next.Count-1, window)
	changing := s.c.Nodes().Any(func(n *node) bool { return n.Step() != "" || n.InSpec() && !n.Available() })
	atRest := s.c.Engine().Health == v1.HealthGreen && s.c.Observed().Refusal == nil && !s.blocked && !changing
	if atRest && s.c.Since(s.next.Since.Time) >= window {
		s.next.Count--
		s.announce(v1.AutoscalingRemoving, "node set %s shrinks to %d nodes, after a stabilization window of %s",
			s.set.Name(), s.next.Count, window)
	}
}

// superviseRemoval takes a removal back that cannot or should not finish: nobody has an edit to revert.
func (s *scaler) superviseRemoval() {
	leaving, away := s.set.Nodes()[s.set.Replicas()-1], s.set.Nodes().First((*node).Missing)
	use, why := s.measure()
	switch {
	// The cache can show the pod gone before it shows the StatefulSet shrunk.
	case leaving.Stopping(), leaving.Volume().Removed && (leaving.Pod() == nil || leaving.Terminating()):
		return
	case s.c.Engine() != nil && away != nil:
		why = "node " + away.Name() + " is away"
	case why != "" && (s.c.Engine() == nil || s.c.Inventory() == nil):
		s.noteMissingMetrics()
		if s.c.Since(s.next.NoFiguresSince.Time) <= removalGrace {
			return
		}
	case why != "":
	case leaving.Wait() != nil && leaving.Wait().Stalled:
		why = "it cannot be drained: " + step.Cause(leaving.Wait())
		s.next.FailedRemovals++
	case use.shareOn(s.set.Desired()) >= use.threshold:
		why = "the data has grown"
	default:
		s.next.NoFiguresSince = nil
		return
	}
	s.next.Count = s.set.Bounds().BoundCount(int32(s.set.Replicas()))
	s.announce(v1.AutoscalingSteady, "node %s stays, since %s", leaving.Name(), why)
	if s.result.Waits == nil {
		s.result.Waits = map[*node]*step.Wait{}
	}
	s.result.Waits[leaving] = step.Waiting(reasonAutoscaling, "%s", s.next.Message)
}
