package search

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

type object = map[string]any

type call struct {
	*http.Request
	node    *Node
	cluster *Cluster
}

var routes = map[string]func(call) (any, error){
	"GET /_cluster/health":                             call.health,
	"GET /_cluster/settings":                           call.settings,
	"PUT /_cluster/settings":                           call.putSettings,
	"GET /_cluster/state/metadata/{indices}":           call.coordination,
	"GET /_cluster/state/metadata":                     call.metadata,
	"GET /_cluster/state/{metrics}":                    call.routing,
	"GET /_nodes/_all/process":                         call.nodes,
	"GET /_nodes/_all/plugins":                         call.nodes,
	"GET /_nodes/stats/indices/store,translog":         call.dataSizes,
	"GET /_nodes/shutdown":                             call.shutdowns,
	"PUT /_nodes/{id}/shutdown":                        writing(call.putShutdown),
	"DELETE /_nodes/{id}/shutdown":                     writing(call.deleteShutdown),
	"GET /_internal/desired_nodes/_latest":             call.desired,
	"PUT /_internal/desired_nodes/{history}/{version}": writing(call.putDesired),
	"DELETE /_internal/desired_nodes":                  writing(call.deleteDesired),
	"GET /{$}":                                         call.root,
	"POST /_cluster/allocation/explain":                call.explain,
	"POST /_cluster/voting_config_exclusions":          writing(call.exclude),
	"POST /_cluster/voting_config_exclusions/{name}":   writing(call.exclude),
	"DELETE /_cluster/voting_config_exclusions":        writing(call.clearExclusions),
	"POST /_cluster/reroute":                           writing(call.reroute),
	"GET /_all/_settings/{names}":                      call.indexSettings,
	"GET /_cat/allocation":                             call.disks,
	"PUT /{index}":                                     writing(call.createIndex),
	"POST /{index}/_doc":                               writing(call.write),
	"DELETE /{index}":                                  call.deleteIndex,
}

type nodeKey struct{}

var mux = func() *http.ServeMux {
	mux := http.NewServeMux()
	maps.Copy(routes, snapshotRoutes)
	for pattern, route := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			status, reply := request.Context().Value(nodeKey{}).(*Node).answer(request, route)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(reply) // the caller sees a broken reply
		})
	}
	return mux
}()

// ServeHTTP serves the node's REST API.
func (n *Node) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	mux.ServeHTTP(w, request.WithContext(context.WithValue(request.Context(), nodeKey{}, n)))
}

// RoundTrip serves a request without a socket.
func (n *Node) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	n.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func (n *Node) answer(request *http.Request, route func(call) (any, error)) (int, any) {
	refusal := func(kind, reason string) any { return object{"error": object{"type": kind, "reason": reason}} }
	readsSettings := request.Method == http.MethodGet && strings.Contains(request.URL.Path, "settings")
	switch renamed := n.knows(clusterManagerNames); {
	case request.URL.Query().Has("cluster_manager_timeout") && !renamed:
		return http.StatusBadRequest,
			refusal("illegal_argument_exception", "unrecognized parameter: [cluster_manager_timeout]")
	case request.URL.Query().Has("master_timeout") && readsSettings && !n.knows(settingsTimeout):
		return http.StatusBadRequest, refusal("illegal_argument_exception", "unrecognized parameter: [master_timeout]")
	case !n.Joined() && renamed:
		return http.StatusServiceUnavailable, refusal("cluster_manager_not_discovered_exception", "")
	case !n.Joined():
		return http.StatusServiceUnavailable, refusal("master_not_discovered_exception", "")
	}
	reply, err := route(call{request, n, n.Disk.Cluster})
	if blocked, ok := errors.AsType[*searchapi.Refusal](err); ok {
		return blocked.Status, refusal(blocked.Type, blocked.Reason)
	} else if errors.Is(err, errNotFound) {
		return http.StatusNotFound, refusal("resource_not_found_exception", err.Error())
	} else if err != nil {
		return http.StatusBadRequest, refusal("illegal_argument_exception", err.Error())
	}
	return http.StatusOK, reply
}

var acknowledged = object{"acknowledged": true}

func (c call) health() (any, error) { return object{"status": c.cluster.Health()}, nil }

func (c call) settings() (any, error) {
	return object{"transient": c.cluster.Transient, "persistent": c.cluster.Persistent}, nil
}

func (c call) root() (any, error) { return object{"cluster_uuid": c.cluster.UUID}, nil }

