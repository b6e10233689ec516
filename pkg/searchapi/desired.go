package searchapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const desiredPath = "/_internal/desired_nodes"

// readDesired never fails, since nothing waits for desired nodes.
func (c *Client) readDesired(ctx context.Context, state *engine.State) error {
	if !c.release.Has(engine.DesiredNodes) {
		return nil
	}
	var latest engine.DesiredID
	query := c.viaMaster("filter_path", "history_id,version")
	err := c.call(ctx, http.MethodGet, desiredPath+"/_latest", query, nil, &latest)
	refused, ok := errors.AsType[*Refusal](err)
	noneYet := ok && refused.Status == http.StatusNotFound
	if noneYet || err == nil && latest.History != "" {
		state.Desired = &latest
	}
	return nil
}

// PutDesiredNodes tells the engine which nodes there are going to be.
func (c *Client) PutDesiredNodes(ctx context.Context, id engine.DesiredID, nodes []engine.DesiredNode) error {
	path := fmt.Sprintf("%s/%s/%d", desiredPath, url.PathEscape(id.History), id.Version)
	return c.call(ctx, http.MethodPut, path, c.viaMaster(), map[string]any{"nodes": nodes}, nil)
}

// DeleteDesiredNodes makes the engine forget them.
func (c *Client) DeleteDesiredNodes(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, desiredPath, c.viaMaster(), nil, nil)
}
