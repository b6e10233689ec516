// Package engineclient gets a controller a client for a cluster's engine: which pods to ask, and how to log in.
package engineclient

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const (
	// maxContacts bounds how many nodes one pass tries, beside the masters.
	maxContacts = 3
	dialTimeout = 2 * time.Second
	// idleTimeout keeps a connection from one pass at rest to the next.
	idleTimeout = 40 * time.Second
)

// Dialer makes clients. One serves all clusters.
type Dialer struct {
	plain      *http.Transport
	quarantine *searchapi.Quarantine
}

// NewDialer takes no proxy from the environment: pod addresses are never behind one.
func NewDialer() *Dialer {
	plain := &http.Transport{DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, IdleConnTimeout: idleTimeout}
	return &Dialer{plain: plain, quarantine: searchapi.NewQuarantine()}
}

// Client is for the engine in a pod. secured is what Access.Transport returns.
func (d *Dialer) Client(pod *corev1.Pod, release engine.Release, secured http.RoundTripper) *searchapi.Client {
	transport, scheme := cmp.Or[http.RoundTripper](secured, d.plain), "http://"
	if podtemplate.ServesTLS(pod) {
		scheme = "https://"
	}
	return d.quarantine.Guard(searchapi.New(transport, scheme+addressOf(pod, names.HTTPPort), release))
}

func addressOf(pod *corev1.Pod, port int) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port))
}

// Access is the way into one cluster. It is kept from pass to pass, and with it the connections.
type Access struct {
	// LastContact names the pod that last answered.
	LastContact string
	// Admin, if set, logs in where the controller can neither show its certificate nor has an account yet.
	Admin *url.Userinfo
	login *login
}

// login is what one version of the authority's Secret gives.
type login struct {
	*credentials.Access
	version string
	err     error
}

func (l *login) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.err != nil {
		return nil, l.err
	}
	return l.Access.RoundTrip(request)
}

// Use takes the credentials from the cluster's authority Secret, which is nil if there is none.
func (a *Access) Use(authority *corev1.Secret) {
	version := ""
	if authority != nil {
		version = authority.ResourceVersion
	}
	if a.login != nil && a.login.version == version {
		return
	}
	a.Close()
	a.login = &login{version: version}
	a.login.Access, a.login.err = credentials.AccessFrom(authority)
}

// Close ends the connections that are kept open.
func (a *Access) Close() {
	if a.CanLogIn() {
		a.login.Close()
	}
}

// Anonymous is a transport that verifies the node, and does not log in. It is nil unless CanLogIn.
func (a *Access) Anonymous() http.RoundTripper {
	if !a.CanLogIn() {
		return nil
	}
	return a.login.Anonymous()
}

// CanLogIn reports whether the Secret held credentials.
func (a *Access) CanLogIn() bool { return a.login != nil && a.login.err == nil }

// Transport is nil for a pod without security. It goes by the pod, which can differ from the spec.
func (a *Access) Transport(pod *corev1.Pod) http.RoundTripper {
	switch {
	case !podtemplate.Secured(pod):
		return nil
	case !podtemplate.ServesTLS(pod) && a.CanLogIn():
		return a.login.Plain(a.Admin)
	}
	return a.login
}

// Inspect reads the certificates that a pod serves. It needs CanLogIn.
func (a *Access) Inspect(ctx context.Context, pod *corev1.Pod) credentials.Seen {
	httpAddress := ""
	if podtemplate.ServesTLS(pod) {
		httpAddress = addressOf(pod, names.HTTPPort)
	}
	return a.login.Inspect(ctx, addressOf(pod, names.TransportPort), httpAddress)
}

// Contactable reports whether a pod is a node that can be asked.
func Contactable(pod *corev1.Pod) bool {
	isNode := pod.Labels[names.NodeSetLabel] != ""
	return isNode && pod.DeletionTimestamp == nil && pod.Status.PodIP != "" && podstate.Running(pod)
}

// Contacts lists the pods to ask: the one that last answered, then ready ones, masters first, and
// then the other masters.
func (a *Access) Contacts(pods []corev1.Pod) []*corev1.Pod {
	var running []*corev1.Pod
	for i := range pods {
		if pod := &pods[i]; Contactable(pod) {
			running = append(running, pod)
		}
	}
	rank := func(pod *corev1.Pod) int {
		switch {
		case !podstate.Engine(pod).Ready:
			return 3
		case pod.Name == a.LastContact:
			return 0
		case podtemplate.RolesOf(pod).Master():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(running, func(a, b *corev1.Pod) int { return rank(a) - rank(b) })
	first := min(len(running), maxContacts)
	// The elected master may be the only one that knows of itself.
	otherMasters := slices.DeleteFunc(running[first:], func(pod *corev1.Pod) bool {
		return !podtemplate.RolesOf(pod).Master()
	})
	return running[:first+len(otherMasters)]
}