func (c call) coordination() (any, error) {
	if !c.node.knows(voting) {
		return object{}, nil
	}
	var exclusions []object
	for _, exclusion := range c.cluster.Exclusions {
		exclusions = append(exclusions, object{"node_id": cmp.Or(exclusion.NodeID, "_absent_"), "node_name": exclusion.Name})
	}
	return object{"metadata": object{"cluster_coordination": object{
		"last_committed_config": c.cluster.Voters, "last_accepted_config": c.cluster.Voters,
		"voting_config_exclusions": exclusions,
	}}}, nil
}

func (c call) members() object {
	nodes := object{}
	for _, node := range c.cluster.Members {
		nodes[node.id()] = object{"name": node.Name, "version": node.Version.String(), "attributes": node.attributes}
	}
	return nodes
}

func (c call) nodes() (any, error) {
	nodes := c.members()
	for _, node := range c.cluster.Members {
		if !node.running() {
			delete(nodes, node.id())
		} else if strings.HasSuffix(c.URL.Path, "/plugins") {
			modules := []object{{"name": "transport-netty4"}}
			for _, name := range node.modules() {
				modules = append(modules, object{"name": name})
			}
			nodes[node.id()].(object)["modules"] = modules
		}
	}
	return object{"nodes": nodes}, nil
}

// routedCopy is the routing table's entry for one copy of a shard.
func (c call) routedCopy(shard *Shard, i int) object {
	held := shard.Copies[i]
	routed := object{"state": held.state(), "primary": i == 0, "node": held.Node.id(), "relocating_node": held.Target.id()}
	if i == 0 && !shard.Used {
		routed["recovery_source"] = object{"type": "EMPTY_STORE"}
	}
	if held.Active {
		routed["relocation_failure_info"] = object{"failed_attempts": held.failures}
		return routed
	}
	status := "no_attempt"
	if i == 0 && c.cluster.refused(shard, i) {
		status = "deciders_no"
	}
	routed["unassigned_info"] = object{
		"failed_attempts": held.failures, "allocation_status": status, "delayed": c.cluster.awaitsNode(shard, i),
	}
	return routed
}

func (c call) routing() (any, error) {
	indices := object{}
	for _, index := range c.cluster.Indices {
		shards := map[int][]object{}
		for _, shard := range index.Shards {
			for i := range shard.Copies {
				shards[shard.Number] = append(shards[shard.Number], c.routedCopy(shard, i))
			}
		}
		indices[index.Name] = object{"shards": shards}
	}
	reply := object{
		"master_node": c.cluster.Elected.id(), "blocks": c.cluster.blocks(), "nodes": c.members(),
		"routing_table": object{"indices": indices},
	}
	running := []object{}
	for _, ref := range c.cluster.RunningSnapshots() {
		running = append(running, object{"repository": ref.Repository, "snapshot": ref.Name, "state": "STARTED"})
	}
	reply["snapshots"] = object{"snapshots": running}
	if c.node.knows(uuidInState) {
		reply["cluster_uuid"] = c.cluster.UUID
	}
	// The model publishes no states, so the content stands in for their random ID.
	content, err := json.Marshal(reply)
	reply["state_uuid"] = fmt.Sprintf("%x", sha256.Sum256(append(content, c.cluster.UUID...)))
	metrics := strings.Split(c.PathValue("metrics"), ",")
	for field, metric := range map[string]string{
		"state_uuid": "version", "snapshots": "customs", "master_node": "master_node", "blocks": "blocks",
		"nodes": "nodes", "routing_table": "routing_table",
	} {
		if !slices.Contains(metrics, metric) {
			delete(reply, field)
		}
	}
	return reply, err
}

func (c call) indexSettings() (any, error) {
	inventory, err := c.node.Inventory()
	reply := object{}
	for _, index := range inventory.Indices {
		reply[index.Name] = object{"settings": object{
			"index.version.created": strconv.Itoa(index.CreatedID), "index.number_of_replicas": strconv.Itoa(index.Copies - 1),
			"index.auto_expand_replicas": cmp.Or(c.cluster.Index(index.Name).AutoExpand, "false"),
		}}
	}
	return reply, err
}

func (c call) metadata() (any, error) {
	indices, err := c.indexSettings()
	return object{"metadata": object{"indices": indices}}, err
}

func (c call) disks() (any, error) {
	inventory, err := c.node.Inventory()
	var rows []object
	for name, disk := range inventory.Disks {
		rows = append(rows, object{
			"node": name, "disk.indices": fmt.Sprint(disk.Shards),
			"disk.used": fmt.Sprint(disk.Used()), "disk.total": fmt.Sprint(disk.Total),
		})
	}
	return rows, err
}

