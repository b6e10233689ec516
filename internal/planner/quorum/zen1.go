package quorum

import (
	"slices"
	"strconv"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// zen1 is the protocol of Elasticsearch 6, whose masters have to be told what a majority is. A node that starts reads
// it from the quorum ConfigMap, and one that runs from a transient setting, which is gone whenever all have
// started anew.
type zen1 struct{ *cluster }

func runsZen1(c *cluster) bool { return c.Engine() != nil && c.Engine().Zen }

func speaksZen1(c *cluster, version engine.Version) bool {
	return version.Known() && !c.Release().At(version).Has(engine.Voting)
}

func (zen1) hasVote(n *node) bool { return n.Member() != nil }

func (z zen1) survivesWithout(n *node) bool {
	return liveMastersBeside(z.cluster, n) >= z.runningQuorum()
}

// One or two masters cannot keep a majority, and have planned downtime.
func (z zen1) restartInPlace(n *node) (verdict, bool) {
	if n.RestartsEmpty() && liveMastersBeside(z.cluster, n) == 0 {
		return decision.Open(), false
	}
	missing := z.Nodes().First(func(other *node) bool {
		return mayRunAsMaster(other) && (!other.Live() || !other.Roles().Master())
	})
	if missing == nil || z.survivesWithout(n) {
		return decision.Open(), true
	}
	const message = "the masters have no majority without %s until %s has joined them"
	return decision.Queue(message, n.Name(), missing.Name()), true
}

// retire lets a master go for good. plan lowers the majority in the same pass, just before.
func (z zen1) retire(n *node) verdict {
	remaining := min(z.Nodes().Count(mayRunAsMaster), z.Nodes().Count(isMasterNow)) - 1
	if needed := min(z.runningQuorum(), majority(remaining)); liveMastersBeside(z.cluster, n) < needed {
		return decision.Queue("%d other masters have to be in the cluster before %s can go", needed, n.Name())
	}
	return decision.Open().Needing(decision.Needs{Reservation: true})
}

func (zen1) retireAll(*decision.NodeSet) verdict { return decision.Open() }

func (z zen1) plan() *step.Output {
	out, quorum := step.NewOutput(decision.ForQuorum), z.runningQuorum()
	value := strconv.Itoa(quorum)
	if z.Engine().Transient[engine.QuorumSetting] == value {
		return out
	}
	out.Block(step.Waiting("QuorumUpdating", "the setting %s is being set to %s", engine.QuorumSetting, value))
	change, phase := step.NewOutput(decision.ForQuorum), step.Confirmed
	if quorum < z.quorumInForce() {
		change, phase = step.NewOutput(decision.ForLoweredQuorum), step.Disruptive
	}
	change.Announce(phase(step.SetSetting{Key: engine.QuorumSetting, Value: &value}),
		"QuorumChanged", "Setting %s to %s", engine.QuorumSetting, value)
	return step.Merge(out, change)
}

// runningQuorum rises only once a master has joined, and falls only when one is leaving for good.
func (z zen1) runningQuorum() int {
	joined := z.Nodes().Count(func(n *node) bool { return n.Member() != nil && n.Roles().Master() })
	return min(startingQuorum(z.cluster), majority(z.Nodes().Count(isMasterNow)), max(z.quorumInForce(), majority(joined)))
}

func (z zen1) quorumInForce() int {
	inForce, _ := strconv.Atoi(z.Engine().Transient[engine.QuorumSetting])
	return inForce
}

// isMasterNow leaves out a node whose next pod would be a master. One that is leaving never gets that pod.
func isMasterNow(n *node) bool { return n.InNextReplicas() && n.Roles().Master() }

// awaitsVoting reports whether the masters have yet to get a voting configuration.
func awaitsVoting(c *cluster) bool {
	if c.Engine() != nil {
		return c.Engine().Zen
	}
	return c.Nodes().Any(func(n *node) bool {
		return n.MasterInStatefulSet() && (n.Volume().Zen || speaksZen1(c, n.Volume().HighestVersion) ||
			podstate.HasRun(n.Pod()) && speaksZen1(c, n.Version()))
	})
}

// movesToVoting reports whether masters that can vote are taking over from ones that cannot. In a rolling
// upgrade they get their first configuration by themselves, but one that starts alone needs the list.
func movesToVoting(c *cluster) bool {
	return c.Formed() && awaitsVoting(c) && slices.ContainsFunc(c.Sets(), func(set *decision.NodeSet) bool {
		return set.Next().Exists() && set.Next().Roles().Master() && !speaksZen1(c, set.Next().Version())
	})
}

// NoteOn adds to a volume's record what has to be known of the protocol while no master is elected.
func NoteOn(c *cluster, n *node, volume record.PVC) record.PVC {
	if c.OurEngineAnswers() {
		volume.Zen = runsZen1(c) && volume.ClusterUUID != ""
	} else if runsZen1(c) && n.Member() != nil {
		volume.Zen = true // the user may yet accept this cluster
	}
	return volume
}
