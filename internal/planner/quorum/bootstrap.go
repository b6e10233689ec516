package quorum

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const (
	// maxInitialMasters keeps the list within a termination message. The other masters join later.
	maxInitialMasters = 7
	// bootstrapGrace is how long masters may look for each other before their lists are suspected.
	bootstrapGrace = 30 * time.Second
)

// ensureInitialMasters publishes the initial master nodes until the cluster has formed, and while it moves to voting.
func ensureInitialMasters(c *cluster) *step.Output {
	out, name := step.NewOutput(decision.ForBootstrap), names.BootstrapConfigMap(c.Name())
	switch live := c.ConfigMap(name); {
	case !c.Formed() || movesToVoting(c):
		out.Add(step.Required(step.Ensure(c.Owner(), live, name, func(configMap *corev1.ConfigMap) {
			configMap.Data = map[string]string{podtemplate.BootstrapKey: initialMasters(c)}
		})...))
	case live != nil:
		out.Announce(step.Upkeep(step.Delete{Object: live}), "Formed", "Cluster %s has formed", c.UUID())
	}
	return out
}

// initialMasters follows the spec only while the published list cannot have formed a cluster,
// since two lists could form two clusters.
func initialMasters(c *cluster) string {
	if MayHaveFormed(c) && !runsZen1(c) {
		return publishedMasters(c)
	}
	listed := masterInSpec
	if movesToVoting(c) {
		listed = mayRunAsMaster
	} else if c.Nodes().Any(func(n *node) bool { return inherited(c, n) && ranUnseen(n) }) {
		// They may have formed a cluster that nobody saw, so new masters must not be a majority without them.
		listed = func(n *node) bool { return inherited(c, n) }
	}
	var electable, votingOnly []string
	for _, n := range c.Nodes().All(listed) {
		if cmp.Or(n.Set().Target(), n.Set().Next()).Roles().Electable() {
			electable = append(electable, n.Name())
		} else {
			votingOnly = append(votingOnly, n.Name())
		}
	}
	masters := slices.Concat(electable, votingOnly)
	list, _ := json.Marshal(masters[:min(len(masters), maxInitialMasters)]) // strings always encode
	return string(list)
}

// inherited reports whether a master has the PVC of a deleted SearchCluster of the same name.
func inherited(c *cluster, n *node) bool {
	return masterInSpec(n) && n.PVC() != nil && n.PVC().CreationTimestamp.Before(&c.Stored().CreationTimestamp)
}

func ranUnseen(n *node) bool {
	return n.Volume().ClusterUUID == "" && n.Volume().HighestVersion.Known() && n.Set().Target().Roles().Electable()
}

func publishedMasters(c *cluster) string {
	if live := c.ConfigMap(names.BootstrapConfigMap(c.Name())); live != nil {
		return live.Data[podtemplate.BootstrapKey]
	}
	return ""
}

// MayHaveFormed reports whether a majority of the published masters have started, or could at any
// moment: a pod reads the list before its status shows it.
func MayHaveFormed(c *cluster) bool {
	var listed []string
	if json.Unmarshal([]byte(publishedMasters(c)), &listed) != nil {
		return false
	}
	return len(listed) < 2*c.Nodes().Count(func(n *node) bool {
		return n.MasterInStatefulSet() && slices.Contains(listed, n.Name()) && (n.EverRan() || n.CouldStart())
	})
}

// FirstElectionHeld keeps the initial masters on one version until they have elected one of them. An older one
// can be bound to a cluster that it cannot join, and without its vote there may never be a master.
func FirstElectionHeld(c *cluster, n *node) decision.Verdict {
	current := n.Set().Current()
	if c.Formed() || !current.Roles().Master() || !current.Version().Before(c.Release().Version()) {
		return decision.Open()
	}
	masters := c.Nodes().All((*node).MasterInStatefulSet)
	started := masters.Any(func(other *node) bool {
		return podstate.Running(other.Pod()) && other.Version() == current.Version()
	})
	// If they fail, or take too long, the new version may be the cure.
	if !started || masters.Count((*node).CouldStart) < majority(len(masters)) {
		return decision.Open()
	}
	return decision.Queue("the initial master nodes elect one of them on %s before they are upgraded", current.Version())
}

// MissedBootstrap reports whether a node started without what it needs for a first election.
func MissedBootstrap(c *cluster, n *node) bool {
	if BlocksElection(c, n) {
		return true
	}
	waitedLong := min(c.Masterless(), n.RunningFor()) >= bootstrapGrace
	if !waitedLong || speaksZen1(c, n.Version()) || c.Formed() && !movesToVoting(c) {
		return false
	}
	list := publishedMasters(c)
	if !n.Roles().Master() {
		// It is on the list, but started before its node set got the role. One may be all that the others need.
		listed := n.Set().Next().Roles().Master() && strings.Contains(list, strconv.Quote(n.Name()))
		return !c.Formed() && listed && !c.InFlux()
	}
	return list == initialMasters(c) && podtemplate.ReportOf(n.Pod()).Bootstrap != list
}
