// The webhook refuses harmful edits of SearchClusters.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/internal/webhook/admit"
	"github.com/shardwarden/shardwarden/internal/webhook/lameduck"
	"github.com/shardwarden/shardwarden/internal/webhook/servingcert"
)

var (
	port    = flag.Int("port", 9443, "where the webhooks are served")
	certDir = flag.String("cert-dir", "/etc/shardwarden/tls",
		"the directory with tls.crt and tls.key, which are reloaded when they change")
	selfSigned = flag.Bool("self-signed", false,
		"issue and renew the certificate, and inject its CA, without cert-manager")
)

func main() { process.Main("webhook", run) }

func run(ctx context.Context, install process.Install) error {
	var keeper servingcert.Keeper
	useKeeper := func(config *tls.Config) { config.GetCertificate = keeper.GetCertificate }
	server := webhook.NewServer(webhook.Options{Port: *port, TLSOpts: []func(*tls.Config){useKeeper}})
	mgr, err := process.NewManager(manager.Options{WebhookServer: lameduck.Wrap(server)})
	if err != nil {
		return err
	}
	api, err := client.New(mgr.GetConfig(), client.Options{
		Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient(),
	})
	if err != nil {
		return err
	}
	admit.Register(ctx, mgr.GetWebhookServer(), api, install.Namespace, install.Served...)

	if *selfSigned {
		err = keeper.Issue(ctx, mgr, servingcert.Options{
			Namespace: install.Namespace, Secret: "shardwarden-webhook-tls", Service: "shardwarden-webhook",
			Configuration: "shardwarden", MountedAt: *certDir,
		})
	} else {
		err = keeper.Watch(mgr, *certDir)
	}
	err = errors.Join(err, metrics.Registry.Register(&keeper),
		mgr.AddReadyzCheck("serving", mgr.GetWebhookServer().StartedChecker()),
		mgr.AddReadyzCheck("certificate", keeper.Ready))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
