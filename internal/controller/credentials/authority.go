package credentials

import (
	"crypto/x509"
	"slices"
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// The keys of the authority's Secret. Every later release has to read them.
const (
	caKey                 = "ca"
	previousCAKey         = "previous-ca"
	controllerKey         = names.ControllerIdentity
	controllerPasswordKey = "controller-password"
	// rotationKey holds the latest request for a new CA that has been taken up.
	rotationKey = "rotation"
	// trustKey and serverNamesKey hold what the HTTP certificates in use verify against.
	trustKey       = "http-trust.crt"
	serverNamesKey = "http-names"
	// issuerKey is set before a cert-manager Certificate is made, and until it is gone.
	issuerKey   = "cert-manager"
	accountsKey = "accounts.json"
	// systemIndicesKey is set if the cluster's data began with protected system indices.
	systemIndicesKey = "system-indices"
	// signOnKey is set before a part of single sign-on is stored in the engine, and until the last is gone.
	signOnKey = "sign-on"
)

const (
	// clientGrace is how long a CA is published before it is used. A mounted Secret can take 90 s to change.
	clientGrace = 3 * time.Minute
	// longestClientGrace is for a CA that is replaced because of its age, when nobody is waiting.
	longestClientGrace = 7 * 24 * time.Hour
)

func pairIn(data map[string][]byte, name string) *pair {
	return readPair(data[name+".crt"], data[name+".key"])
}

func (p *pair) storeIn(data map[string][]byte, name string) {
	if data[name+".crt"] = p.chain.text(); p.key != nil {
		data[name+".key"] = p.keyText
	}
}

// authority is the cluster's CA. A change of CA goes through these states, each read from the Secrets and the nodes:
//  1. Nodes and clients are given both CAs.
//  2. Once all nodes show that they trust the new one, and clients have had time, it signs.
//  3. Once all nodes show its certificates, the previous one is dropped.
type authority struct {
	newest, previous, signer *pair
}

func (a authority) bundle() certificates {
	if a.previous == nil {
		return a.newest.chain
	}
	return slices.Concat(a.newest.chain, a.previous.chain)
}

// loadAuthority reads the CAs, and starts a change of CA if one is due.
func (p *preparer) loadAuthority(transport *pair) authority {
	stored := p.stored(names.AuthoritySecret(p.Cluster.Name))
	a := authority{newest: pairIn(stored, caKey), previous: pairIn(stored, previousCAKey)}
	requested, lifetime := p.Cluster.Annotations[v1.RotateCAAnnotation], p.Spec.Security.CA()
	if len(stored[rotationKey]) > 0 {
		p.authority[rotationKey] = stored[rotationKey]
	}
	if !a.previous.validAt(p.Now) {
		a.previous = p.keylessCA(a.newest, transport)
	}
	asked := requested != "" && requested != string(stored[rotationKey])
	switch {
	case !a.newest.validAt(p.Now):
	case a.previous == nil && (asked || a.newest.due(p.Now) || a.newest.lifetime() != lifetime):
		a.previous = a.newest
	default:
		return a
	}
	a.newest = newCA(p.Cluster.Name, p.Now, lifetime)
	if requested != "" {
		p.authority[rotationKey] = []byte(requested)
	}
	return a
}

// keylessCA is the CA that nodes still rely on after the authority's Secret was lost. Their
// certificates stay as they are until they trust its successor.
func (p *preparer) keylessCA(newest, transport *pair) *pair {
	for _, certificate := range readCertificates(p.stored(names.NodeSecret(p.Cluster.Name))[engine.CAFile]) {
		ca := &pair{chain: certificates{certificate}}
		if !ca.validAt(p.Now) || newest != nil && certificate.Equal(newest.leaf()) {
			continue
		}
		if transport.issuedBy(ca) || transport.issuedBy(newest) {
			return ca
		}
	}
	return nil
}

// chooseSigner moves on to the new CA once that can fail no connection.
func (p *preparer) chooseSigner(a *authority, transport *pair, servesClients bool) {
	a.signer = a.newest
	if a.previous == nil || transport.issuedBy(a.newest) || a.previous.key == nil && !transport.validAt(p.Now) {
		return
	}
	grace, scheduled := clientGrace, a.previous.due(p.Now) && a.previous.key != nil
	if scheduled {
		grace = max(clientGrace, min(longestClientGrace, a.previous.lifetime()/10))
	}
	published := p.stored(names.CASecret(p.Cluster.Name))[engine.CAFile]
	clientsReady := slices.ContainsFunc(readCertificates(published), a.newest.leaf().Equal) &&
		p.unchangedFor(names.CASecret(p.Cluster.Name)) >= grace
		// The bundle is stored in a write of its own, or a node that is about to start could miss it.
	nodesBundle := readCertificates(p.stored(names.NodeSecret(p.Cluster.Name))[engine.CAFile])
	handedOut := slices.ContainsFunc(nodesBundle, a.newest.leaf().Equal)
	left := a.previous.leaf().NotAfter.Sub(p.Now)
	switch behind := p.firstNode(func(seen Seen) bool { return !seen.trusts(a.newest.leaf()) }); {
	// A node that cannot be seen has had the new CA for long, and waiting on would end every certificate at once.
	case handedOut && (left < clientGrace || left < a.previous.lifetime()/30 && clientsReady):
		return
	case behind != "":
		p.wait(reasonCARotating, p.unseenForLong(), "the CA is being replaced, and %s to trust the new one", behind)
	case !handedOut:
		p.wait(reasonCARotating, false, "the CA is being replaced, and the nodes are being given the new one")
	case clientsReady || !servesClients:
		return
	case scheduled:
		p.notice(reasonCARotating, "the CA expires at %s and is being replaced; clients have %s from the last change of "+
			"Secret %s to take the new one from it",
			a.previous.leaf().NotAfter.Format(time.RFC3339), grace, names.CASecret(p.Cluster.Name))
	default:
		p.wait(reasonCARotating, false, "the CA is being replaced, and clients have %s to take the new one from Secret %s",
			grace, names.CASecret(p.Cluster.Name))
	}
	a.signer = a.previous
}

// retirePrevious drops the previous CA once nothing that it signed is in use.
func (p *preparer) retirePrevious(a *authority, leaves ...*pair) {
	signedByPrevious := func(leaf *pair) bool { return leaf.issuedBy(a.previous) }
	if a.previous == nil || a.signer != a.newest || slices.ContainsFunc(leaves, signedByPrevious) {
		return
	}
	mayBeOld := func(shown *x509.Certificate) bool {
		return shown == nil || (&pair{chain: certificates{shown}}).issuedBy(a.previous)
	}
	behind := p.firstNode(func(seen Seen) bool {
		return mayBeOld(seen.Transport) || !seen.PlainHTTP &&
			mayBeOld(seen.HTTP)
	})
	// A node that is about to start may yet read the files from before the last change.
	switch stored := pairIn(p.stored(names.NodeSecret(p.Cluster.Name)), "transport"); {
	case behind != "":
		p.wait(reasonCARotating, p.unseenForLong(), "the CA is being replaced, and %s to use its new certificates", behind)
	case !stored.issuedBy(a.newest):
		p.wait(reasonCARotating, false, "the CA is being replaced, and the nodes are being given their new certificates")
	default:
		a.previous = nil
	}
}

// ensurePair returns a certificate as it is while that will do, and otherwise a new one.
func (p *preparer) ensurePair(current *pair, desired request, a authority) *pair {
	ca, lifetime := a.signer, p.Spec.Security.Certificates()
	if ca.key == nil {
		if current.validAt(p.Now) {
			return current
		}
		ca = a.newest
	}
	template := desired.template()
	if current.validAt(p.Now) && current.issuedBy(ca) && slices.Equal(namesOf(current.leaf()), namesOf(template)) {
		endsWithCA := current.leaf().NotAfter.Equal(ca.leaf().NotAfter) && current.lifetime() <= lifetime
		if endsWithCA || current.lifetime() == lifetime && !current.due(p.Now) {
			return current
		}
	}
	return sign(template, ca, p.Now, lifetime)
}
