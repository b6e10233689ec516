package report

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/cli/tunnel"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	// callTimeout is for a cluster without a master, where many calls would wait for one.
	callTimeout   = 15 * time.Second
	maxReplyBytes = 32 << 20
)

// diagnostics has, by file, the calls that every version answers. None returns a document or an account.
var diagnostics = map[string]string{
	"health":             "/_cluster/health",
	"settings":           "/_cluster/settings?flat_settings=true",
	"pending-tasks":      "/_cluster/pending_tasks",
	"allocation-explain": "/_cluster/allocation/explain",
	"coordination":       "/_cluster/state/metadata/shardwarden-no-index-*?filter_path=metadata.cluster_coordination",
	"node-stats":         "/_nodes/stats/jvm,os,fs,thread_pool,breaker",
	"hot-threads":        "/_nodes/hot_threads",
	"nodes":              "/_cat/nodes?v&h=name,id,version,node.role,master,heap.percent,cpu,uptime",
	"node-attributes":    "/_cat/nodeattrs?v",
	"indices":            "/_cat/indices?v",
	"shards":             "/_cat/shards?v&h=index,shard,prirep,state,docs,store,node,unassigned.reason",
	"allocation":         "/_cat/allocation?v",
	"recoveries":         "/_cat/recovery?v&active_only=true",
}

// collectDiagnostics asks one node.
func (c *collector) collectDiagnostics(ctx context.Context) {
	const what = "the engine's diagnostics"
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pod := tunnel.Choose(c.pods)
	if pod == nil {
		c.failed(what, errors.New("no node is running"))
		return
	}
	ask, err := c.connect(ctx, pod)
	if c.failed(what, err) {
		return
	}
	var calls sync.WaitGroup
	for name, path := range diagnostics {
		calls.Go(func() {
			reply, err := ask(path)
			switch {
			case c.failed("GET "+path, err):
			case json.Valid(reply):
				c.addDocument("engine/"+name+".yaml", json.RawMessage(reply))
			default:
				c.add("engine/"+name+".txt", reply)
			}
		})
	}
	calls.Wait()
}

// connect returns a function that sends a GET. A refusal counts as a reply, since it says what is wrong.
func (c *collector) connect(ctx context.Context, pod *corev1.Pod) (func(path string) ([]byte, error), error) {
	admin := c.secrets[names.AdminSecretOf(c.cluster.Name, &c.cluster.Spec)]
	opened, err := tunnel.To(ctx, c.config, pod, admin, c.secrets[names.CASecret(c.cluster.Name)])
	if err != nil {
		return nil, err
	}
	// A pod must not be able to aim the login elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	caller := &http.Client{Transport: opened.Transport, Timeout: callTimeout, CheckRedirect: stay}
	return func(path string) ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, opened.Base+path, nil)
		if err != nil {
			return nil, err
		}
		response, err := caller.Do(request)
		if err != nil {
			return nil, errors.Unwrap(err) // without the local port
		}
		defer func() { _ = response.Body.Close() }()
		return io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	}, nil
}
