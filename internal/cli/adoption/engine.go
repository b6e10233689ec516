package adoption

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// door is how a client gets into the cluster. User is empty where it needs no login.
type door struct {
	Port     int    `json:"port"`
	TLS      bool   `json:"tls,omitempty"`
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	// certificate takes the login's place.
	certificate []tls.Certificate
}

// through gives use a client for a pod's node.
func (w World) through(
	ctx context.Context, pod *corev1.Pod, d door, release engine.Release, use func(*searchapi.Client) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	port, err := w.Forward(ctx, pod, d.Port)
	if err != nil {
		return err
	}
	// Nobody knows the old cluster's CA, and the API server has already chosen the pod.
	unverified := &tls.Config{InsecureSkipVerify: true, Certificates: d.certificate}
	base := fmt.Sprintf("%s://127.0.0.1:%d", map[bool]string{true: "https", false: "http"}[d.TLS], port)
	api := searchapi.New(&http.Transport{DisableKeepAlives: true, TLSClientConfig: unverified}, base, release)
	if d.User != "" {
		api = api.As(d.User, d.Password)
	}
	return use(api)
}

// readiest returns nil if no pod runs.
func readiest(pods []*corev1.Pod) *corev1.Pod {
	running := func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil
	}
	for _, suits := range []func(*corev1.Pod) bool{func(pod *corev1.Pod) bool {
		return running(pod) &&
			podstate.Ready(pod)
	}, running} {
		if i := slices.IndexFunc(pods, suits); i >= 0 {
			return pods[i]
		}
	}
	return nil
}

func (w World) allPods(ctx context.Context, options ...client.ListOption) (pods []*corev1.Pod, err error) {
	var all corev1.PodList
	err = w.API.List(ctx, &all, options...)
	for i := range all.Items {
		pods = append(pods, &all.Items[i])
	}
	return pods, err
}

func (a *Adoption) isOld(pod *corev1.Pod) bool {
	named := slices.ContainsFunc(a.Nodes, func(n node) bool { return n.Pod == pod.Name })
	return named && pod.Labels[v1.ClusterLabel] == ""
}

func (a *Adoption) isNew(pod *corev1.Pod) bool {
	return pod.Labels[v1.ClusterLabel] == a.Name() && pod.Labels[names.NodeSetLabel] != ""
}

func (a *Adoption) oldPods(ctx context.Context) ([]*corev1.Pod, error) {
	pods, err := a.allPods(ctx)
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !a.isOld(pod) }), err
}

func (a *Adoption) newPods(ctx context.Context) ([]*corev1.Pod, error) {
	return a.allPods(ctx, client.MatchingLabels{v1.ClusterLabel: a.Name()}, client.HasLabels{names.NodeSetLabel})
}

func (a *Adoption) withOld(ctx context.Context, use func(*searchapi.Client) error) error {
	return a.withOneOf(ctx, a.oldPods, a.Door, use)
}

// withNew logs in as the old cluster's clients do, which shows that they still can.
func (a *Adoption) withNew(ctx context.Context, use func(*searchapi.Client) error) error {
	security, d := a.Cluster.Spec.Security, a.Door
	d.Port, d.TLS = names.HTTPPort, security.IsEnabled() && !security.PlainHTTP()
	return a.withOneOf(ctx, a.newPods, d, use)
}

func (a *Adoption) withOneOf(
	ctx context.Context, list func(context.Context) ([]*corev1.Pod, error), d door, use func(*searchapi.Client) error,
) error {
	pods, err := list(ctx)
	pod := readiest(pods)
	if pod == nil {
		return cmp.Or(err, errors.New("no node runs"))
	}
	// A pod on a dead host stays Running, and the others may not get ready while their replicas are held.
	onDeadHost := func(pod *corev1.Pod) bool {
		return pod.Spec.NodeName != "" && a.stateOf(ctx, pod.Spec.NodeName, pods).down()
	}
	if !podstate.Ready(pod) && onDeadHost(pod) {
		pod = cmp.Or(readiest(slices.DeleteFunc(slices.Clone(pods), onDeadHost)), pod)
	}
	return a.through(ctx, pod, d, a.release(), use)
}

func unauthorized(err error) bool {
	refusal, refused := errors.AsType[*searchapi.Refusal](err)
	return refused && refusal.Status == http.StatusUnauthorized
}

// knock finds out whether a node speaks TLS and knows logins. It gives a wrong one, since a cluster may also let
// anybody in without.
func (w World) knock(ctx context.Context, pod *corev1.Pod, port int) (d door, secured bool, err error) {
	for _, encrypted := range []bool{true, false} {
		d = door{Port: port, TLS: encrypted}
		stranger := door{Port: port, TLS: encrypted, User: "shardwarden-adopt", Password: "is-there-a-login"}
		err = w.through(ctx, pod, stranger, engine.Release{}, func(api *searchapi.Client) error {
			return api.Call(ctx, http.MethodGet, "/_nodes/_local/process", nil, nil, nil)
		})
		if _, answered := errors.AsType[*searchapi.Refusal](err); err == nil || answered {
			if secured = unauthorized(err); secured {
				err = nil
			}
			break
		}
	}
	return d, secured, err
}

