package credentials

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
)

// Inspect asks a node, by a handshake on each port, which certificates it has really loaded.
// The engines' own APIs report what is in the files. httpAddress is empty for a port without TLS.
func (a *Access) Inspect(ctx context.Context, transportAddress, httpAddress string) Seen {
	seen := Seen{PlainHTTP: httpAddress == ""}
	var transportErr, httpErr error
	seen.Transport, seen.Trusted, transportErr = a.handshake(ctx, transportAddress, tls.VersionTLS13)
	if transportErr == nil && len(seen.Trusted) == 0 {
		// Java 12 to 14 name the CAs that they accept only in the older protocol.
		_, seen.Trusted, _ = a.handshake(ctx, transportAddress, tls.VersionTLS12)
	}
	if !seen.PlainHTTP {
		seen.HTTP, _, httpErr = a.handshake(ctx, httpAddress, tls.VersionTLS13)
	}
	unreachable := transportAddress
	if httpErr != nil {
		unreachable = httpAddress
	}
	if _, port, _ := net.SplitHostPort(unreachable); transportErr != nil || httpErr != nil {
		seen.Problem = "the controller gets no handshake on port " + port
	}
	return seen
}

// handshake only looks, and sends nothing but a certificate, so it need not trust what it is shown.
func (a *Access) handshake(
	ctx context.Context, address string, newest uint16,
) (shown *x509.Certificate, trusted [][]byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	dialer := &tls.Dialer{NetDialer: &net.Dialer{}, Config: &tls.Config{
		InsecureSkipVerify: true, MaxVersion: newest,
		VerifyConnection: func(state tls.ConnectionState) error {
			shown = state.PeerCertificates[0]
			return nil
		},
		GetClientCertificate: func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
			trusted = request.AcceptableCAs
			return &a.certificate, nil
		},
	}}
	connection, err := dialer.DialContext(ctx, "tcp", address)
	if err == nil {
		_ = connection.Close() // all has been seen
	}
	if shown != nil {
		// A node that does not trust the controller yet has still shown what it has.
		return shown, trusted, nil
	}
	return nil, nil, err
}
