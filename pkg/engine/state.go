package engine

import (
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// State is what a running cluster with an elected master says about itself.
type State struct {
	ClusterUUID string
	// Health follows from Shards. Both come from the same cluster state as MasterID, Nodes, the blocks and Snapshots.
	Health v1.Health
	// MasterID is the ID of the elected master.
	MasterID string
	Nodes    []Node
	// Zen means that the elected master runs Zen1, and counts masters against QuorumSetting.
	Zen bool
	// Voters is the IDs of the nodes whose votes count. During a change it has the old and the new.
	Voters []string
	// VotingExclusions is the names of the nodes that have a voting configuration exclusion.
	VotingExclusions []string
	// ExcludedIDs is the node IDs that those exclusions are bound to. A node that has lost its data
	// keeps its name, but gets a new ID and so its vote back.
	ExcludedIDs []string
	Shards      []Shard
	// Unrouted is the closed indices that Shards leaves out, although their data is on the nodes' disks.
	// Elasticsearch routes only those that were closed on 7.2 or later.
	Unrouted []string
	// ReadOnly names the setting that blocks writes to the whole cluster, its settings included, if one does.
	ReadOnly string
	// Flooded is the indices that take no writes, as the engine decides when a disk is all but full.
	Flooded []string
	// Snapshots is those that are running, whoever started them.
	Snapshots []SnapshotRef
	// Transient and Persistent are the stored cluster settings, by dotted name.
	Transient, Persistent map[string]string
	// Shutdowns is the records of the shutdown API. ShutdownsProblem says why they are not known.
	Shutdowns        []Shutdown
	ShutdownsProblem string
	// ShutdownsRefused means that the engine has refused to list them, so that asking again will not help.
	ShutdownsRefused bool
	// Desired names the desired nodes that the engine has; nil if that is not known.
	Desired *DesiredID
}

// LowestVersion is the oldest that a node says it runs.
func (s *State) LowestVersion() Version {
	var lowest Version
	for _, node := range s.Nodes {
		lowest = Oldest(lowest, node.Version)
	}
	return lowest
}

// Node is a member of the cluster.
type Node struct {
	ID, Name string
	// PodUID is the UID of the pod that the node runs in.
	PodUID string
	// Version is unknown if the node did not answer.
	Version Version
	// Modules is those of the node's modules that a feature needs.
	Modules []string
}

// ShardID names a shard.
type ShardID struct {
	Index  string
	Number int
}

func (s ShardID) String() string { return fmt.Sprintf("[%.255s][%d]", s.Index, s.Number) }

// Shard is a shard with its primary and replicas.
type Shard struct {
	ShardID
	Copies []Copy
}

// CopyState is how far a copy of a shard is from serving.
type CopyState string

// The states of a copy.
const (
	Unassigned   CopyState = "UNASSIGNED"
	Initializing CopyState = "INITIALIZING"
	Started      CopyState = "STARTED"
	Relocating   CopyState = "RELOCATING"
)

// Copy is the primary or one replica of a shard.
type Copy struct {
	Primary bool
	State   CopyState
	// NodeID is where the copy is, and RelocatingTo where it is moving.
	NodeID, RelocatingTo string
	// SearchOnly copies serve searches but can never become the primary.
	SearchOnly bool
	// Failed means that attempts to place or move the copy have failed.
	Failed bool
	// New means that the copy is an unassigned primary that has never held anything.
	New bool
	// Delayed means that the copy is a replica whose node has just left, and that the engine still waits for it.
	Delayed bool
}

// Active reports whether the copy serves requests.
func (c Copy) Active() bool { return c.State == Started || c.State == Relocating }

// CopyRef names a copy to explain: an unassigned replica, or the copy on a node.
type CopyRef struct {
	ShardID
	Primary bool
	// NodeID is empty for an unassigned copy.
	NodeID string
}
