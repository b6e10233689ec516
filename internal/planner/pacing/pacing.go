// Package pacing holds a change back from healthy nodes for as long as spec.rollout says, and keeps Kubernetes from
// giving it to them meanwhile.
package pacing

import (
	"slices"
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/quorum"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

// expiryMargin leaves time for the several rounds of restarts that a new CA takes.
const expiryMargin = 7 * 24 * time.Hour

// Pressing reports whether a node's restart cannot wait for a window, a canary or its node set's turn.
func Pressing(c *cluster, n *node) bool {
	return n.RestartRequested() || n.Replacing() || n.Hung() || quorum.MissedBootstrap(c, n) ||
		urgentNeed(c, n) != "" && !passesCanary(n)
}

// urgentNeed says what a healthy node has to restart for soon, if anything.
func urgentNeed(c *cluster, n *node) string {
	switch {
	case n.NeedsRemount() && c.Engine() != nil && len(c.Engine().Flooded) > 0:
		return "to grow its disk while writes are blocked"
	case CertificateExpires(c, n):
		return "before its certificate expires"
	}
	return ""
}

// CertificateExpires reports whether the node has to restart for a certificate, and time for that is running out.
func CertificateExpires(c *cluster, n *node) bool {
	if !n.NeedsCertificate() {
		return false
	}
	deadline := c.Now()
	if opens := c.NextWindow(); opens.After(deadline) {
		deadline = opens
	}
	return slices.ContainsFunc(c.Observed().Security.Certificates, func(certificate v1.CertificateStatus) bool {
		return certificate.NotAfter.Time.Before(deadline.Add(expiryMargin))
	})
}

// exempt reports whether a node is so badly off that the change is its best hope.
func exempt(c *cluster, n *node) bool {
	// The status outlives the controller's own timer, and so does a StatefulSet that has let its pods go.
	released := n.Set().Partition() == nil && n.Set().Holds(n.Set().Target())
	stalledWithoutMaster := c.Stored().Status.Phase == v1.PhaseStalled && c.Stored().Status.Health == v1.HealthUnknown
	masterless := c.Masterless() > model.StallGrace || c.Masterless() > 0 && (released || stalledWithoutMaster)
	return !c.Formed() || masterless && n.Roles().Master() || broken(c, n)
}

// broken leaves out a pod that has only been evicted, crashed once or lost its host: it will be back as it was.
func broken(c *cluster, n *node) bool {
	if n.Pod() == nil || n.Terminating() || n.HostDown() || n.Hung() {
		return false
	}
	switch trouble := podstate.TroubleOf(n.Pod()); {
	case trouble == nil:
	case trouble.Reason == podstate.Unschedulable && n.Site().Local && !n.Site().TakesPods:
		return false // its host is under maintenance
	case trouble.Reason == podstate.ImagePull || trouble.Reason == podstate.CannotStart,
		trouble.Looping && trouble.Restarts >= model.CrashesBeforeStall:
		return true
	}
	if !podstate.Ready(n.Pod()) {
		return c.Since(podstate.UnreadySince(n.Pod())) > model.StallGrace && !n.AwaitsMaster()
	}
	return c.Observed().Absences[n.Pod().UID].UnderOneMaster > model.StallGrace
}
