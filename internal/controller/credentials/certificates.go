package credentials

import (
	"crypto/x509"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// httpCAFile, in the nodes' Secret, holds what their HTTP certificate verifies against.
const httpCAFile = "http-ca.crt"

var (
	nodeRequest = request{
		subject: engine.NodeSubject, uses: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	controllerRequest = request{subject: engine.ControllerSubject, uses: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
)

// ensureCertificates returns what clients have to trust. It reports false while there is
// no HTTP certificate to start with.
func (p *preparer) ensureCertificates() (trust certificates, complete bool) {
	stored, node := p.stored(names.AuthoritySecret(p.Cluster.Name)), p.stored(names.NodeSecret(p.Cluster.Name))
	transport, current := pairIn(node, "transport"), served{pairIn(node, "http"), readCertificates(node[httpCAFile])}
	from := p.Spec.Security.HTTPCertificate
	p.ensureIssuer(from.IssuerRef)

	a := p.loadAuthority(transport)
	ours := from.IssuerRef == nil && from.SecretName == ""
	p.chooseSigner(&a, transport, ours || p.signsDashboards() || current.issuedBy(a.previous))
	transport = p.ensurePair(transport, nodeRequest, a)
	controller := p.ensurePair(pairIn(stored, controllerKey), controllerRequest, a)
	http, next := p.chooseHTTP(current, a)
	p.retirePrevious(&a, transport, controller, http.pair)

	p.ca = a
	a.newest.storeIn(p.authority, caKey)
	if a.previous != nil && a.previous.key != nil {
		a.previous.storeIn(p.authority, previousCAKey)
	}
	controller.storeIn(p.authority, controllerKey)
	if http.pair == nil {
		p.result.Lacking = p.result.Wait
		return nil, false
	}
	bundle := union(p.Now, a.bundle())
	p.node[engine.CAFile], p.node[httpCAFile] = bundle.text(), http.cas.text()
	transport.storeIn(p.node, "transport")
	http.storeIn(p.node, "http")

	if ours || p.signsDashboards() || http.issuedBy(a.signer) {
		next.cas = slices.Concat(next.cas, bundle)
	}
	p.findStaleNodes(transport, http.pair, bundle)
	p.reportExpiry(a, transport, controller, http.pair)
	return p.ensureTrust(http, next), true
}

// ensureTrust lists the CAs and names of every HTTP certificate that a node shows, or is about to.
func (p *preparer) ensureTrust(http, next served) certificates {
	trust, serverNames := slices.Concat(http.cas, next.cas), []string{p.serverName(http.leaf())}
	showsAnother := func(seen Seen) bool { return !seen.PlainHTTP && (seen.HTTP == nil || !seen.HTTP.Equal(http.leaf())) }
	if p.firstNode(showsAnother) != "" {
		stored := p.stored(names.AuthoritySecret(p.Cluster.Name))
		trust = slices.Concat(trust, readCertificates(stored[trustKey]),
			readCertificates(p.stored(names.NodeSecret(p.Cluster.Name))[httpCAFile]))
		serverNames = append(serverNames, strings.Fields(string(stored[serverNamesKey]))...)
	}
	if trust = union(p.Now, trust); len(trust) == 0 {
		trust = http.cas
	}
	slices.Sort(serverNames)
	p.authority[trustKey] = trust.text()
	p.authority[serverNamesKey] = []byte(strings.Join(slices.Compact(serverNames), " "))
	return trust
}

// serverName is the name that the controller expects of a certificate: the Service's, if it has that.
func (p *preparer) serverName(certificate *x509.Certificate) string {
	service := names.HTTPService(p.Cluster.Name) + "." + p.Cluster.Namespace + ".svc"
	if certificate.VerifyHostname(service) == nil {
		return service
	}
	return strings.Replace(namesOf(certificate)[0], "*", "node", 1)
}

func (p *preparer) reportExpiry(a authority, transport, controller, http *pair) {
	ends := map[string]time.Time{
		"ca": a.signer.leaf().NotAfter, "transport": transport.leaf().NotAfter, "controller": controller.leaf().NotAfter,
		"http": http.leaf().NotAfter,
	}
	for _, seen := range p.Seen {
		for name, shown := range map[string]*x509.Certificate{"transport": seen.Transport, "http": seen.HTTP} {
			if shown != nil && shown.NotAfter.Before(ends[name]) {
				ends[name] = shown.NotAfter
			}
		}
	}
	for _, name := range []string{"ca", "transport", "controller", "http"} {
		p.result.Certificates = append(p.result.Certificates, v1.CertificateStatus{
			Name: name, NotAfter: metav1.NewTime(ends[name]),
		})
	}
	// cert-manager renews with a third left, as we do.
	left := http.leaf().NotAfter.Sub(p.Now)
	if !http.issuedBy(a.signer) && left < min(http.lifetime()/4, 30*24*time.Hour) {
		p.notice(noticeExpiring,
			"the HTTP certificate expires at %s, and is not the operator's to renew; renew it in Secret %s",
			http.leaf().NotAfter.Format(time.RFC3339), p.httpSecretName())
	}
}
