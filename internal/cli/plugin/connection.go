package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/warnings"
)

const (
	// requestTimeout applies unless --request-timeout is given, so that no command hangs.
	requestTimeout = 30 * time.Second
)

// connection is kubectl's flags. Nothing is read until a command asks for a session.
type connection struct {
	flags *genericclioptions.ConfigFlags
}

// session is a client, and the namespace that the flags or the kubeconfig name.
type session struct {
	api       client.Client
	config    *rest.Config
	namespace string
	// explicit means that the namespace came from a flag.
	explicit bool
}

func newConnection(root *cobra.Command) connection {
	c := connection{genericclioptions.NewConfigFlags(false)}
	c.flags.AddFlags(root.PersistentFlags())
	_ = root.RegisterFlagCompletionFunc("namespace", c.completeNamespaces)
	_ = root.RegisterFlagCompletionFunc("context", c.completeContexts)
	return c
}

func (c connection) open() (*session, error) { return c.openWith(requestTimeout) }

// openForOneCluster is for a command whose only argument is a cluster's name.
func (c connection) openForOneCluster(command *cobra.Command, arguments []string) (*session, error) {
	if len(arguments) != 1 {
		return nil, fmt.Errorf("name one cluster, as in: kubectl shardwarden %s logs", command.Name())
	}
	return c.open()
}

func (c connection) openWith(timeout time.Duration) (*session, error) {
	loader := c.flags.ToRawKubeConfigLoader()
	// Without this, cli-runtime would try a server on localhost.
	if raw, err := loader.RawConfig(); err == nil && len(raw.Clusters) == 0 && *c.flags.APIServer == "" && !inCluster() {
		return nil, clientcmd.ErrEmptyConfig
	}
	config, err := c.flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	if config.Timeout == 0 {
		config.Timeout = timeout
	}
	config.QPS, config.WarningHandlerWithContext = -1, warnings.Handler{}
	s := &session{config: config}
	if s.namespace, s.explicit, err = loader.Namespace(); err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	err = errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1.AddToScheme(scheme))
	if err != nil {
		return nil, err
	}
	s.api, err = client.New(config, client.Options{Scheme: scheme})
	return s, err
}

func inCluster() bool { return os.Getenv("KUBERNETES_SERVICE_HOST") != "" }

// cluster reads a cluster by name, which may be written as kubectl prints it: searchcluster/logs.
func (s *session) cluster(ctx context.Context, name string) (*v1.SearchCluster, error) {
	if kind, bare, qualified := strings.Cut(name, "/"); qualified {
		kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
		if !slices.Contains([]string{"search", "searchcluster", "searchclusters"}, kind) {
			return nil, fmt.Errorf("%q is not a SearchCluster's name; give the name alone, and its namespace with -n",
				name)
		}
		name = bare
	}
	var cluster v1.SearchCluster
	err := s.api.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, &cluster)
	if apierrors.IsNotFound(err) {
		return nil, &missingError{fmt.Sprintf(
			"namespace %s has no SearchCluster %q; list them all with: kubectl get search -A", s.namespace, name)}
	}
	return &cluster, err
}

// missingError says that there is nothing to show, which no second try will change.
type missingError struct{ message string }

func (e *missingError) Error() string { return e.message }

// explained adds the way out to the errors that any command can meet.
func explained(err error) string {
	switch text := err.Error(); {
	case clientcmd.IsEmptyConfig(err):
		return "no Kubernetes cluster is configured; set KUBECONFIG, or pass --kubeconfig"
	case meta.IsNoMatchError(err):
		return "this Kubernetes cluster has no SearchCluster CRD; install Shardwarden, or choose another --context"
	case strings.Contains(text, "failed calling webhook"):
		return text + "\nFind the cause with: kubectl shardwarden doctor"
	default:
		return text
	}
}
