package credentials

import (
	"crypto/x509"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	tick = 20 * time.Second
	// clientLag is the most ticks by which a client that mounts the CA's Secret is behind.
	clientLag = 6
)

func (w *world) putCertificate(ca *pair, lifetime time.Duration, hosts ...string) {
	issued := sign(request{
		subject: "theirs", names: hosts, uses: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}.template(), ca, w.now, lifetime)
	w.put("theirs", "tls.crt", string(issued.chain.text()), "tls.key", string(issued.keyText), "ca.crt",
		string(ca.chain.text()))
}

// validUntil spares checking the same signatures at every tick.
var validUntil = map[[2]string]time.Time{}

func (w *world) verifies(certificate, cas []byte, use x509.ExtKeyUsage) error {
	key := [2]string{string(certificate), string(cas)}
	if w.now.Before(validUntil[key]) {
		return nil
	}
	chains, err := readCertificates(certificate)[0].Verify(x509.VerifyOptions{
		Roots: readCertificates(cas).pool(), CurrentTime: w.now, KeyUsages: []x509.ExtKeyUsage{use},
	})
	if err == nil {
		validUntil[key] = slices.MinFunc(chains[0], func(a, b *x509.Certificate) int {
			return a.NotAfter.Compare(b.NotAfter)
		}).NotAfter
	}
	return err
}

// checkConnections requires that every node, a client with these CAs and the controller can all reach every node.
func (w *world) checkConnections(clientCAs []byte, controller bool, story []string) {
	authority := w.data("logs-authority")
	for _, n := range w.nodes {
		for _, peer := range w.nodes {
			require.NoError(w.t, w.verifies(peer.files["transport.crt"], n.files["ca.crt"], x509.ExtKeyUsageClientAuth),
				"%s to %s: %v", peer.name, n.name, story)
		}
		require.NoError(w.t, w.verifies(n.files["http.crt"], clientCAs, x509.ExtKeyUsageServerAuth), "a client to %s: %v",
			n.name, story)
		if controller {
			require.NoError(w.t, w.verifies(n.files["http.crt"], authority[trustKey], x509.ExtKeyUsageServerAuth),
				"the controller to %s: %v", n.name, story)
			require.NoError(w.t, w.verifies(authority["controller.crt"], n.files["ca.crt"], x509.ExtKeyUsageClientAuth),
				"%s and the controller: %v", n.name, story)
			require.True(w.t, slices.ContainsFunc(strings.Fields(string(authority[serverNamesKey])), func(name string) bool {
				return readCertificates(n.files["http.crt"])[0].VerifyHostname(name) == nil
			}), "the name of %s: %v", n.name, story)
		}
	}
}

// usersEdits are what a user can do to the certificates at any time.
func (w *world) usersEdits(random *rand.Rand) map[string]func() {
	security, theirCA := &w.cluster.Spec.Security, newCA("theirs", w.now, 1000*time.Hour)
	return map[string]func(){
		"rotate":   func() { w.cluster.Annotations[v1.RotateCAAnnotation] = w.now.String() },
		"lifetime": func() { security.CertificateLifetime = v1.Lifetime(fmt.Sprint(1+random.IntN(9), "h")) },
		"names": func() {
			security.HTTPCertificate = v1.HTTPCertificate{ExtraNames: []string{fmt.Sprint("10.0.0.", random.IntN(9))}}
		},
		"delete CA":     func() { delete(w.own, "logs-ca") },
		"delete nodes'": func() { delete(w.own, "logs-security") },
		"theirs": func() {
			if random.IntN(2) == 0 {
				theirCA = newCA("theirs", w.now, 1000*time.Hour)
			}
			w.putCertificate(theirCA, 100*time.Hour, fmt.Sprint("*.", random.IntN(9), ".example.com"))
			security.HTTPCertificate = v1.HTTPCertificate{SecretName: "theirs"}
		},
	}
}

