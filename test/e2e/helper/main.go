// The helper runs in pods of the test cluster: as a client of the engine, a sick engine, a fleet of modelled ones,
// an injecting webhook or, under a name such as kibana@8.19.4, a stand-in for that UI.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/shardwarden/shardwarden/test/injector"
)

func main() {
	if err := run(signals.SetupSignalHandler(), filepath.Base(os.Args[0]), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, program string, arguments []string) error {
	switch product, version, isUI := strings.Cut(program, "@"); {
	case isUI:
		return serveUI(ctx, product, version)
	case len(arguments) == 2 && arguments[0] == "traffic":
		return serveTraffic(ctx, arguments[1])
	case len(arguments) == 2 && arguments[0] == "sick":
		return serveSick(ctx, arguments[1])
	case len(arguments) == 2 && arguments[0] == "engines":
		return serveEngines(ctx, arguments[1])
	case len(arguments) == 2 && arguments[0] == "inject":
		server := webhook.NewServer(webhook.Options{CertDir: arguments[1]})
		server.Register("/inject", &admission.Webhook{Handler: admission.HandlerFunc(injector.Handle)})
		return server.Start(ctx)
	}
	return fmt.Errorf("usage: %s traffic SERVICE | sick ILLNESS | engines FLEET | inject CERT_DIR", os.Args[0])
}
