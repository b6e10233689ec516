// Package apiserver tests both servers against a real API server, each under its shipped RBAC.
// No kubelet or built-in controller runs here, so tests make pods and PVCs themselves.
package apiserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2/textlogger"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/internal/webhook/admit"
	"github.com/shardwarden/shardwarden/test/injector"
	"github.com/shardwarden/shardwarden/test/repo"
)

var (
	environment *envtest.Environment
	// api is an administrator's client, and kubeconfig the same for kubectl.
	api        client.Client
	kubeconfig string
)

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot start the API server:", err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (int, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	logs := io.Discard
	if os.Getenv("SHARDWARDEN_TEST_LOGS") != "" {
		logs = os.Stderr
	}
	log.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(logs))))

	binaries, err := repo.ControlPlane(ctx)
	if err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp("", "shardwarden-test")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	environment = &envtest.Environment{
		BinaryAssetsDirectory:    binaries,
		CRDDirectoryPaths:        []string{repo.Path("config/crd")},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: 2 * time.Minute,
		WebhookInstallOptions: envtest.WebhookInstallOptions{
			Paths: []string{repo.Path("config/webhook/configurations.yaml")},
		},
	}
	environment.ControlPlane.GetAPIServer().Configure().
		Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	if _, err := environment.Start(); err != nil {
		return 0, err
	}
	defer func() { _ = environment.Stop() }()

	kubeconfig = filepath.Join(scratch, "kubeconfig")
	scheme := runtime.NewScheme()
	err = errors.Join(
		os.WriteFile(kubeconfig, environment.KubeConfig, 0o600),
		clientgoscheme.AddToScheme(scheme),
		v1.AddToScheme(scheme),
	)
	if err != nil {
		return 0, err
	}
	if api, err = client.New(environment.Config, client.Options{Scheme: scheme}); err != nil {
		return 0, err
	}
	output, err := runKubectl(ctx, "", "apply", "-f", repo.Path("config/install/base/namespace.yaml"),
		"-f", repo.Path("config/webhook/rbac.yaml"), "-f", repo.Path("config/webhook/policy.yaml"),
		"-f", repo.Path("config/controller/rbac.yaml"))
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	if err := startWebhooks(ctx); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// as is the configuration of one of the install's service accounts.
func as(account string) *rest.Config {
	config := rest.CopyConfig(environment.Config)
	config.Impersonate.UserName = "system:serviceaccount:shardwarden-system:" + account
	return config
}

func startWebhooks(ctx context.Context) error {
	options := &environment.WebhookInstallOptions
	server := webhook.NewServer(webhook.Options{
		Host: options.LocalServingHost, Port: options.LocalServingPort, CertDir: options.LocalServingCertDir,
	})
	limited, err := client.New(as("shardwarden-webhook"), client.Options{Scheme: process.Scheme()})
	if err != nil {
		return err
	}
	admit.Register(ctx, server, limited, "shardwarden-system")
	server.Register("/inject", &admission.Webhook{Handler: admission.HandlerFunc(injector.Handle)})
	go func() { _ = server.Start(ctx) }()

	url := fmt.Sprintf("https://%s:%d/inject", options.LocalServingHost, options.LocalServingPort)
	return errors.Join(
		api.Create(ctx, injector.Configuration(admissionregistrationv1.WebhookClientConfig{
			URL: &url, CABundle: options.LocalServingCAData,
		})),
		wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			return server.StartedChecker()(nil) == nil, nil
		}))
}
