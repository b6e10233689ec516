package searchapi

import (
	"context"
	"net/http"
	"slices"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Memo spares State from reading a routing table again while the engine says that its cluster state is the same one.
// The zero value is empty. It is not for concurrent use, and the states that come from it share their shards.
type Memo struct {
	of      stateID
	routing routing
}

type memoKey struct{}

// WithMemo makes State use the memo under this context.
func WithMemo(ctx context.Context, memo *Memo) context.Context {
	return context.WithValue(ctx, memoKey{}, memo)
}

// stateID tells cluster states apart. The version would not do: two masters can publish the same one.
// The master is part of it, since a node that loses its master keeps the UUID of the state that it had.
type stateID struct {
	UUID   string `json:"state_uuid"`
	Master string `json:"master_node"`
}

// readRouting takes all that says whether a node may stop from one cluster state.
func (c *Client) readRouting(ctx context.Context, state *engine.State) error {
	memo, found := ctx.Value(memoKey{}).(*Memo)
	if !found {
		memo = &Memo{}
	}
	var current stateID
	if memo.of.UUID != "" {
		err := c.call(ctx, http.MethodGet, "/_cluster/state/version,master_node", c.viaMaster(), nil, &current)
		if err != nil {
			return err
		}
	}
	if current.UUID == "" || current != memo.of {
		reply, err := c.fetchRouting(ctx)
		if err != nil {
			return err
		}
		*memo = Memo{of: reply.stateID, routing: reply.routing()}
	}
	known := memo.routing
	state.ClusterUUID, state.MasterID, state.Health = known.clusterUUID, memo.of.Master, known.health
	state.Nodes, state.Shards, state.Unrouted = slices.Clone(known.nodes), known.shards, known.unrouted
	state.ReadOnly, state.Flooded, state.Snapshots = known.readOnly, known.flooded, known.snapshots
	return nil
}
