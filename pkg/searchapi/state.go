package searchapi

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// State reads the cluster's state. It returns all of it or an error, since a missing part would
// read as "no shards here".
func (c *Client) State(ctx context.Context) (*engine.State, error) {
	state := &engine.State{}
	// Settings and shutdowns come before shards, so that a node seen both excluded and empty was empty while excluded.
	for _, read := range []func(context.Context, *engine.State) error{
		c.probeMaster, c.readSettings, c.readShutdowns, c.readVoting, c.readRouting, c.readVersions, c.readDesired,
	} {
		if err := read(ctx, state); err != nil {
			return nil, err
		}
	}
	if len(state.Voters) == 0 {
		master := state.Nodes[slices.IndexFunc(state.Nodes, func(node engine.Node) bool { return node.ID == state.MasterID })]
		if !master.Version.Known() || c.release.At(master.Version).Has(engine.Voting) {
			return nil, errors.New("GET /_cluster/state: the reply has no voting configuration")
		}
		state.Zen = true
	}
	return state, nil
}

// probeMaster fails fast if there is no master, which not every read does on every version. The health that it
// is told goes unused: a node can drop out before the routing table is read, and "green" would vouch for that.
func (c *Client) probeMaster(ctx context.Context, _ *engine.State) error {
	var reply struct{ Status v1.Health }
	if err := c.call(ctx, http.MethodGet, "/_cluster/health", c.viaMaster(), nil, &reply); err != nil {
		return err
	}
	if !slices.Contains([]v1.Health{v1.HealthGreen, v1.HealthYellow, v1.HealthRed}, reply.Status) {
		return errors.New("GET /_cluster/health: the reply has no status")
	}
	return nil
}

func (c *Client) readSettings(ctx context.Context, state *engine.State) error {
	var reply struct{ Transient, Persistent map[string]any }
	if err := c.call(ctx, http.MethodGet, settingsPath, c.forSettings(), nil, &reply); err != nil {
		return err
	}
	if reply.Transient == nil || reply.Persistent == nil {
		return errors.New("GET /_cluster/settings: the reply has no settings")
	}
	state.Transient, state.Persistent = orchestrationSettings(reply.Transient), orchestrationSettings(reply.Persistent)
	return nil
}

// orchestrationSettings leaves out all other settings, some of which hold credentials.
func orchestrationSettings(stored map[string]any) map[string]string {
	settings := map[string]string{}
	for key, value := range stored {
		if !strings.HasPrefix(key, "cluster.routing.allocation.") && key != engine.QuorumSetting {
			continue
		}
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i], _ = item.(string)
		}
		settings[key] = strings.Join(texts, ",")
	}
	return settings
}

func (c *Client) readVoting(ctx context.Context, state *engine.State) error {
	var reply struct {
		Metadata struct {
			Coordination struct {
				Committed  []string `json:"last_committed_config"`
				Accepted   []string `json:"last_accepted_config"`
				Exclusions []struct {
					ID   string `json:"node_id"`
					Name string `json:"node_name"`
				} `json:"voting_config_exclusions"`
			} `json:"cluster_coordination"`
		}
	}
	// A pattern that matches no index spares the master from sending every mapping.
	path := "/_cluster/state/metadata/shardwarden-no-index-*"
	query := c.viaMaster("filter_path", "metadata.cluster_coordination")
	if err := c.call(ctx, http.MethodGet, path, query, nil, &reply); err != nil {
		return err
	}
	coordination := reply.Metadata.Coordination
	if len(coordination.Committed) == 0 {
		return nil // right only for a Zen1 master, which State checks
	}
	state.Voters = slices.Compact(slices.Sorted(slices.Values(append(coordination.Committed, coordination.Accepted...))))
	for _, exclusion := range coordination.Exclusions {
		state.VotingExclusions = append(state.VotingExclusions, exclusion.Name)
		if exclusion.ID != "_absent_" {
			state.ExcludedIDs = append(state.ExcludedIDs, exclusion.ID)
		}
	}
	slices.Sort(state.VotingExclusions)
	return nil
}

// readVersions asks each node itself, and takes its word only if it is still the same pod.
func (c *Client) readVersions(ctx context.Context, state *engine.State) error {
	var reply struct {
		Nodes map[string]struct {
			Version    string
			Attributes map[string]string
			Modules    []struct{ Name string }
		}
	}
	// The list of modules is long, so it is asked for only where it can matter.
	path := "/_nodes/_all/process"
	if c.release.Has(engine.ServiceAccounts) {
		path = "/_nodes/_all/plugins"
	}
	query := url.Values{
		"timeout": {masterTimeout}, "filter_path": {"nodes.*.version,nodes.*.attributes,nodes.*.modules.name"},
	}
	if err := c.call(ctx, http.MethodGet, path, query, nil, &reply); err != nil {
		return err
	}
	for i := range state.Nodes {
		node := &state.Nodes[i]
		if said := reply.Nodes[node.ID]; said.Attributes[engine.PodAttribute] == node.PodUID {
			node.Version = engine.VersionOf(said.Version)
			for _, module := range said.Modules {
				if engine.NeededModule(module.Name) {
					node.Modules = append(node.Modules, module.Name)
				}
			}
			slices.Sort(node.Modules)
		}
	}
	return nil
}