func (c call) dataSizes() (any, error) {
	inventory, err := c.node.Inventory()
	if err != nil {
		return nil, err
	}
	nodes := object{}
	for _, node := range c.cluster.Members {
		if node.running() {
			store := object{"size_in_bytes": inventory.Disks[node.Name].Shards}
			nodes[node.id()] = object{"name": node.Name, "indices": object{"store": store}}
		}
	}
	return object{"nodes": nodes}, nil
}

func (c call) explain() (any, error) {
	var body struct {
		Index   string
		Shard   int
		Primary bool
		Node    string `json:"current_node"`
	}
	if err := json.NewDecoder(c.Body).Decode(&body); err != nil {
		return nil, err
	}
	if index := c.cluster.Index(body.Index); index != nil && body.Shard < len(index.Shards) {
		shard := index.Shards[body.Shard]
		for i, held := range shard.Copies {
			if (i == 0) == body.Primary && held.Node.id() == body.Node {
				return c.cluster.explain(shard, i), nil
			}
		}
	}
	return nil, errors.New("unable to find the shard to explain")
}

func (c *Cluster) explain(shard *Shard, i int) object {
	held := shard.Copies[i]
	reply := object{"current_state": strings.ToLower(held.state())}
	if held.Node != nil && (!held.Active || held.Target != nil || !c.cannotRemain(shard, i)) {
		return reply
	}
	if i == 0 && held.Node == nil && shard.Used && c.refused(shard, 0) {
		reply["can_allocate"] = "no_valid_shard_copy"
		return reply
	}
	var decisions []object
	for _, node := range c.Members {
		if node.Data && node != held.Node {
			var deciders []object
			for _, decider := range c.Refusals(shard, i, node) {
				deciders = append(deciders, object{"decider": decider, "decision": "NO"})
			}
			decisions = append(decisions, object{"node_id": node.id(), "node_name": node.Name, "deciders": deciders})
		}
	}
	verdict, key := "yes", "can_allocate"
	if node := c.place(shard, i); node == nil {
		verdict = "no"
	} else if c.delayed(shard, i, node) {
		verdict = "allocation_delayed"
	} else if held.Node != nil && c.pinned(shard, i) {
		verdict = "throttled"
	}
	if held.Node != nil {
		key = "can_move_to_other_node"
	}
	reply[key], reply["node_allocation_decisions"] = verdict, decisions
	return reply
}

func (c call) exclude() (any, error) {
	if c.cluster.Zen {
		return nil, errors.New("the elected master does not know voting")
	}
	if name := c.PathValue("name"); name != "" && c.node.knows(exclusionsByPath) {
		return object{}, c.cluster.exclude(name)
	}
	if name := c.URL.Query().Get("node_names"); name != "" && c.node.knows(exclusionsByQuery) {
		return object{}, c.cluster.exclude(name)
	}
	return nil, errors.New("this version names the nodes in another way")
}

func (c call) clearExclusions() (any, error) {
	excluded := func(n *Node) bool { return c.cluster.excluded(n.id()) }
	if c.URL.Query().Get("wait_for_removal") != "false" && slices.ContainsFunc(c.cluster.Members, excluded) {
		return nil, errors.New("timed out waiting for removal of nodes")
	}
	c.cluster.Exclusions = nil
	return object{}, nil
}

func (c call) createIndex() (any, error) {
	var body struct{ Settings map[string]string }
	if err := json.NewDecoder(c.Body).Decode(&body); err != nil {
		return nil, err
	}
	number := func(key, preset string) int {
		value, _ := strconv.Atoi(cmp.Or(body.Settings[key], preset))
		return value
	}
	c.cluster.CreateIndex(&Index{
		Name:          c.PathValue("index"),
		AutoExpand:    body.Settings["index.auto_expand_replicas"],
		RequireName:   body.Settings["index.routing.allocation.require._name"],
		ShardsPerNode: number("index.routing.allocation.total_shards_per_node", "0"),
	}, number("index.number_of_shards", "1"), number("index.number_of_replicas", "1"))
	return acknowledged, nil
}

func (c call) write() (any, error) {
	c.cluster.Write()
	return object{"result": "created"}, nil
}

func (c call) deleteIndex() (any, error) {
	index := c.cluster.Index(c.PathValue("index"))
	if index == nil {
		return nil, errors.New("no such index")
	}
	c.cluster.DeleteIndex(index)
	return acknowledged, nil
}
