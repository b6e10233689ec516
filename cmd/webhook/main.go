// The webhook refuses harmful edits of SearchClusters.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/shardwarden/shardwarden/internal/admit"
	"github.com/shardwarden/shardwarden/internal/process"
	"github.com/shardwarden/shardwarden/internal/servingcert"
)

var (
	port       = flag.Int("port", 9443, "where the webhooks are served")
	certDir    = flag.String("cert-dir", "/etc/shardwarden/tls", "the directory with tls.crt and tls.key, which are reloaded when they change")
	selfSigned = flag.Bool("self-signed", false, "issue and renew the certificate, and inject its CA, without cert-manager")
	namespace  = flag.String("namespace", "shardwarden-system", "the namespace that the operator runs in")
)

func main() { process.Main(run) }

func run(ctx context.Context) error {
	var keeper servingcert.Keeper
	options := webhook.Options{Port: *port, CertDir: *certDir}
	if *selfSigned {
		options.TLSOpts = append(options.TLSOpts, func(config *tls.Config) { config.GetCertificate = keeper.GetCertificate })
	}
	mgr, err := process.NewManager(manager.Options{WebhookServer: webhook.NewServer(options)})
	if err != nil {
		return err
	}
	api, err := client.New(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	admit.Register(mgr.GetWebhookServer(), api, *namespace)

	err = mgr.AddReadyzCheck("serving", mgr.GetWebhookServer().StartedChecker())
	if *selfSigned {
		err = errors.Join(err, mgr.AddReadyzCheck("certificate", keeper.Ready), keeper.AddTo(ctx, mgr, servingcert.Options{
			Namespace: *namespace, Secret: "shardwarden-webhook-tls", Service: "shardwarden-webhook",
			Configuration: "shardwarden", MountedAt: *certDir,
		}))
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
