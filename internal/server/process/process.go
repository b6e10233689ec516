// Package process holds what the two servers set up alike.
package process

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	goruntime "runtime"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/install"
	"github.com/shardwarden/shardwarden/internal/shared/version"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

var (
	healthAddress  = flag.String("health-address", ":8081", "where /healthz and /readyz are served")
	metricsAddress = flag.String("metrics-address", ":8080", `where /metrics is served; "0" turns it off`)
	profileAddress = flag.String("profile-address", "",
		"where /debug/pprof is served, without authentication (default off)")
	showVersion = flag.Bool("version", false, "print the version and exit")
)

// Install is what both servers have to be told alike.
type Install struct {
	// Namespace is the operator's own.
	Namespace string
	// Served is the namespaces whose clusters it runs; empty for all.
	Served []string
}

// Main parses the flags, sets up logging, and calls run with a context that a signal ends.
func Main(program string, run func(context.Context, Install) error) {
	var (
		level  slog.Level
		shared Install
	)
	flag.StringVar(&shared.Namespace, "namespace", "shardwarden-system", "the namespace that the operator runs in")
	flag.Func(install.NamespacesFlag, "the `namespaces` whose clusters are run, with commas between them (default all)",
		func(list string) (err error) {
			shared.Served, err = install.ParseNamespaces(list)
			return err
		})
	flag.Func("registry-mirror", "a registry and `path` that hold copies of the engines' default images",
		podtemplate.UseMirror)
	flag.TextVar(&level, "log-level", slog.LevelInfo, "debug, info, warn or error")
	flag.Parse()
	switch {
	case *showVersion, flag.NArg() == 1 && flag.Arg(0) == "version":
		fmt.Println(version.Line("shardwarden-" + program))
		return
	case flag.NArg() > 0:
		// The flags after it were not read, and one of them may be what limits the namespaces.
		fmt.Fprintf(os.Stderr, "unexpected argument %q; write each flag as --name=value, and see --help\n", flag.Arg(0))
		os.Exit(2)
	}

	saveMemory()
	handler := slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})
	logger := logr.FromSlogHandler(handler)
	slog.SetDefault(slog.New(handler)) // net/http reports failed handshakes through it
	log.SetLogger(logger)
	klog.SetLogger(logger)
	logger.Info("Starting", "program", program, "version", version.String(), "namespaces", shared.Served)
	metrics.Registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "shardwarden_build_info", Help: "Always 1. The labels say which program of which release this is.",
		ConstLabels: prometheus.Labels{"program": program, "version": version.String()},
	}, func() float64 { return 1 }))
	if err := run(signals.SetupSignalHandler(), shared); err != nil {
		logger.Error(err, "Exiting")
		os.Exit(1)
	}
}

// saveMemory trades CPU, of which the servers use little, for a smaller heap.
func saveMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	if *profileAddress == "" {
		goruntime.MemProfileRate = 0
	}
}

// Scheme knows the kinds that the operator reads and writes.
func Scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(
		corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme), storagev1.AddToScheme(scheme),
		coordinationv1.AddToScheme(scheme), networkingv1.AddToScheme(scheme),
		policyv1.AddToScheme(scheme), authorizationv1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme),
		v1.AddToScheme(scheme),
	))
	return scheme
}

// NewManager makes a manager with the scheme, the metrics and the liveness probe.
func NewManager(options manager.Options) (manager.Manager, error) {
	// This config has no client-side rate limit, and must get none: the webhook reads for every edit, and would
	// queue past its deadline. The API server's priority and fairness limits both servers instead.
	restConfig, err := config.GetConfig()
	if err != nil {
		return nil, err
	}
	options.Scheme = Scheme()
	options.HealthProbeBindAddress, options.Metrics.BindAddress = *healthAddress, *metricsAddress
	options.PprofBindAddress = *profileAddress
	mgr, err := manager.New(restConfig, options)
	if err != nil {
		return nil, err
	}
	return mgr, mgr.AddHealthzCheck("ping", healthz.Ping)
}
