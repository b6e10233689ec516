package credentials

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// served is an HTTP certificate, with the CAs that it verifies against.
type served struct {
	*pair
	cas certificates
}

// serviceNames holds no pod's address, so one certificate serves every pod, whenever it starts.
func (p *preparer) serviceNames() []string {
	all := names.DNSNames(names.HTTPService(p.Cluster.Name), p.Cluster.Namespace)
	for i := range p.Spec.Services {
		all = append(all, names.DNSNames(p.Spec.Services[i].Name, p.Cluster.Namespace)...)
	}
	return all
}

func (p *preparer) httpNames(more ...string) []string {
	all := p.serviceNames()
	for _, name := range slices.Concat(more, p.Spec.Security.HTTPCertificate.ExtraNames) {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}

func (p *preparer) httpSecretName() string {
	return cmp.Or(string(p.Spec.Security.HTTPCertificate.SecretName), names.IssuedSecret(p.Cluster.Name))
}

// chooseHTTP returns the certificate that nodes get now, and the one that they are to get next.
func (p *preparer) chooseHTTP(current served, a authority) (now, next served) {
	if current.issuedBy(a.newest) || current.issuedBy(a.previous) {
		// Ours stays fresh for as long as it is in use.
		current = p.ownHTTP(current.pair, a)
	}
	switch from := p.Spec.Security.HTTPCertificate; {
	case from.IssuerRef != nil:
		next = p.issuedHTTP(current)
	case from.SecretName != "":
		next = p.usersHTTP(from.SecretName, current, a)
	case current.issuedBy(a.newest) || current.issuedBy(a.previous):
		return current, current
	default:
		next = p.ownHTTP(nil, a)
	}
	if next.pair == nil {
		return current, current
	}
	secret := names.CASecret(p.Cluster.Name)
	published := readCertificates(p.stored(secret)[engine.CAFile])
	expiring := !current.validAt(p.Now.Add(clientGrace))
	clientsReady := next.trustedBy(published, p.Now) && p.unchangedFor(secret) >= clientGrace
	if expiring || next.trustedBy(current.cas, p.Now) || clientsReady {
		return next, next
	}
	p.wait(reasonSpreading, false, "the new HTTP certificate has another CA, which clients have %s to take from Secret %s",
		clientGrace, secret)
	return current, next
}

func (p *preparer) ownHTTP(current *pair, a authority) served {
	// The last two are for kubectl port-forward.
	all := p.httpNames("*."+names.NodesService(p.Cluster.Name)+"."+p.Cluster.Namespace+".svc", "localhost", "127.0.0.1")
	kept := p.ensurePair(current, request{
		subject: "shardwarden-http", names: all, uses: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, a)
	if kept.issuedBy(a.previous) {
		return served{kept, a.previous.chain}
	}
	return served{kept, a.newest.chain}
}

func (p *preparer) usersHTTP(name v1.SecretName, current served, a authority) served {
	secret, err := source(p.Named, name)
	var read served
	if err == nil {
		read, err = readServed(secret, p.Now)
	}
	if err != nil {
		theirs := current.validAt(p.Now) && !current.issuedBy(a.newest) && !current.issuedBy(a.previous)
		p.unusable(fmt.Errorf("spec.security.httpCertificate.secretName: %w", err), theirs)
	}
	return read
}

// readServed checks a certificate from outside before any node is given it.
func readServed(secret *corev1.Secret, now time.Time) (served, error) {
	read := served{
		readPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]),
		readCertificates(secret.Data[engine.CAFile]),
	}
	if read.pair != nil && len(read.cas) == 0 {
		read.cas = read.chain[len(read.chain)-1:]
	}
	var problem string
	switch {
	case read.pair == nil:
		problem = "needs tls.crt and the matching tls.key, in PEM and without a passphrase"
	case !read.validAt(now):
		problem = "holds a certificate that expired at " + read.leaf().NotAfter.Format(time.RFC3339) + "; renew it"
	case len(namesOf(read.leaf())) == 0:
		problem = "holds a certificate with no DNS name or IP address; add the names that clients use"
	case read.leaf().PublicKeyAlgorithm != x509.RSA && read.leaf().PublicKeyAlgorithm != x509.ECDSA:
		problem = "holds a kind of key that the engine cannot read; use RSA or ECDSA"
	case !read.trustedBy(read.cas, now):
		problem = "holds a certificate that is not valid for a server under ca.crt; check its start, its uses, and that " +
			"tls.crt has the whole chain"
	default:
		return read, nil
	}
	return served{}, fmt.Errorf("the Secret %s %s", secret.Name, problem)
}
