package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// These are the cluster's Secrets, mounted as a client would have them. An unsecured cluster has none.
const caFile, adminDirectory = "/mnt/ca/ca.crt", "/mnt/admin/"

func mountedLogin() string {
	user, _ := os.ReadFile(adminDirectory + "username")
	password, _ := os.ReadFile(adminDirectory + "password")
	return string(user) + ":" + string(password)
}

// The source ports lie between those that an Istio sidecar listens on and those that Linux hands out.
// They must last for conntrack's 300 s, which allows 53 connections a second. Traffic makes at most 20 for each index.
const firstSourcePort, sourcePorts = 16000, 16000

var connections atomic.Int64

// dial takes source ports in turn. The host still tracks a few closed connections as established, and kube-proxy
// clears none of TCP's. A port that Linux picks again by chance would lead to the same pod, which may be gone by then.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	source := &net.TCPAddr{Port: firstSourcePort + int(connections.Add(1)%sourcePorts)}
	return (&net.Dialer{Timeout: 30 * time.Second, LocalAddr: source}).DialContext(ctx, network, address)
}

// send makes one request, trusting what the CA's Secret holds at this moment. login is USER:PASSWORD,
// "Bearer TOKEN", or empty.
func send(ctx context.Context, host, login, method, path string, body []byte) (*http.Response, error) {
	// On a kept connection, Go's client would retry a failed request by itself.
	scheme, transport := "http://", &http.Transport{DisableKeepAlives: true, DialContext: dial}
	if cas, err := os.ReadFile(caFile); err == nil && os.Getenv("PLAIN_HTTP") != "true" {
		scheme, transport.TLSClientConfig = "https://", &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(cas)
	}
	if !strings.Contains(host, ":") {
		host += ":9200"
	}
	address := scheme + host + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(login, "Bearer ") {
		request.Header.Set("Authorization", login)
	} else if user, password, _ := strings.Cut(login, ":"); user != "" {
		request.SetBasicAuth(user, password)
	}
	return (&http.Client{Timeout: 90 * time.Second, Transport: transport}).Do(request)
}

// relay passes /relay/PATH on to the host in X-Engine, a Service or pod, with the login in X-Login.
// The API server's own proxy would drop the login and check no certificate.
func relay(reply http.ResponseWriter, request *http.Request) {
	host := request.Header.Get("X-Engine")
	body, err := io.ReadAll(request.Body)
	if name, _, _ := strings.Cut(host, ":"); err != nil || !strings.HasSuffix(name, ".svc") {
		http.Error(reply, "X-Engine must name a Service or pod of the test cluster", http.StatusBadRequest)
		return
	}
	path := strings.TrimPrefix(request.URL.RequestURI(), "/relay")
	response, err := send(request.Context(), host, request.Header.Get("X-Login"), request.Method, path, body)
	if err != nil {
		http.Error(reply, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = response.Body.Close() }()
	reply.Header().Set("Content-Type", "application/json")
	reply.WriteHeader(response.StatusCode)
	_, _ = io.Copy(reply, response.Body) // the caller sees a broken reply
}
