package growth

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

const (
	shardsPerIndex = 5
	healthPath     = "/_cluster/health"
	routingPath    = "/_cluster/state/master_node"
)

// search is what the engine knows beyond its members, which are the ready pods.
type search struct {
	// shards has the nodes of each shard's primary and replica. A copy whose node is no member is unassigned.
	shards [][2]string
	// draining nodes are excluded from allocation, and are moving two each.
	draining   []string
	oldIndices bool
	masterless bool
}

// spread puts each replica in another zone than its primary.
func spread(copies int, nodes []string) [][2]string {
	shards := make([][2]string, copies/2)
	for i := range shards {
		shards[i] = [2]string{nodes[i%len(nodes)], nodes[(i+1+i/len(nodes)*len(zones))%len(nodes)]}
	}
	return shards
}

// replies holds the engine's answers by the start of their path. They have the fields of a real
// engine's, also those that the client skips.
type replies map[string][]byte

func (r replies) RoundTrip(request *http.Request) (*http.Response, error) {
	status, body := http.StatusOK, []byte(`{"acknowledged":true}`)
	read := request.Method == http.MethodGet || request.Method == http.MethodPost
	for path, reply := range r {
		if read && strings.HasPrefix(request.URL.Path, path) {
			body = reply
		}
	}
	if bytes.HasPrefix(body, []byte(`{"error"`)) {
		status = http.StatusServiceUnavailable
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

type object = map[string]any

func idOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

func indexOf(shard int) string {
	return fmt.Sprintf(".ds-logs-app%05d-2030.01.01-000001", shard/shardsPerIndex)
}

// record writes down what the engine would say now.
func (c *cluster) record() replies {
	if c.search.masterless {
		return replies{healthPath: []byte(`{"error":{"type":"master_not_discovered_exception"}}`)}
	}
	var (
		members                     = map[string]string{}
		nodes, builds               = object{}, object{}
		voters                      []string
		disks, decisions, shutdowns = []object{}, []object{}, []object{}
	)
	for pod := range kube.All[*corev1.Pod](c.store) {
		if !podstate.Ready(pod) {
			continue
		}
		id, attributes := idOf(pod.Name), object{engine.PodAttribute: pod.UID, "zone": pod.Labels[names.NodeSetLabel]}
		members[pod.Name] = id
		nodes[id] = object{
			"name": pod.Name, "ephemeral_id": id, "transport_address": "10.244.10.10:9300",
			"attributes": attributes, "roles": podtemplate.RolesOf(pod),
		}
		builds[id] = object{"version": podtemplate.VersionOf(pod).String(), "attributes": attributes, "modules": c.modules()}
		if podtemplate.RolesOf(pod).Master() {
			voters = append(voters, id)
			continue
		}
		disks = append(disks, object{
			"node": pod.Name, "disk.indices": "5000000000", "disk.used": "5100000000", "disk.total": "10000000000",
		})
		decisions = append(decisions, object{
			"node_id": id, "node_name": pod.Name, "transport_address": "10.244.10.10:9300",
			"node_attributes": attributes, "node_decision": "no",
			"deciders": []object{{
				"decider": "filter", "decision": "NO",
				"explanation": `node does not match index setting [index.routing.allocation.require] ` +
					`filters [zone:"d"]`,
			}},
		})
	}
	transient := object{}
	if c.stored().Spec.Engine == v1.Elasticsearch {
		for _, name := range c.search.draining {
			reason := fmt.Sprintf("%spod %s %s", names.Prefix, name, c.pod(name).UID)
			shutdowns = append(shutdowns, object{
				"node_id": members[name], "type": "REMOVE", "reason": reason, "status": "IN_PROGRESS",
			})
		}
	} else if len(c.search.draining) > 0 {
		transient[engine.DrainSetting] = strings.Join(slices.Sorted(slices.Values(c.search.draining)), ",")
	}
	table, health := c.routingTable(members)
	recorded, stateID := replies{}, idOf(fmt.Sprint(nodes, table))
	coordination := object{"last_committed_config": voters, "last_accepted_config": voters}
	for path, reply := range map[string]any{
		healthPath: object{"status": health},
		routingPath: object{
			"cluster_uuid": idOf(clusterName), "master_node": voters[0], "blocks": object{},
			"nodes": nodes, "routing_table": table, "state_uuid": stateID,
		},
		"/_cluster/state/version":  object{"master_node": voters[0], "state_uuid": stateID},
		"/_cluster/settings":       object{"transient": transient, "persistent": object{engine.LowWatermarkSetting: "85%"}},
		"/_cluster/state/metadata": object{"metadata": object{"cluster_coordination": coordination}},
		"/_nodes/_all":             object{"nodes": builds},
		"/_nodes/shutdown":         object{"nodes": shutdowns},
		"/_internal/desired_nodes": object{"history_id": "shardwarden", "version": 1},
		"/_all/_settings":          c.indexSettings(),
		"/_cat/allocation":         disks,
		"/_cluster/allocation": object{
			"current_state": "unassigned", "can_allocate": "no", "can_move_to_other_node": "no",
			"node_allocation_decisions": decisions,
		},
	} {
		var err error
		recorded[path], err = json.Marshal(reply)
		require.NoError(c.tb, err)
	}
	return recorded
}

// modules is asked only of Elasticsearch, which has about 80.
func (c *cluster) modules() []object {
	if c.stored().Spec.Engine != v1.Elasticsearch {
		return nil
	}
	return append(slices.Repeat([]object{{"name": "analysis-common"}}, 78),
		object{"name": "x-pack-security"}, object{"name": "x-pack-shutdown"})
}

func (c *cluster) indexSettings() object {
	created := map[v1.Engine]string{v1.OpenSearch: "136407927", v1.Elasticsearch: "8536000"}[c.stored().Spec.Engine]
	if c.search.oldIndices {
		created = "7100299"
	}
	indices := object{}
	for shard := 0; shard < len(c.search.shards); shard += shardsPerIndex {
		indices[indexOf(shard)] = object{"settings": object{
			"index.version.created": created, "index.number_of_replicas": "1", "index.creation_date": "1893456000000",
		}}
	}
	return indices
}

// routingTable takes the members' IDs by name.
func (c *cluster) routingTable(members map[string]string) (object, v1.Health) {
	const (
		assigned = `{"state":%q,"primary":%t,"node":%q,"relocating_node":%s,"shard":%d,"index":%q,` +
			`"allocation_id":{"id":"Zml4ZWQtbGVuZ3RoLWlkcw"},"relocation_failure_info":{"failed_attempts":0}}`
		unassigned = `{"state":"UNASSIGNED","primary":%t,"node":null,"relocating_node":null,"shard":%d,"index":%q,` +
			`"recovery_source":{"type":"EXISTING_STORE","bootstrap_new_history_uuid":false},` +
			`"unassigned_info":{"reason":"NODE_LEFT",` +
			`"at":"2030-01-01T00:00:00.000Z","delayed":false,"details":"node_left [Zml4ZWQtbGVuZ3RoLWlkcw]",` +
			`"allocation_status":"no_attempt"}}`
	)
	moves := map[string]int{}
	for _, name := range c.search.draining {
		moves[name] = 2
	}
	var red, yellow v1.Health
	indices := object{}
	for i, holders := range c.search.shards {
		index, number := indexOf(i), i%shardsPerIndex
		if members[holders[0]] == "" {
			holders[0], holders[1] = holders[1], holders[0] // the replica is promoted
		}
		var copies []json.RawMessage
		for j, holder := range holders {
			switch id, primary := members[holder], j == 0; {
			case id == "":
				if yellow = v1.HealthYellow; primary {
					red = v1.HealthRed
				}
				copies = append(copies, fmt.Appendf(nil, unassigned, primary, number, index))
			case moves[holder] > 0:
				moves[holder]--
				target := `"` + idOf(names.Pod(clusterName, zones[0], moves[holder])) + `"`
				copies = append(copies, fmt.Appendf(nil, assigned, engine.Relocating, primary, id, target, number, index))
			default:
				copies = append(copies, fmt.Appendf(nil, assigned, engine.Started, primary, id, "null", number, index))
			}
		}
		if number == 0 {
			indices[index] = object{"shards": object{}}
		}
		indices[index].(object)["shards"].(object)[fmt.Sprint(number)] = copies
	}
	return object{"indices": indices}, cmp.Or(red, yellow, v1.HealthGreen)
}
