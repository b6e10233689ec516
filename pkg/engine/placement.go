package engine

import "slices"

// Explanation says why a copy of a shard is not placed, or does not move.
type Explanation struct {
	// Refused is false if the engine will place or move the copy by itself.
	Refused bool
	// Refusals lists, for each node that could take the copy, the allocation deciders that say no.
	Refusals [][]string
	// NodeIDs has the ID of each of those nodes, in the same order.
	NodeIDs []string
	// NoValidCopy means that no node in the cluster has usable data of the primary.
	NoValidCopy bool
}

// Outlook is what will become of a copy that has no place yet.
type Outlook int

// The outlooks, from the best to the worst.
const (
	// Soon means that the engine is about to place it.
	Soon Outlook = iota
	// AfterRepair means that there is a place for it, once somebody fixes a fault such as a full disk.
	AfterRepair
	// OnNewerNode means that its only places are on nodes older than the primary's.
	OnNewerNode
	// Never means that the cluster's shape has no place for it.
	Never
)

// DiskDecider refuses a node whose disk is too full.
const DiskDecider = "disk_threshold"

// MaxRetryDecider refuses every node once a copy has failed too often. Outlook names it only if a retry would
// find the copy a place.
const MaxRetryDecider = "max_retry"

// SameShardDecider refuses a node that already has a copy of the shard.
const SameShardDecider = "same_shard"

// AwarenessDecider refuses a node whose zone, host or other attribute has its share of a shard's copies.
const AwarenessDecider = "awareness"

// deciderOutlooks lists the deciders that reflect the cluster's shape. Any other reflects a fault.
var deciderOutlooks = map[string]Outlook{
	SameShardDecider:            Never,
	"filter":                    Never,
	"node_shutdown":             Never,
	AwarenessDecider:            Never,
	"shards_limit":              Never,
	"data_tier":                 Never,
	"target_pool":               Never,
	"search_replica_allocation": Never,
	"node_version":              OnNewerNode,
}

// Outlook rates a copy by its most promising node, and names the decider that rules there.
func (e Explanation) Outlook() (Outlook, string) {
	if !e.Refused {
		return Soon, ""
	}
	onlyMaxRetry := func(deciders []string) bool { return slices.Equal(deciders, []string{MaxRetryDecider}) }
	if slices.ContainsFunc(e.Refusals, onlyMaxRetry) {
		return AfterRepair, MaxRetryDecider
	}
	best, bestDecider := Never, SameShardDecider
	for _, deciders := range e.Refusals {
		// A node that holds a copy already says nothing about where another could go.
		if slices.Contains(deciders, SameShardDecider) {
			continue
		}
		worst, worstDecider := Soon, ""
		for _, decider := range deciders {
			if outlook := max(deciderOutlooks[decider], AfterRepair); outlook > worst && decider != MaxRetryDecider {
				worst, worstDecider = outlook, decider
			}
		}
		// The draining node itself, and nodes like it, refuse by filter or shutdown; any other reason says more.
		saysLittle := bestDecider == SameShardDecider || bestDecider == "filter" || bestDecider == "node_shutdown"
		if worst < best || worst == best && saysLittle {
			best, bestDecider = worst, worstDecider
		}
	}
	return best, bestDecider
}
