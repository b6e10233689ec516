package servingcert

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"path"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Options names the objects of the install.
type Options struct {
	Namespace, Secret, Service string
	// Configuration is the name of both webhook configurations.
	Configuration string
	// MountedAt is where the Secret is mounted. The rotator gives up unless it shows there.
	MountedAt string
}

// Issue makes the manager issue and renew the certificate, and keep the CA bundles current. It is served
// straight from the Secret: the mounted copy can lag by a minute, during which a new CA would already
// be in the webhook configurations.
func (k *Keeper) Issue(ctx context.Context, mgr manager.Manager, options Options) error {
	narrow := narrowedManager{Manager: mgr, config: narrowed(mgr.GetConfig(), map[string]string{
		"secrets":                         options.Secret,
		"validatingwebhookconfigurations": options.Configuration,
		"mutatingwebhookconfigurations":   options.Configuration,
	})}
	secrets, err := cache.New(narrow.config, cache.Options{
		Scheme:            mgr.GetScheme(),
		Mapper:            mgr.GetRESTMapper(),
		DefaultNamespaces: map[string]cache.Config{options.Namespace: {}},
	})
	if err != nil {
		return err
	}
	informer, err := secrets.GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: k.load, UpdateFunc: func(_, secret any) { k.load(secret) },
	})
	return errors.Join(err, mgr.Add(secrets), rotator.AddRotator(narrow, &rotator.CertRotator{
		SecretKey:      client.ObjectKey{Namespace: options.Namespace, Name: options.Secret},
		CertDir:        options.MountedAt,
		CAName:         options.Service + "-ca",
		CAOrganization: "shardwarden",
		DNSName:        fmt.Sprintf("%s.%s.svc", options.Service, options.Namespace),
		IsReady:        make(chan struct{}),
		FieldOwner:     "shardwarden-webhook",
		Webhooks: []rotator.WebhookInfo{
			{Name: options.Configuration, Type: rotator.Validating},
			{Name: options.Configuration, Type: rotator.Mutating},
		},
	}))
}

// load keeps the last certificate if the Secret has none: the rotator is about to fill it.
func (k *Keeper) load(object any) {
	if secret, ok := object.(*corev1.Secret); ok {
		certificate, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		if err == nil {
			k.current.Store(&certificate)
		}
	}
}

type narrowedManager struct {
	manager.Manager
	config *rest.Config
}

func (m narrowedManager) GetConfig() *rest.Config { return m.config }

// narrowed limits lists and watches to one name for each resource. The rotator would watch every
// Secret in the namespace; narrowed, it gets by with a role that names its own.
func narrowed(config *rest.Config, only map[string]string) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return nameSelector{next, only} })
	return config
}

type nameSelector struct {
	next http.RoundTripper
	only map[string]string
}

func (s nameSelector) RoundTrip(request *http.Request) (*http.Response, error) {
	if name, ok := s.only[path.Base(request.URL.Path)]; ok {
		request = request.Clone(request.Context())
		query := request.URL.Query()
		query.Set("fieldSelector", "metadata.name="+name)
		request.URL.RawQuery = query.Encode()
	}
	return s.next.RoundTrip(request)
}