// reloadNodes restarts the first stale node. If the engine reloads, each other node may take up its files too.
func (w *world) reloadNodes(random *rand.Rand, stale []string) {
	for _, n := range w.nodes {
		restarts, reloads := len(stale) > 0 && stale[0] == n.name, w.cluster.Spec.Version == "2.19.1"
		if files := w.data("logs-security"); files != nil && (restarts || reloads && random.IntN(3) == 0) {
			n.files = files
			if restarts {
				n.created = w.now
			}
		}
	}
}

// Nodes reload late and out of step, clients lag, the controller crashes between writes, and users edit and delete.
func TestNoChangeOfCertificatesEverFailsAConnection(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) { changeCertificates(t, seed) })
	}
}

func changeCertificates(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	w := newWorld(t, v1.OpenSearch, []string{"2.19.1", "2.11.0"}[seed%2])
	security := &w.cluster.Spec.Security
	if seed%4 == 0 {
		security.CertificateLifetime, security.CALifetime = "30m", "1h"
	}
	w.settle()
	for i := range 3 {
		w.nodes = append(w.nodes, &node{name: "logs-hot-" + strconv.Itoa(i), created: w.now, files: w.data("logs-security")})
	}
	edits, controller := w.usersEdits(random), true
	if seed%8 == 1 {
		// The controller has no identity until nodes trust the next CA, but nobody else may notice.
		edits = map[string]func(){"delete authority": func() {
			if controller {
				delete(w.own, "logs-authority")
			}
			controller = false
		}}
	}
	kinds := slices.Sorted(maps.Keys(edits))

	var story []string
	published := slices.Repeat([][]byte{w.data("logs-ca")["ca.crt"]}, clientLag)
	for step := range 260 {
		w.now = w.now.Add(tick)
		if step < 150 && random.IntN(20) == 0 {
			kind := kinds[random.IntN(len(kinds))]
			story = append(story, fmt.Sprint(step, " ", kind))
			edits[kind]()
		}
		result, _ := w.pass([]int{100, 100, 100, 1, 2, 3}[random.IntN(6)])
		w.reloadNodes(random, result.Stale)
		// A mount keeps its files while the Secret is missing.
		latest := published[clientLag-1]
		if w.own["logs-ca"] != nil {
			latest = w.data("logs-ca")["ca.crt"]
		}
		published = append(published[1:], latest)
		w.checkConnections(published[random.IntN(clientLag)], controller, story)
	}
	if security.CALifetime == "" && security.CertificateLifetime == "" {
		result, writes := w.pass(100)
		assert.Zero(t, writes, story)
		assert.Nil(t, result.Wait, story)
		assert.Len(t, readCertificates(w.nodes[0].files["ca.crt"]), 1, story)
		assert.Len(t, readCertificates(w.data("logs-ca")["ca.crt"]), 1, story)
		w.checkConnections(published[0], true, story)
	}
}

func TestCertificatesAreRenewedWithAThirdLeft(t *testing.T) {
	w := runningWorld(t, v1.Elasticsearch, "8.19.4")
	first, started := w.data("logs-security"), w.now

	w.now = started.Add(240 * 24 * time.Hour)
	w.settle()
	assert.Equal(t, first, w.data("logs-security"))

	w.now = started.Add(245 * 24 * time.Hour)
	result := w.settle()
	assert.NotEqual(t, first["transport.crt"], w.data("logs-security")["transport.crt"])
	assert.NotEqual(t, first["http.key"], w.data("logs-security")["http.key"])
	assert.Equal(t, first["ca.crt"], w.data("logs-security")["ca.crt"])
	assert.Empty(t, result.Stale)
	assert.Contains(t, result.Wait.Message, "pod logs-hot-0 has yet to take up")
	assert.Equal(t, readCertificates(first["transport.crt"])[0].NotAfter, result.Certificates[1].NotAfter.Time,
		"the status shows what nodes use")

	t.Log("a node that fails to reload is restarted")
	w.nodes[0].files = w.data("logs-security")
	w.now = w.now.Add(reloadGrace + time.Second)
	assert.Equal(t, []string{"logs-hot-1", "logs-hot-2"}, w.settle().Stale)
	t.Log("but only once")
	w.nodes[1].created = w.now
	assert.Equal(t, []string{"logs-hot-2"}, w.settle().Stale)
}

