package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"istio.io/istio/pilot/cmd/pilot-agent/status"
	"istio.io/istio/pkg/config/mesh"
	"istio.io/istio/pkg/envoy"
	"istio.io/istio/pkg/model"
)

const loopback, healthPort = "127.0.0.1", 15021

// runProxy runs the agent's status server, which answers the rewritten probes and the preStop hook, and its
// life cycle, which decides how long the proxy outlasts SIGTERM.
func runProxy() error {
	config, err := mesh.MergeProxyConfig(os.Getenv("PROXY_CONFIG"), mesh.DefaultProxyConfig())
	if err != nil {
		return err
	}
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	ctx, shutDown := context.WithCancelCause(signalled)
	defer shutDown(nil)

	agent := envoy.NewAgent(standIn{statusPort: config.StatusPort}, config.TerminationDrainDuration.AsDuration(), 0,
		loopback, int(config.ProxyAdminPort), healthPort, 0, 0, 0, false)
	server, err := status.NewServer(status.Options{
		Context: ctx, NodeType: model.SidecarProxy, NoEnvoy: true, StatusPort: uint16(config.StatusPort),
		PodIP: os.Getenv("INSTANCE_IP"), KubeAppProbers: os.Getenv(status.KubeAppProberEnvName),
		Shutdown: shutDown, TriggerDrain: agent.DrainNow, DisableDrain: agent.DisableDraining,
	})
	if err != nil {
		return err
	}
	go server.Run(ctx)
	agent.Run(ctx)
	if ctx.Err() == nil {
		return errors.New("the stand-in for Envoy has ended")
	}
	return nil
}

// standIn does one of Envoy's jobs: it passes the proxy's own probes on to the status server.
type standIn struct{ statusPort int32 }

func (s standIn) Run(abort <-chan error) error {
	routes := http.NewServeMux()
	routes.Handle("/healthz/ready",
		httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: fmt.Sprintf("%s:%d", loopback, s.statusPort)}))
	server := &http.Server{Addr: fmt.Sprintf(":%d", healthPort), Handler: routes, ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-abort:
		return err
	case err := <-failed:
		return err
	}
}

func (standIn) Drain(bool) error          { return nil }
func (standIn) Cleanup()                  {}
func (standIn) UpdateConfig([]byte) error { return nil }
