package report

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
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

// collectDiagnostics asks one node, through a forwarded port. The API server's proxy would drop the login.
func (c *collector) collectDiagnostics(ctx context.Context) {
	const what = "the engine's diagnostics"
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pod := c.podToAsk()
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

func (c *collector) podToAsk() *corev1.Pod {
	running := func(pod *corev1.Pod) bool { return podstate.Running(pod) && !podstate.HostLost(pod) }
	for _, suits := range []func(*corev1.Pod) bool{podstate.Ready, running} {
		for i := range c.pods {
			if pod := &c.pods[i]; pod.Labels[names.NodeSetLabel] != "" && suits(pod) {
				return pod
			}
		}
	}
	return nil
}

// connect returns a function that sends a GET. A refusal counts as a reply, since it says what is wrong.
func (c *collector) connect(ctx context.Context, pod *corev1.Pod) (func(path string) ([]byte, error), error) {
	scheme, header, transport := "http", http.Header{}, &http.Transport{DisableKeepAlives: true}
	if podtemplate.Secured(pod) {
		admin, ca := c.secrets[names.AdminSecret(c.cluster.Name)], c.secrets[names.CASecret(c.cluster.Name)]
		if admin == nil || ca == nil {
			return nil, errors.New("the Secrets with the admin's password and the CA could not be read")
		}
		scheme, transport.TLSClientConfig = "https", trusting(ca.Data[engine.CAFile])
		(&http.Request{Header: header}).SetBasicAuth(string(admin.Data["username"]), string(admin.Data["password"]))
	}
	port, err := c.forward(ctx, pod)
	if err != nil {
		return nil, err
	}
	// A pod must not be able to aim the login elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	caller := &http.Client{Transport: transport, Timeout: callTimeout, CheckRedirect: stay}
	base := fmt.Sprintf("%s://127.0.0.1:%d", scheme, port)
	return func(path string) ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+path, nil)
		if err != nil {
			return nil, err
		}
		request.Header = header.Clone()
		response, err := caller.Do(request)
		if err != nil {
			return nil, errors.Unwrap(err) // without the local port
		}
		defer func() { _ = response.Body.Close() }()
		return io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	}, nil
}

// trusting checks the chain and not the name. The user's own certificate can have any, and the API server has
// already chosen the pod.
func trusting(cas []byte) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cas)
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}}
}

// forward opens a port on loopback that leads to the pod's HTTP port, until ctx ends.
func (c *collector) forward(ctx context.Context, pod *corev1.Pod) (port uint16, err error) {
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	if err != nil {
		return 0, err
	}
	target := c.core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("portforward")
	dialer := spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, target.URL())
	ready, ended := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesWithContext(ctx, dialer, []string{"127.0.0.1"},
		[]string{"0:" + strconv.Itoa(names.HTTPPort)}, ready, io.Discard, io.Discard)
	if err != nil {
		return 0, err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return 0, cmp.Or(err, ctx.Err())
	case <-time.After(callTimeout):
		return 0, errors.New("no port of pod " + pod.Name + " could be forwarded in time")
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return 0, err
	}
	return ports[0].Local, nil
}
