package search

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// State is what searchapi.Client.State reads from the node, without the cost of JSON.
func (n *Node) State() (*engine.State, error) {
	if !n.Joined() {
		return nil, searchapi.ErrNoMaster
	}
	c := n.Disk.Cluster
	if !c.Zen && !n.knows(voting) {
		return nil, errors.New("GET /_cluster/state: the reply has no voting configuration")
	}
	state := &engine.State{
		Zen:         c.Zen,
		ClusterUUID: c.UUID, Health: v1.Health(c.Health()), MasterID: c.Elected.id(),
		Voters:    slices.Sorted(slices.Values(c.Voters)),
		Transient: forOrchestration(c.Transient), Persistent: forOrchestration(c.Persistent),
		ReadOnly: c.ReadOnly(), Flooded: c.flooded(), Snapshots: c.RunningSnapshots(),
	}
	for _, exclusion := range c.Exclusions {
		state.VotingExclusions = append(state.VotingExclusions, exclusion.Name)
		if exclusion.NodeID != "" {
			state.ExcludedIDs = append(state.ExcludedIDs, exclusion.NodeID)
		}
	}
	slices.Sort(state.VotingExclusions)
	for _, node := range c.Members {
		member := engine.Node{ID: node.id(), Name: node.Name, PodUID: node.attributes[engine.PodAttribute]}
		if node.running() {
			member.Version = node.reported
		}
		state.Nodes = append(state.Nodes, member)
	}
	n.addOrchestration(state)
	slices.SortFunc(state.Nodes, func(a, b engine.Node) int { return cmp.Compare(a.Name, b.Name) })
	for shard := range c.Shards {
		copies := make([]engine.Copy, len(shard.Copies))
		for i, held := range shard.Copies {
			copies[i] = engine.Copy{
				Primary: i == 0, State: engine.CopyState(held.state()), NodeID: held.Node.id(), RelocatingTo: held.Target.id(),
			}
			copies[i].Failed = held.failures > 0
			copies[i].Delayed = c.awaitsNode(shard, i)
			copies[i].New = i == 0 && held.Node == nil && !shard.Used
		}
		id := engine.ShardID{Index: shard.Index.Name, Number: shard.Number}
		state.Shards = append(state.Shards, engine.Shard{ShardID: id, Copies: copies})
	}
	return state, nil
}

// forOrchestration leaves out the settings that the client does.
func forOrchestration(stored map[string]string) map[string]string {
	kept := maps.Clone(stored)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		return key != minimumMasters && !strings.HasPrefix(key, "cluster.routing.allocation.")
	})
	return kept
}

// addOrchestration adds what the client asks only of some versions.
func (n *Node) addOrchestration(state *engine.State) {
	if n.OpenSearch {
		return
	}
	c := n.Disk.Cluster
	asked, _ := engine.Lookup(v1.Elasticsearch, "8.0.0")
	if asked = asked.At(n.reported); asked.Has(engine.ServiceAccounts) {
		for i, node := range c.Members {
			if node.running() {
				state.Nodes[i].Modules = node.modules()
			}
		}
	}
	switch blocked := c.blocked(); {
	case !asked.Has(engine.NodeShutdown) || !n.HasShutdownAPI():
	case blocked != nil:
		state.ShutdownsProblem, state.ShutdownsRefused = blocked.Error(), true
	default:
		for _, record := range c.Shutdowns {
			status := c.shutdownStatus(record)
			state.Shutdowns = append(state.Shutdowns, engine.Shutdown{
				NodeID: record.NodeID, Type: engine.ShutdownType(record.Type), Reason: record.Reason,
				Complete: status == "COMPLETE", Stalled: status == "STALLED",
			})
		}
	}
	if asked.Has(engine.DesiredNodes) {
		state.Desired = &engine.DesiredID{History: c.Desired.History, Version: c.Desired.Version}
	}
}

// Inventory is likewise what searchapi.Client.Inventory reads.
func (n *Node) Inventory() (*engine.Inventory, error) {
	if !n.Joined() {
		return nil, searchapi.ErrNoMaster
	}
	const gibibyte = 1 << 30
	c, inventory := n.Disk.Cluster, &engine.Inventory{Disks: map[string]engine.Disk{}}
	for _, index := range c.Indices {
		fewest, most := index.replicaBounds()
		inventory.Indices = append(inventory.Indices, engine.Index{
			Name: index.Name, CreatedID: n.versionID(index.Created), Copies: 1 + fewest, AutoExpands: most > fewest,
		})
	}
	for _, node := range c.Members {
		if node.Data && node.running() {
			inventory.Disks[node.Name] = engine.Disk{
				Shards: int64(c.Used(node)) * gibibyte, Other: int64(node.Disk.Other) * gibibyte,
				Total: int64(node.Disk.Capacity) * gibibyte,
			}
		}
	}
	return inventory, nil
}

func (n *Node) id() string {
	if n == nil {
		return ""
	}
	return n.Disk.NodeID
}

func (c Copy) state() string {
	switch {
	case c.Node == nil:
		return "UNASSIGNED"
	case !c.Active:
		return "INITIALIZING"
	case c.Target != nil:
		return "RELOCATING"
	}
	return "STARTED"
}
