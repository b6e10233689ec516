package credentials

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	dialTimeout = 2 * time.Second
	// handshakeTimeout allows for a JVM's first handshake on a busy host.
	handshakeTimeout = 5 * time.Second
	idleTimeout      = time.Minute
)

// Access is the controller's way into a secured cluster: its identity, and what it expects of the nodes.
type Access struct {
	transport *http.Transport
	// anonymous shows no client certificate.
	anonymous   *http.Transport
	certificate tls.Certificate
	password    string
}

// AccessFrom reads the authority's Secret.
func AccessFrom(authority *corev1.Secret) (*Access, error) {
	if authority == nil {
		return nil, errors.New("the controller's certificate has yet to be made")
	}
	identity, roots := pairIn(authority.Data, controllerKey), readCertificates(authority.Data[trustKey]).pool()
	if identity == nil {
		return nil, fmt.Errorf("the controller's certificate in Secret %s has yet to be made again", authority.Name)
	}
	serverNames := ServerNames(authority)
	access := &Access{certificate: identity.forTLS(), password: string(authority.Data[controllerPasswordKey])}
	// No proxy from the environment: pod addresses are never behind one.
	access.transport = &http.Transport{
		DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, TLSHandshakeTimeout: handshakeTimeout,
		IdleConnTimeout: idleTimeout,
		TLSClientConfig: &tls.Config{
			Certificates: []tls.Certificate{access.certificate},
			// The built-in check takes one name, and while the certificate changes nodes show either of two.
			InsecureSkipVerify: true,
			VerifyConnection: func(state tls.ConnectionState) error {
				return verify(state.PeerCertificates, roots, serverNames)
			},
		},
	}
	access.anonymous = access.transport.Clone()
	access.anonymous.TLSClientConfig.Certificates = nil
	return access, nil
}

// ServerNames has one name of each HTTP certificate that a node shows: the client Service's, if it has that.
func ServerNames(authority *corev1.Secret) []string {
	return strings.Fields(string(authority.Data[serverNamesKey]))
}

// Anonymous verifies nodes alike, and is nobody to them.
func (a *Access) Anonymous() http.RoundTripper { return a.anonymous }

func verify(chain certificates, roots *x509.CertPool, serverNames []string) error {
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: chain[1:].pool()})
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		// The library's message holds the time, and would change the status on every pass.
		return fmt.Errorf("its certificate ended at %s, or has yet to start", chain[0].NotAfter.Format(time.RFC3339))
	} else if err != nil {
		return fmt.Errorf("its certificate is not this cluster's: %w", err)
	}
	if !slices.ContainsFunc(serverNames, func(name string) bool { return chain[0].VerifyHostname(name) == nil }) {
		return fmt.Errorf("its certificate is not for %s", strings.Join(serverNames, " or "))
	}
	return nil
}

// RoundTrip sends a request as the controller. The password goes only to a node that has been verified.
func (a *Access) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return nil, errors.New("a secured node is reached only over TLS")
	}
	if a.password != "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(engine.ControllerSubject, a.password)
	}
	return a.transport.RoundTrip(request)
}

// Plain is for a node whose spec has taken TLS off port 9200. If the engine does not know the controller's account,
// which it may never have been given or may have lost, it logs in as admin, who may be nil.
func (a *Access) Plain(admin *url.Userinfo) http.RoundTripper { return plainAccess{a, admin} }

type plainAccess struct {
	*Access
	admin *url.Userinfo
}

func (a plainAccess) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.SetBasicAuth(engine.ControllerSubject, a.password)
	response, err := a.anonymous.RoundTrip(request)
	password, known := a.admin.Password()
	if err != nil || response.StatusCode != http.StatusUnauthorized || !known {
		return response, err
	}
	_ = response.Body.Close() // it has said all
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	again.SetBasicAuth(a.admin.Username(), password)
	return a.anonymous.RoundTrip(again)
}

// Close ends the connections that are kept open.
func (a *Access) Close() {
	a.transport.CloseIdleConnections()
	a.anonymous.CloseIdleConnections()
}
