//go:build e2e

// Package e2e tests the installed operator with real engines, on the cluster of hack/cluster.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

const (
	operatorNamespace = "shardwarden-system"
	// patience bounds every wait. It is no measure of speed.
	patience = 8 * time.Minute
)

var (
	restConfig *rest.Config
	api        client.Client
	clientset  *kubernetes.Clientset
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	if err := errors.Join(connect(), install(context.Background(), "install.yaml")); err != nil {
		fmt.Fprintln(os.Stderr, "cannot set up the operator; `make e2e` starts a cluster and loads the images:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func connect() (err error) {
	if restConfig, err = config.GetConfig(); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1.AddToScheme(scheme)); err != nil {
		return err
	}
	if clientset, err = kubernetes.NewForConfig(restConfig); err != nil {
		return err
	}
	api, err = client.New(restConfig, client.Options{Scheme: scheme})
	return err
}

// install applies a release file, and makes new pods of the images that were just loaded.
func install(ctx context.Context, file string) error {
	for _, arguments := range [][]string{
		{"-n", operatorNamespace, "delete", "deployments", "--all", "--cascade=foreground"},
		{"apply", "-f", repo.Path("dist", file)},
		{"-n", operatorNamespace, "rollout", "status", "deployment/shardwarden-webhook", "--timeout=5m"},
		{"-n", operatorNamespace, "rollout", "status", "deployment/shardwarden-controller", "--timeout=5m"},
	} {
		if output, err := runKubectl(ctx, "", arguments...); err != nil {
			return fmt.Errorf("kubectl %s: %w: %s", strings.Join(arguments, " "), err, output)
		}
	}
	return nil
}

func runKubectl(ctx context.Context, input string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, "kubectl", arguments...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

// kubectl must succeed. It also works in a clean-up, when the test's context has ended.
func kubectl(t testing.TB, arguments ...string) string {
	t.Helper()
	output, err := runKubectl(context.WithoutCancel(t.Context()), "", arguments...)
	require.NoError(t, err, output)
	return output
}

func eventually(t testing.TB, what string, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 250*time.Millisecond, what)
	t.Log(time.Now().Format(time.TimeOnly), what)
}

// stopOperator stops components ("webhook", "controller") until the test ends or restore is called.
func stopOperator(t testing.TB, components ...string) (restore func()) {
	t.Helper()
	replicas := map[string]string{}
	for _, component := range components {
		deployment := "deployment/shardwarden-" + component
		replicas[deployment] = kubectl(t, "-n", operatorNamespace, "get", deployment, "-o", "jsonpath={.spec.replicas}")
		kubectl(t, "-n", operatorNamespace, "scale", deployment, "--replicas=0")
	}
	restore = func() {
		for deployment, count := range replicas {
			kubectl(t, "-n", operatorNamespace, "scale", deployment, "--replicas="+count)
		}
		for deployment := range replicas {
			kubectl(t, "-n", operatorNamespace, "rollout", "status", deployment, "--timeout=5m")
		}
	}
	t.Cleanup(restore)
	for _, component := range components {
		kubectl(t, "-n", operatorNamespace, "wait", "--for=delete", "pods",
			"-l", "app.kubernetes.io/component="+component, "--timeout=5m")
	}
	return restore
}
