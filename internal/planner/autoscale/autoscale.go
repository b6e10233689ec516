// Package autoscale chooses the count and the volume size of node sets that follow their data. What it chooses goes
// into the status, and a later pass acts on it as on an edit.
package autoscale

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

const reasonAutoscaling = "Autoscaling"

// Result is what Plan comes to.
type Result struct {
	*step.Output
	Statuses []v1.AutoscalingStatus
	// Waits replaces the waits of the nodes whose removal is taken back.
	Waits map[*node]*step.Wait
}

// scaler decides for one node set.
type scaler struct {
	c      *cluster
	set    *decision.NodeSet
	result *Result
	// blocked means that the cluster waits for something that belongs to no node.
	blocked bool
	// next is the decision as it will be stored.
	next v1.AutoscalingStatus
}

// Plan makes the next decisions. blocked means that the cluster waits for something that belongs to no node.
func Plan(c *cluster, blocked bool) Result {
	result := Result{Output: step.NewOutput(decision.ForAutoscaling)}
	for _, set := range c.Sets() {
		if set.Bounds() == nil {
			continue
		}
		s := &scaler{c: c, set: set, result: &result, blocked: blocked || result.Wait() != nil, next: set.Scale()}
		if s.next.State == v1.AutoscalingRemoving && set.Replicas() > set.Desired() {
			s.superviseRemoval()
		} else {
			s.decide()
		}
		result.Statuses = append(result.Statuses, s.next)
	}
	return result
}

func (s *scaler) decide() {
	if s.next.State == v1.AutoscalingRemoving {
		s.next.FailedRemovals = 0
	}
	if s.next.NoGrowthUntil != nil && s.c.Now().After(s.next.NoGrowthUntil.Time) {
		s.next.NoGrowthUntil = nil
	}
	use, obstacle := s.measure()
	if changing := s.changing(); obstacle != "" || changing != nil {
		s.hold(obstacle, changing)
		return
	}
	s.next.NoFiguresSince = nil
	fewer := s.set.Desired() - 1
	switch {
	case use.fullest >= use.threshold:
		s.grow(use)
	case fewer >= int(s.set.Bounds().Count) && use.shareOn(fewer) <= shrinkShare*use.threshold && s.copiesFit(fewer):
		s.shrink()
	default:
		s.enter(v1.AutoscalingSteady, "the disks are below %s", percent(use.threshold))
	}
}

// hold is for a set that cannot be assessed now.
func (s *scaler) hold(obstacle string, changing *node) {
	if obstacle == "" && s.growthRefused(changing) {
		s.takeGrowthBack(changing)
		return
	}
	// A moment's trouble does not end a stabilization window of many hours.
	if s.next.State == v1.AutoscalingCalm {
		s.noteMissingMetrics()
		if s.c.Since(s.next.NoFiguresSince.Time) <= model.StallGrace {
			return
		}
	}
	if s.next.State == v1.AutoscalingGrowing && changing != nil {
		return
	}
	if obstacle == "" {
		obstacle = "node " + changing.Name() + " is changing"
	}
	s.enter(v1.AutoscalingHeld, "nothing is decided while %s", obstacle)
}

// changing finds a node whose disk says nothing yet about the last decision.
func (s *scaler) changing() *node {
	return s.set.Nodes().First(func(n *node) bool {
		return n.InSpec() != n.InStatefulSet() || n.Missing() || n.Undersized() && n.ResizeError() == nil
	})
}

func (s *scaler) noteMissingMetrics() {
	if s.next.NoFiguresSince == nil {
		s.next.NoFiguresSince = new(metav1.NewTime(s.c.Now()))
	}
}

func (s *scaler) enter(state v1.AutoscalingState, format string, arguments ...any) {
	if s.next.State != state {
		s.next.State, s.next.Since, s.next.NoFiguresSince = state, metav1.NewTime(s.c.Now()), nil
	}
	s.next.Message = fmt.Sprintf(format, arguments...)
}

// announce tells of a new count or size, and asks for the pass that will act on it.
func (s *scaler) announce(state v1.AutoscalingState, format string, arguments ...any) {
	s.enter(state, format, arguments...)
	s.result.Announce(step.Upkeep(), reasonAutoscaling, "Autoscaling: %s", s.next.Message)
	s.result.Block(step.Waiting(reasonAutoscaling, "%s", s.next.Message))
}

// Notices tells of a set that needs more than it may have.
func (r Result) Notices() (notices []v1.Notice) {
	atLimit := func(status v1.AutoscalingStatus) bool { return status.State == v1.AutoscalingAtLimit }
	if i := slices.IndexFunc(r.Statuses, atLimit); i >= 0 {
		notices = append(notices, v1.Notice{Reason: "AutoscalingAtLimit", Message: r.Statuses[i].Message})
	}
	refused := func(status v1.AutoscalingStatus) bool { return status.NoGrowthUntil != nil }
	if i := slices.IndexFunc(r.Statuses, refused); i >= 0 {
		notices = append(notices, v1.Notice{Reason: reason.VolumeGrowthRefused, Message: fmt.Sprintf(
			"the PVCs of node set %s may not grow past %s; raise the namespace's ResourceQuota or LimitRange, or "+
				"lower autoscaling.maxSize", r.Statuses[i].Name, &r.Statuses[i].Size)})
	}
	return notices
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
