// Package process holds what the two servers set up alike.
package process

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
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

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var (
	healthAddress  = flag.String("health-address", ":8081", "where /healthz and /readyz are served")
	metricsAddress = flag.String("metrics-address", ":8080", `where /metrics is served; "0" turns it off`)
)

// Main parses the flags, sets up logging, and calls run with a context that a signal ends.
func Main(run func(context.Context) error) {
	var level slog.Level
	flag.TextVar(&level, "log-level", slog.LevelInfo, "debug, info, warn or error")
	flag.Parse()
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	if err := run(signals.SetupSignalHandler()); err != nil {
		logger.Error(err, "Exiting")
		os.Exit(1)
	}
}

// Scheme knows the kinds that the operator reads and writes.
func Scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(
		corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme), storagev1.AddToScheme(scheme), coordinationv1.AddToScheme(scheme),
		policyv1.AddToScheme(scheme), authorizationv1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1.AddToScheme(scheme),
	))
	return scheme
}

// NewManager makes a manager with the scheme, the metrics and the liveness probe.
func NewManager(options manager.Options) (manager.Manager, error) {
	restConfig, err := config.GetConfig()
	if err != nil {
		return nil, err
	}
	options.Scheme = Scheme()
	options.HealthProbeBindAddress, options.Metrics.BindAddress = *healthAddress, *metricsAddress
	mgr, err := manager.New(restConfig, options)
	if err != nil {
		return nil, err
	}
	return mgr, mgr.AddHealthzCheck("ping", healthz.Ping)
}
