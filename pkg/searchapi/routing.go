package searchapi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

type routingReply struct {
	stateID
	ClusterUUID string `json:"cluster_uuid"`
	Blocks      struct {
		Global  map[string]struct{}
		Indices map[string]map[string]struct{}
	}
	Nodes map[string]struct {
		Name       string
		Attributes map[string]string
	}
	RoutingTable *struct {
		Indices map[string]struct{ Shards map[int][]routedCopy }
	} `json:"routing_table"`
	Snapshots struct {
		Snapshots []struct{ Repository, Snapshot string }
	}
}

type routedCopy struct {
	State        engine.CopyState
	Primary      bool
	SearchOnly   bool
	Node         string
	RelocatingTo string                `json:"relocating_node"`
	Source       struct{ Type string } `json:"recovery_source"`
	Unassigned   struct {
		FailedAttempts int    `json:"failed_attempts"`
		Status         string `json:"allocation_status"`
		Delayed        bool
	} `json:"unassigned_info"`
	Relocation struct {
		FailedAttempts int `json:"failed_attempts"`
	} `json:"relocation_failure_info"`
}

const (
	// stateNotRecoveredBlock is set while a newly elected master has not loaded the indices from disk.
	stateNotRecoveredBlock   = "1"
	indexClosedBlock         = "4"
	readOnlyBlock            = "6"
	floodStageBlock          = "12"
	readOnlyAllowDeleteBlock = "13"
	// maxUUIDBytes keeps nonsense out of the records. A real UUID has 22.
	maxUUIDBytes = 64
)

func (r *routingReply) unrouted() (indices []string) {
	for index, blocks := range r.Blocks.Indices {
		_, routed := r.RoutingTable.Indices[index]
		if _, closed := blocks[indexClosedBlock]; closed && !routed {
			indices = append(indices, index)
		}
	}
	slices.Sort(indices)
	return indices
}

func (r *routingReply) readOnly() string {
	if _, blocked := r.Blocks.Global[readOnlyBlock]; blocked {
		return "cluster.blocks.read_only"
	}
	if _, blocked := r.Blocks.Global[readOnlyAllowDeleteBlock]; blocked {
		return "cluster.blocks.read_only_allow_delete"
	}
	return ""
}

func (r *routingReply) flooded() (indices []string) {
	for index, blocks := range r.Blocks.Indices {
		if _, blocked := blocks[floodStageBlock]; blocked {
			indices = append(indices, index)
		}
	}
	slices.Sort(indices)
	return indices
}

func (r *routingReply) snapshots() (running []engine.SnapshotRef) {
	for _, entry := range r.Snapshots.Snapshots {
		running = append(running, engine.SnapshotRef{Repository: entry.Repository, Name: entry.Snapshot})
	}
	slices.SortFunc(running, func(a, b engine.SnapshotRef) int { return cmp.Compare(a.String(), b.String()) })
	return running
}

// fetchRouting asks for the customs too. They list the running snapshots, which so cost no request of their own.
func (c *Client) fetchRouting(ctx context.Context) (*routingReply, error) {
	const path = "/_cluster/state/master_node,blocks,nodes,routing_table,customs,version"
	var reply routingReply
	if err := c.call(ctx, http.MethodGet, path, c.viaMaster(), nil, &reply); err != nil {
		return nil, err
	}
	if _, blocked := reply.Blocks.Global[stateNotRecoveredBlock]; blocked {
		return nil, errors.New("the elected master has not recovered the cluster state yet")
	}
	if reply.ClusterUUID == "" && !c.release.Has(engine.Voting) {
		// Early 6.x releases name the cluster only here. The reply has the same field.
		if err := c.call(ctx, http.MethodGet, "/", url.Values{"filter_path": {"cluster_uuid"}}, nil, &reply); err != nil {
			return nil, err
		}
	}
	_, hasMaster := reply.Nodes[reply.Master]
	hasUUID := reply.ClusterUUID != "" && reply.ClusterUUID != "_na_"
	if !hasMaster || !hasUUID || reply.RoutingTable == nil {
		return nil, errors.New("GET /_cluster/state: the reply lacks the master, the UUID or the routing table")
	}
	if len(reply.ClusterUUID) > maxUUIDBytes {
		return nil, errors.New("GET /_cluster/state: the reply's UUID is too long to be one")
	}
	return &reply, nil
}

// routing is what State takes from a routingReply, in a fraction of the memory.
type routing struct {
	clusterUUID, readOnly string
	health                v1.Health
	nodes                 []engine.Node
	shards                []engine.Shard
	unrouted, flooded     []string
	snapshots             []engine.SnapshotRef
}

func (r *routingReply) routing() routing {
	var nodes []engine.Node
	for id, node := range r.Nodes {
		nodes = append(nodes, engine.Node{ID: id, Name: node.Name, PodUID: node.Attributes[engine.PodAttribute]})
	}
	slices.SortFunc(nodes, func(a, b engine.Node) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return routing{
		clusterUUID: r.ClusterUUID, readOnly: r.readOnly(), health: r.health(), nodes: nodes, shards: r.shards(),
		unrouted: r.unrouted(), flooded: r.flooded(), snapshots: r.snapshots(),
	}
}

// shards is ordered by index and number. Sorting the names alone costs a fraction of sorting the shards.
func (r *routingReply) shards() (shards []engine.Shard) {
	count := 0
	for _, table := range r.RoutingTable.Indices {
		count += len(table.Shards)
	}
	shards = slices.Grow(shards, count)
	for _, index := range slices.Sorted(maps.Keys(r.RoutingTable.Indices)) {
		first := len(shards)
		for number, copies := range r.RoutingTable.Indices[index].Shards {
			shards = append(shards, shardOf(engine.ShardID{Index: index, Number: number}, copies))
		}
		slices.SortFunc(shards[first:], func(a, b engine.Shard) int { return cmp.Compare(a.Number, b.Number) })
	}
	return shards
}

func shardOf(id engine.ShardID, copies []routedCopy) engine.Shard {
	shard := engine.Shard{ShardID: id, Copies: make([]engine.Copy, len(copies))}
	for i, routed := range copies {
		shard.Copies[i] = engine.Copy{
			Primary: routed.Primary, State: routed.State, SearchOnly: routed.SearchOnly,
			NodeID: routed.Node, RelocatingTo: routed.RelocatingTo,
			Failed:  routed.Unassigned.FailedAttempts > 0 || routed.Relocation.FailedAttempts > 0,
			New:     routed.State == engine.Unassigned && routed.Source.Type == "EMPTY_STORE",
			Delayed: routed.State == engine.Unassigned && routed.Unassigned.Delayed,
		}
	}
	return shard
}
