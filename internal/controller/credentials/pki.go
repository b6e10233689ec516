package credentials

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"slices"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/cert"
)

// backdating lets a node whose clock is behind accept a new certificate.
const backdating = 5 * time.Minute

// certificates is a chain, or a set of CAs.
type certificates []*x509.Certificate

// readCertificates returns none for anything that it cannot read.
func readCertificates(text []byte) certificates {
	return cached(parsedCertificates, string(text), func() certificates {
		parsed, _ := cert.ParseCertsPEM(text)
		return slices.Clip(parsed)
	})
}

func (c certificates) text() []byte {
	var text []byte
	for _, certificate := range c {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: certificate.Raw})...)
	}
	return text
}

func (c certificates) pool() *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range c {
		pool.AddCert(certificate)
	}
	return pool
}

// union drops what has expired, which OpenSearch refuses to load. Its order does not depend on the sets'.
func union(now time.Time, sets ...certificates) certificates {
	all := slices.DeleteFunc(slices.Concat(sets...), func(c *x509.Certificate) bool { return now.After(c.NotAfter) })
	slices.SortFunc(all, func(a, b *x509.Certificate) int { return bytes.Compare(a.Raw, b.Raw) })
	return slices.CompactFunc(all, (*x509.Certificate).Equal)
}

// pair is a certificate, with its chain and its key. A CA whose key has been lost has none.
type pair struct {
	chain certificates
	key   crypto.Signer
	// keyText is PKCS#8, the only form that OpenSearch reads.
	keyText []byte
}

// readPair returns nil unless both can be read and belong together.
func readPair(chainText, keyText []byte) *pair {
	return cached(parsedKeys, [2]string{string(chainText), string(keyText)}, func() *pair {
		loaded, err := tls.X509KeyPair(chainText, keyText)
		chain := readCertificates(chainText)
		if err != nil || len(chain) == 0 {
			return nil
		}
		return newPair(chain, loaded.PrivateKey.(crypto.Signer))
	})
}

func newPair(chain certificates, key crypto.Signer) *pair {
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	utilruntime.Must(err) // it knows every kind of key that crypto/tls reads
	return &pair{chain: chain, key: key, keyText: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})}
}

func (p *pair) leaf() *x509.Certificate { return p.chain[0] }

func (p *pair) validAt(now time.Time) bool { return p != nil && now.Before(p.leaf().NotAfter) }

func (p *pair) lifetime() time.Duration {
	return p.leaf().NotAfter.Sub(p.leaf().NotBefore) - backdating
}

// due leaves a third of the lifetime for a controller that is down, or a roll that is held up.
func (p *pair) due(now time.Time) bool { return p.leaf().NotAfter.Sub(now) < p.lifetime()/3 }

// issuedBy compares names and key IDs. It is for certificates from our own Secrets, and proves nothing about others.
func (p *pair) issuedBy(ca *pair) bool {
	return p != nil && ca != nil && bytes.Equal(p.leaf().RawIssuer, ca.leaf().RawSubject) &&
		bytes.Equal(p.leaf().AuthorityKeyId, ca.leaf().SubjectKeyId)
}

// trustedBy reports whether a client with these CAs accepts the pair from a server.
func (p *pair) trustedBy(cas certificates, now time.Time) bool {
	// An answer is kept for a minute, so that a certificate's end is still noticed.
	key := [3]string{string(p.chain.text()), string(cas.text()), now.Truncate(time.Minute).String()}
	return cached(verifiedChains, key, func() bool {
		_, err := p.leaf().Verify(x509.VerifyOptions{Roots: cas.pool(), Intermediates: p.chain[1:].pool(), CurrentTime: now})
		return err == nil
	})
}

func (p *pair) forTLS() tls.Certificate {
	return tls.Certificate{Certificate: [][]byte{p.leaf().Raw}, PrivateKey: p.key, Leaf: p.leaf()}
}

// request is what a certificate is for.
type request struct {
	subject string
	// names is DNS names and IP addresses.
	names []string
	uses  []x509.ExtKeyUsage
}

func namesOf(certificate *x509.Certificate) []string {
	all := slices.Clone(certificate.DNSNames)
	for _, address := range certificate.IPAddresses {
		all = append(all, address.String())
	}
	return all
}

func (r request) template() *x509.Certificate {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: r.subject}, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: r.uses,
		BasicConstraintsValid: true,
	}
	for _, name := range r.names {
		if address := net.ParseIP(name); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return template
}

// newCA gives each CA a name of its own, since nodes tell whom they trust by name.
func newCA(cluster string, now time.Time, lifetime time.Duration) *pair {
	return sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Shardwarden CA " + rand.Text(), OrganizationalUnit: []string{cluster}},
		IsCA:    true, MaxPathLenZero: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}, nil, now, lifetime)
}

// sign makes a new key and its certificate, which signs itself if there is no CA, and never outlives one.
func sign(template *x509.Certificate, ca *pair, now time.Time, lifetime time.Duration) *pair {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	utilruntime.Must(err)
	template.NotBefore, template.NotAfter = now.Add(-backdating), now.Add(lifetime)
	parent, parentKey := template, crypto.Signer(key)
	if ca != nil {
		if parent, parentKey = ca.leaf(), ca.key; template.NotAfter.After(parent.NotAfter) {
			template.NotAfter = parent.NotAfter
		}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	utilruntime.Must(err) // admission has checked the names
	certificate, err := x509.ParseCertificate(signed)
	utilruntime.Must(err)
	return newPair(certificates{certificate}, key)
}
