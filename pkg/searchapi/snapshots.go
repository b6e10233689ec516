package searchapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

func repositoryPath(name string) string { return "/_snapshot/" + url.PathEscape(name) }

func snapshotPath(ref engine.SnapshotRef) string {
	return repositoryPath(ref.Repository) + "/" + url.PathEscape(ref.Name)
}

// Repositories reads the registered repositories, by name.
func (c *Client) Repositories(ctx context.Context) (map[string]engine.Repository, error) {
	var reply map[string]struct {
		Type     string
		Settings json.RawMessage
	}
	if err := c.call(ctx, http.MethodGet, "/_snapshot", c.viaMaster(), nil, &reply); err != nil {
		return nil, err
	}
	repositories := make(map[string]engine.Repository, len(reply))
	for name, registered := range reply {
		settings, err := engine.MergeSettings(&runtime.RawExtension{Raw: registered.Settings})
		if err != nil {
			return nil, fmt.Errorf("GET /_snapshot: the settings of repository %.100s are unreadable", name)
		}
		repositories[name] = engine.Repository{Type: registered.Type, Settings: settings}
	}
	return repositories, nil
}

// PutRepository registers a repository without verifying it: a failed verification leaves it
// registered on some versions, and not on others.
func (c *Client) PutRepository(ctx context.Context, name string, repository engine.Repository) error {
	body := map[string]any{"type": repository.Type, "settings": repository.Settings}
	return c.call(ctx, http.MethodPut, repositoryPath(name), c.viaMaster("verify", "false", "timeout", "5s"), body, nil)
}

// VerifyRepository has every master and data node try the repository.
func (c *Client) VerifyRepository(ctx context.Context, name string) error {
	return c.call(ctx, http.MethodPost, repositoryPath(name)+"/_verify", c.viaMaster(), nil, nil)
}

// DeleteRepository unregisters a repository. Its snapshots stay where they are.
func (c *Client) DeleteRepository(ctx context.Context, name string) error {
	return c.call(ctx, http.MethodDelete, repositoryPath(name), c.viaMaster("timeout", "5s"), nil, nil)
}

type snapshotReply struct {
	Snapshot, State, Reason, Version string
	Ended                            int64 `json:"end_time_in_millis"`
	Indices                          []string
	DataStreams                      []string `json:"data_streams"`
	Features                         []struct {
		Name string `json:"feature_name"`
	} `json:"feature_states"`
	Failures []struct {
		Index, Reason string
		Shard         int `json:"shard_id"`
	}
}

// Snapshot reads a snapshot, running or ended. It returns nil if the repository has none of that name.
func (c *Client) Snapshot(ctx context.Context, ref engine.SnapshotRef) (*engine.Snapshot, error) {
	var reply struct{ Snapshots []snapshotReply }
	query := c.viaMaster("ignore_unavailable", "true")
	if err := c.call(ctx, http.MethodGet, snapshotPath(ref), query, nil, &reply); err != nil {
		return nil, err
	}
	if reply.Snapshots == nil {
		return nil, fmt.Errorf("GET %s: the reply has no list of snapshots", snapshotPath(ref))
	}
	for _, found := range reply.Snapshots {
		if found.Snapshot == ref.Name {
			return found.snapshot(), nil
		}
	}
	return nil, nil
}

func (r snapshotReply) snapshot() *engine.Snapshot {
	snapshot := &engine.Snapshot{
		State:       r.State,
		Failure:     r.Reason,
		Version:     r.Version,
		Ended:       time.UnixMilli(r.Ended),
		Indices:     r.Indices,
		DataStreams: r.DataStreams,
	}
	if len(r.Failures) > 0 {
		first := r.Failures[0]
		snapshot.Failure = fmt.Sprintf("shard %s: %s", engine.ShardID{Index: first.Index, Number: first.Shard}, first.Reason)
	}
	if r.Features != nil {
		snapshot.Features = []string{}
	}
	for _, feature := range r.Features {
		snapshot.Features = append(snapshot.Features, feature.Name)
	}
	return snapshot
}

// TakeSnapshot starts a snapshot of the global state and of every index, closed and hidden ones too.
func (c *Client) TakeSnapshot(ctx context.Context, ref engine.SnapshotRef) error {
	body := map[string]any{"include_global_state": true, "expand_wildcards": "all"}
	return c.call(ctx, http.MethodPut, snapshotPath(ref), c.viaMaster(), body, nil)
}

// Restore starts a restore. The engine refuses all of it if one of the indices exists and is open.
func (c *Client) Restore(ctx context.Context, ref engine.SnapshotRef, restore engine.Restore) error {
	body := map[string]any{"indices": restore.Indices, "include_global_state": restore.GlobalState}
	if restore.Features != nil {
		body["feature_states"] = restore.Features
	}
	return c.call(ctx, http.MethodPost, snapshotPath(ref)+"/_restore", c.viaMaster(), body, nil)
}
