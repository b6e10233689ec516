package main

import (
	"net/http"
	"path/filepath"
	"time"

	"istio.io/istio/pilot/pkg/model"
	"istio.io/istio/pkg/config/mesh"
	"istio.io/istio/pkg/config/mesh/meshwatcher"
	"istio.io/istio/pkg/kube/inject"
	"istio.io/istio/pkg/kube/multicluster"
)

// serveInjector serves istiod's webhook. The directory holds the keys of the chart's ConfigMaps and of a TLS Secret.
func serveInjector(directory string) error {
	file := func(name string) string { return filepath.Join(directory, name) }
	meshConfig, err := mesh.ReadMeshConfig(file("mesh"))
	if err != nil {
		return err
	}
	watcher, err := inject.NewFileWatcher(file("config"), file("values"))
	if err != nil {
		return err
	}
	environment := model.NewEnvironment()
	environment.Watcher = meshwatcher.NewTestWatcher(meshConfig)
	// Without this the injector ignores the mesh's settings for proxies, and the pod's.
	environment.PushContext().ProxyConfigs = &model.ProxyConfigs{}

	routes := http.NewServeMux()
	if _, err := inject.NewWebhook(inject.WebhookParameters{
		Watcher: watcher, Env: environment, Mux: routes, MultiCluster: multicluster.NewFakeController(),
	}); err != nil {
		return err
	}
	server := &http.Server{Addr: ":15017", Handler: routes, ReadHeaderTimeout: time.Minute}
	return server.ListenAndServeTLS(file("tls.crt"), file("tls.key"))
}
