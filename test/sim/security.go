package sim

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

const (
	securityIndex = ".opendistro_security"
	accountsPath  = "/_plugins/_security/api/"
)

// security is what a secured cluster adds to the world.
type security struct {
	// files is the nodes' Secret as it was last parsed, and certificates what it holds.
	files        *corev1.Secret
	certificates *credentials.Seen
	// accounts is what each security index holds, by kind and name.
	accounts map[*search.Index]map[string]map[string]json.RawMessage
}

func init() {
	clusterChanges["secure"] = func(c *v1.SearchCluster, _ words) { c.Spec.Security.Enabled = nil }
	clusterChanges["http-tls"] = func(c *v1.SearchCluster, a words) { c.Spec.Security.HTTPTLS = new(a[0] == "on") }
}

func secured(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.Secret != nil && volume.Secret.SecretName == names.NodeSecret(clusterName)
	})
}

// refusesLogins holds for a node that knows the controller only by an account, and has yet to read that.
func refusesLogins(pod *corev1.Pod, p *process) bool {
	return secured(pod) && !podtemplate.ServesTLS(pod) && p.node.OpenSearch && !p.readSecurityIndex
}

// longShutOut holds for a master after two minutes and an unready pod after five, in a cluster whose members all
// refuse every login. No client is served, and nobody can tell a member from a broken pod.
func (w *world) longShutOut(s seat) bool {
	letsIn := func(other seat) bool { return other.serving() && !refusesLogins(other.pod, other.process) }
	overdue := s.master() && w.Since(s.started) > 2*time.Minute ||
		!podReady(s.pod) && w.Since(s.pod.CreationTimestamp.Time) > 5*time.Minute
	return overdue && !slices.ContainsFunc(w.seats(), letsIn) && !s.losesData(w)
}

// lostSecurityIndex shuts the controller out, so it cannot know the index to be lost. It has to name that as a cause.
func (w *world) lostSecurityIndex() []words {
	cluster := w.cluster()
	if cluster == nil || cluster.Elected == nil || w.accountsOf(cluster.Elected) != nil ||
		slices.ContainsFunc(w.seats(), func(s seat) bool { return s.node != nil && !refusesLogins(s.pod, s.process) }) {
		return nil
	}
	return []words{{"security index", "turn httpTLS on"}}
}

// mountedCertificates is what a node would load now. It stays as it was while the Secret is missing.
func (w *world) mountedCertificates() *credentials.Seen {
	secret := kube.Get[*corev1.Secret](w.store, names.NodeSecret(clusterName))
	if secret == nil || secret == w.files {
		return w.certificates
	}
	read := func(file string) []*x509.Certificate {
		parsed, err := cert.ParseCertsPEM(secret.Data[file])
		if err != nil {
			w.violate(trustKept, "the nodes cannot read %s: %v", file, err)
		}
		return parsed
	}
	seen := &credentials.Seen{
		Transport: read(engine.TransportCertificateFile)[0], HTTP: read(engine.HTTPCertificateFile)[0],
	}
	for _, ca := range read(engine.CAFile) {
		seen.Trusted = append(seen.Trusted, ca.RawSubject)
	}
	w.files, w.certificates = secret, seen
	return seen
}

// loadCertificates gives a node the mounted files. Nodes that do not trust each other could not form a cluster.
func (w *world) loadCertificates(pod *corev1.Pod, p *process) {
	p.certificates = w.mountedCertificates()
	if p.certificates.Transport.NotAfter.Before(w.now) && !w.on[controllerDown] {
		w.violate(trustKept, "%s starts with a certificate that has expired", pod.Name)
	}
	trusts := func(a, b *credentials.Seen) bool {
		return slices.ContainsFunc(a.Trusted, func(name []byte) bool { return bytes.Equal(name, b.Transport.RawIssuer) })
	}
	for _, s := range w.seats() {
		if s.serving() && s.certificates != nil &&
			(!trusts(s.certificates, p.certificates) || !trusts(p.certificates, s.certificates)) {
			w.violate(trustKept, "%s and %s do not trust each other", pod.Name, s.name)
		}
	}
}

// runSecurity is the security plugin of a running node. It reports whether the node can check a login.
func (w *world) runSecurity(pod *corev1.Pod, p *process) bool {
	node := p.node
	reloads := !node.OpenSearch || node.Version >= search.ParseVersion("2.19.1")
	if reloads && p.certificates != w.mountedCertificates() && w.happens() {
		w.loadCertificates(pod, p)
	}
	if !node.OpenSearch {
		return true
	}
	if node.Joined() {
		cluster := node.Disk.Cluster
		holdsData := func(n *search.Node) bool { return n.Data }
		if cluster.Index(securityIndex) == nil && slices.ContainsFunc(cluster.Members, holdsData) {
			w.addIndex(cluster, words{securityIndex, "1", "0", "expand=0-all"})
		}
		p.readSecurityIndex = p.readSecurityIndex || w.accountsOf(node) != nil
	}
	return p.readSecurityIndex
}

// accountsOf is nil while the node cannot read the security index.
func (w *world) accountsOf(node *search.Node) map[string]map[string]json.RawMessage {
	if !node.Joined() {
		return nil
	}
	index := node.Disk.Cluster.Index(securityIndex)
	if index == nil || !index.Shards[0].Copies[0].Active {
		return nil
	}
	if w.accounts[index] == nil {
		w.accounts[index] = map[string]map[string]json.RawMessage{
			string(engine.UserAccount): {}, string(engine.RoleAccount): {},
		}
	}
	return w.accounts[index]
}

// serveAccounts is the REST API of OpenSearch's security plugin.
func (w *world) serveAccounts(node *search.Node, request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	kind, name, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, accountsPath), "/")
	accounts := w.accountsOf(node)[kind]
	switch {
	case kind == "cache" && w.accountsOf(node) != nil: // the model caches no login
	case accounts == nil:
		reply.WriteHeader(http.StatusServiceUnavailable)
	case request.Method == http.MethodDelete:
		delete(accounts, name)
	case request.Method == http.MethodPut:
		var account map[string]json.RawMessage
		if err := json.NewDecoder(request.Body).Decode(&account); err != nil {
			return nil, err
		}
		maps.DeleteFunc(account, func(key string, _ json.RawMessage) bool { return key == "hash" })
		stored, err := json.Marshal(account)
		if err != nil {
			return nil, err
		}
		accounts[name] = stored
	}
	err := json.NewEncoder(reply).Encode(accounts)
	return reply.Result(), err
}

// Certificates takes the place of a handshake on each port.
// The controller makes several at once, so it changes nothing.
func (c *connection) Certificates(context.Context) credentials.Seen {
	w := c.world
	p := w.processes[c.pod.UID]
	if w.on[unreachable] || p == nil || p.node == nil || !p.listening || p.frozen() {
		return credentials.Seen{Problem: "the controller gets no handshake on port 9200"}
	}
	seen := *p.certificates
	if !podtemplate.ServesTLS(c.pod) {
		seen.HTTP, seen.PlainHTTP = nil, true
	}
	return seen
}

// staleCertificates reports whether a node runs with other certificates than it would start with.
func (w *world) staleCertificates(s seat) bool {
	return s.node != nil && s.certificates != nil && s.certificates != w.mountedCertificates()
}