func TestANodeThatCannotBeSeenHoldsAChangeOfCA(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	first := w.data("logs-security")["transport.crt"]
	w.nodes[2].unreachable = true
	assert.Nil(t, w.settle().Wait)

	w.cluster.Annotations[v1.RotateCAAnnotation] = "now"
	w.settle()
	w.reloadAll()
	w.now = w.now.Add(time.Hour)

	assert.Equal(t, "the CA is being replaced, and pod logs-hot-2 (no handshake) has yet to be seen to trust the new one",
		w.settle().Wait.Message)
	assert.True(t, w.settle().Wait.Stalled)
	assert.Equal(t, first, w.data("logs-security")["transport.crt"])

	t.Log("but not until the old CA ends")
	old := pairIn(w.data("logs-authority"), previousCAKey)
	w.now = old.leaf().NotAfter.Add(-100 * 24 * time.Hour)
	w.settle()
	assert.False(t, pairIn(w.data("logs-security"), "transport").issuedBy(old))
}

func TestAnOldCAGivesClientsAWeek(t *testing.T) {
	w := runningWorld(t, v1.OpenSearch, "2.19.1")
	old := readCertificates(w.data("logs-ca")["ca.crt"])[0]
	w.now = w.now.Add(2500 * 24 * time.Hour)
	advance := func(days time.Duration) (issuer []byte) {
		w.now = w.now.Add(days * 24 * time.Hour)
		for range 3 {
			w.settle()
			w.reloadAll()
		}
		return w.nodes[0].shows().HTTP.RawIssuer
	}

	assert.Equal(t, old.RawSubject, advance(0))
	assert.Equal(t, old.RawSubject, advance(6))
	result := w.settle()
	assert.Nil(t, result.Wait, "the cluster stays Ready")
	assert.Equal(t, "CARotating", result.Notices[0].Reason)
	assert.NotEqual(t, old.RawSubject, advance(1))
	assert.NotContains(t, w.data("logs-authority"), "previous-ca.key")
}

func TestABadCertificateNeverReachesANode(t *testing.T) {
	for says, spoil := range map[string]func(*world, *pair){
		"does not exist":   func(w *world, _ *pair) { delete(w.named, "theirs") },
		"matching tls.key": func(w *world, ca *pair) { w.named["theirs"].Data["tls.key"] = ca.keyText },
		"expired at":       func(w *world, ca *pair) { w.putCertificate(ca, -time.Minute, "a.example.com") },
		"no DNS name":      func(w *world, ca *pair) { w.putCertificate(ca, time.Hour) },
		"under ca.crt": func(w *world, _ *pair) {
			w.named["theirs"].Data["ca.crt"] = newCA("other", w.now, time.Hour).chain.text()
		},
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t, v1.OpenSearch, "2.19.1")
			ca := newCA("theirs", w.now, 1000*time.Hour)
			w.cluster.Spec.Security.HTTPCertificate.SecretName = "theirs"
			w.putCertificate(ca, 100*time.Hour, "a.example.com")
			spoil(w, ca)
			assert.Contains(t, w.settle().Lacking.Message, says)
			assert.Nil(t, w.own["logs-security"])

			w.putCertificate(ca, 100*time.Hour, "a.example.com")
			w.settle()
			good := w.data("logs-security")
			assert.Equal(t, w.named["theirs"].Data["tls.crt"], good["http.crt"])
			assert.Equal(t, ca.chain.text(), w.data("logs-ca")["ca.crt"])
			assert.NotContains(t, string(good["ca.crt"]), string(ca.chain.text()), "their CA admits no node and no superuser")

			spoil(w, ca)
			result := w.settle()
			assert.Equal(t, good, w.data("logs-security"))
			assert.Nil(t, result.Wait)
			assert.Contains(t, result.Notices[0].Message, says)
		})
	}
}
