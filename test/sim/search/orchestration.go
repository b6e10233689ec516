package search

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The types of shutdown that the model knows.
const (
	Restart = "RESTART"
	Remove  = "REMOVE"
)

// defaultRestartDelay is the engine's own, for a record that gives none.
const defaultRestartDelay = 5 * time.Minute

// Shutdown is a record of the shutdown API.
type Shutdown struct {
	NodeID, Type, Reason string
	Delay                time.Duration
}

// Desired is the latest list of desired nodes, with the request that brought it.
type Desired struct {
	History string
	Version int64
	Names   []string
	Body    string
}

var errNotFound = errors.New("not found")

// HasShutdownAPI goes by the version and the build.
func (r Release) HasShutdownAPI() bool { return r.knows(shutdownAPI) && !r.Minimal }

func (r Release) modules() []string {
	switch {
	case r.HasShutdownAPI():
		return []string{"x-pack-security", "x-pack-shutdown"}
	case r.OpenSearch || r.Minimal:
		return nil
	}
	return []string{"x-pack-security"}
}

// ShutdownOf is a node's record, or the zero value.
func (c *Cluster) ShutdownOf(id string) Shutdown {
	if i := slices.IndexFunc(c.Shutdowns, func(record Shutdown) bool { return record.NodeID == id }); i >= 0 {
		return c.Shutdowns[i]
	}
	return Shutdown{}
}

// SetShutdown replaces a node's record. One without a type deletes it.
func (c *Cluster) SetShutdown(record Shutdown) {
	c.Shutdowns = slices.DeleteFunc(slices.Clone(c.Shutdowns), func(other Shutdown) bool {
		return other.NodeID == record.NodeID
	})
	if record.Type != "" {
		c.Shutdowns = append(c.Shutdowns, record)
		slices.SortFunc(c.Shutdowns, func(a, b Shutdown) int { return cmp.Compare(a.NodeID, b.NodeID) })
	}
}

func (c *Cluster) removing(node *Node) bool { return c.ShutdownOf(node.id()).Type == Remove }

func (c *Cluster) restartDelay(id string) time.Duration {
	if record := c.ShutdownOf(id); record.Type == Restart {
		return cmp.Or(record.Delay, defaultRestartDelay)
	}
	return 0
}

func (c *Cluster) handOverTasks() {
	for _, node := range c.Members {
		if node.Busy && c.ShutdownOf(node.id()).Type != "" && c.network.Happens() {
			node.Busy = false
		}
	}
}

// shutdownStatus calls a removal complete although a copy that cannot move remains, if the shard has another.
func (c *Cluster) shutdownStatus(record Shutdown) string {
	at := slices.IndexFunc(c.Members, func(n *Node) bool { return n.id() == record.NodeID })
	if at < 0 {
		return "COMPLETE"
	}
	node, moving := c.Members[at], c.Members[at].Busy
	for shard := range c.Shards {
		i := slices.IndexFunc(shard.Copies, func(held Copy) bool { return held.Node == node })
		switch {
		case i < 0 || record.Type == Restart:
		case !shard.Copies[i].Active || shard.Copies[i].Target != nil || c.place(shard, i) != nil:
			moving = true
		case !slices.ContainsFunc(shard.Copies, func(held Copy) bool { return held.Active && held.Node != node }):
			return "STALLED"
		}
	}
	if moving {
		return "IN_PROGRESS"
	}
	return "COMPLETE"
}

func (c call) shutdowns() (any, error) {
	if !c.node.HasShutdownAPI() {
		return object{"_nodes": object{"total": 0}, "nodes": object{}}, nil
	}
	if err := c.cluster.blocked(); err != nil {
		return nil, err
	}
	records := []object{}
	for _, record := range c.cluster.Shutdowns {
		records = append(records, object{
			"node_id": record.NodeID, "type": record.Type, "reason": record.Reason, "status": c.cluster.shutdownStatus(record),
		})
	}
	return object{"nodes": records}, nil
}

func (c call) putShutdown() (any, error) {
	var body struct {
		Type, Reason string
		Delay        string `json:"allocation_delay"`
	}
	err := json.NewDecoder(c.Body).Decode(&body)
	record := Shutdown{NodeID: c.PathValue("id"), Type: strings.ToUpper(body.Type), Reason: body.Reason}
	if err == nil && body.Delay != "" {
		record.Delay, err = time.ParseDuration(body.Delay)
	}
	switch {
	case err != nil:
		return nil, err
	case !c.node.HasShutdownAPI():
		return nil, errors.New("no handler found")
	case record.Reason == "" || record.Type != Restart && (record.Type != Remove || body.Delay != ""):
		return nil, errors.New("a shutdown needs a type and a reason, and only a restart has a delay")
	}
	c.cluster.SetShutdown(record)
	return acknowledged, nil
}

func (c call) deleteShutdown() (any, error) {
	if !c.node.HasShutdownAPI() || c.cluster.ShutdownOf(c.PathValue("id")).Type == "" {
		return nil, errNotFound
	}
	c.cluster.SetShutdown(Shutdown{NodeID: c.PathValue("id")})
	return acknowledged, nil
}

func (c call) desired() (any, error) {
	if c.cluster.Desired.History == "" {
		return nil, errNotFound
	}
	return object{"history_id": c.cluster.Desired.History, "version": c.cluster.Desired.Version}, nil
}

func (c call) putDesired() (any, error) {
	var text json.RawMessage
	var body struct {
		Nodes []struct {
			Settings struct {
				Name string `json:"node.name"`
			}
			Processors      struct{ Min float64 } `json:"processors_range"`
			Memory, Storage string
			Version         string `json:"node_version"`
		}
	}
	version, err := strconv.ParseInt(c.PathValue("version"), 10, 64)
	if err := errors.Join(err, json.NewDecoder(c.Body).Decode(&text), json.Unmarshal(text, &body)); err != nil {
		return nil, err
	}
	latest, next := c.cluster.Desired, Desired{History: c.PathValue("history"), Version: version, Body: string(text)}
	for _, node := range body.Nodes {
		switch {
		case node.Version == "" && !c.node.knows(desiredVersionOptional),
			node.Version != "" && !c.node.knows(desiredVersionKnown):
			return nil, errors.New("[node_version] does not suit this version")
		case node.Settings.Name == "" || node.Processors.Min <= 0 || node.Memory == "" || node.Storage == "":
			return nil, errors.New("a desired node lacks a field")
		}
		next.Names = append(next.Names, node.Settings.Name)
	}
	superseded := version < latest.Version || version == latest.Version && next.Body != latest.Body
	switch {
	case !c.node.knows(desiredNodesAPI):
		return nil, errors.New("no handler found")
	case next.History == latest.History && superseded:
		return nil, fmt.Errorf("version [%d] has been superseded", version)
	}
	c.cluster.Desired = next
	return object{}, nil
}

func (c call) deleteDesired() (any, error) {
	c.cluster.Desired = Desired{}
	return object{}, nil
}