// runningNode is what a node says about itself.
type runningNode struct {
	Name, IP, Version string
	Roles             []string
	Settings          map[string]any
	Plugins, Modules  []module
	JVM               struct {
		Mem struct {
			Initial int64 `json:"heap_init_in_bytes"`
			Maximum int64 `json:"heap_max_in_bytes"`
		}
	}
}

type module struct {
	Name              string
	OpenSearchVersion string `json:"opensearch_version"`
}

// isOpenSearch goes by what the modules were built for, since OpenSearch can be told to pass for Elasticsearch.
func (n *runningNode) isOpenSearch() bool {
	return slices.ContainsFunc(n.Modules, func(m module) bool { return m.OpenSearchVersion != "" })
}

// setting joins a list's items with commas.
func (n *runningNode) setting(key string) string { return textOf(n.Settings[key]) }

func textOf(value any) string {
	items, isList := value.([]any)
	if text, isText := value.(string); isText || !isList {
		return text
	}
	var words []string
	for _, item := range items {
		words = append(words, textOf(item))
	}
	return strings.Join(words, ",")
}

// askNodes refuses a cluster whose nodes do not all answer, or differ in version.
func askNodes(ctx context.Context, api *searchapi.Client) (product v1.Engine, nodes []*runningNode, err error) {
	var reply struct {
		Summary struct{ Failed int } `json:"_nodes"`
		Nodes   map[string]*runningNode
	}
	err = api.Call(ctx, http.MethodGet, "/_nodes/settings,plugins,jvm", url.Values{"flat_settings": {"true"}}, nil, &reply)
	if err != nil {
		return "", nil, err
	}
	if reply.Summary.Failed > 0 || len(reply.Nodes) == 0 {
		return "", nil, refuse("%d of the nodes do not answer; wait until all do", reply.Summary.Failed)
	}
	nodes = slices.SortedFunc(maps.Values(reply.Nodes), func(a, b *runningNode) int { return cmp.Compare(a.Name, b.Name) })
	for _, n := range nodes {
		if n.Version != nodes[0].Version {
			return "", nil, refuse("node %s runs %s and node %s runs %s; finish that upgrade first",
				nodes[0].Name, nodes[0].Version, n.Name, n.Version)
		}
	}
	if product = v1.Elasticsearch; slices.ContainsFunc(nodes, (*runningNode).isOpenSearch) {
		product = v1.OpenSearch
	}
	return product, nodes, nil
}

// checkFit refuses a cluster that a stop would leave worse off.
func checkFit(state *engine.State) error {
	for _, shard := range state.Shards {
		if !slices.ContainsFunc(shard.Copies, func(held engine.Copy) bool { return held.Primary && held.Active() }) {
			return refuse("the cluster is red, since index %s lacks a primary, so nothing could show that its data came "+
				"over; restore or delete that index first", shard.Index)
		}
	}
	if state.ReadOnly != "" {
		return refuse("the cluster takes no change of settings; remove %s first", state.ReadOnly)
	}
	return nil
}

func setAllocation(ctx context.Context, api *searchapi.Client, value *string) error {
	body := map[string]any{"persistent": map[string]*string{engine.AllocationSetting: value}}
	return api.Call(ctx, http.MethodPut, "/_cluster/settings", nil, body, nil)
}

// holdReplicas keeps the first nodes that come back from copying the shards of those that take a moment longer.
func (a *Adoption) holdReplicas(ctx context.Context, api *searchapi.Client) error {
	if a.Allocation != nil && !strings.EqualFold(*a.Allocation, "all") {
		return nil
	}
	return setAllocation(ctx, api, new("primaries"))
}

// releaseReplicas waits until the cluster is back, as itself and with every node that can come. The others' shards
// need their replicas all the more.
func (a *Adoption) releaseReplicas(ctx context.Context, api *searchapi.Client) error {
	state, err := api.State(ctx)
	switch {
	case err != nil:
		return err
	case state.ClusterUUID != a.UUID:
		return refuse("the nodes form cluster %s, and the data belongs to %s; write nothing to it, and run --undo",
			state.ClusterUUID, a.UUID)
	case len(state.Nodes) < len(a.Nodes) && len(state.Nodes)+len(a.LostNodes(ctx)) < len(a.Nodes):
		return fmt.Errorf("%d of %d nodes have joined", len(state.Nodes), len(a.Nodes))
	}
	// ECK's pods announce each stop as a restart, and only ECK takes that back.
	for _, record := range state.Shutdowns {
		if record.Type == engine.Restart {
			err = cmp.Or(err, api.DeleteShutdown(ctx, record.NodeID))
		}
	}
	return cmp.Or(err, setAllocation(ctx, api, a.Allocation))
}
