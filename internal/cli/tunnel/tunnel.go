// Package tunnel reaches a cluster's engine as its admin, through a forwarded port. The API server's proxy would drop
// the login.
package tunnel

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	clienttransport "k8s.io/client-go/transport"
	"k8s.io/client-go/transport/spdy"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

const forwardTimeout = 15 * time.Second

// Tunnel lasts as long as the context that it was opened with.
type Tunnel struct {
	Transport http.RoundTripper
	// Base is the engine's address, such as https://127.0.0.1:40000.
	Base string
}

// Choose picks a node to ask, or returns nil if none is running.
func Choose(pods []corev1.Pod) *corev1.Pod {
	running := func(pod *corev1.Pod) bool { return podstate.Running(pod) && !podstate.HostLost(pod) }
	staying := func(pod *corev1.Pod) bool { return podstate.Ready(pod) && pod.DeletionTimestamp == nil }
	for _, suits := range []func(*corev1.Pod) bool{staying, running} {
		for i := range pods {
			if pod := &pods[i]; pod.Labels[names.NodeSetLabel] != "" && suits(pod) {
				return pod
			}
		}
	}
	return nil
}

// To opens a tunnel to a pod. Only a secured one needs the Secrets.
func To(ctx context.Context, config *rest.Config, pod *corev1.Pod, admin, ca *corev1.Secret) (Tunnel, error) {
	direct := &http.Transport{DisableKeepAlives: true}
	opened, scheme := Tunnel{Transport: direct}, "http"
	if podtemplate.Secured(pod) {
		if admin == nil || ca == nil {
			return Tunnel{}, errors.New("the Secrets with the admin's password and the CA could not be read")
		}
		if podtemplate.ServesTLS(pod) {
			scheme, direct.TLSClientConfig = "https", trusting(ca.Data[engine.CAFile])
		}
		user := cmp.Or(string(admin.Data[corev1.BasicAuthUsernameKey]), "admin")
		opened.Transport = clienttransport.NewBasicAuthRoundTripper(user, string(admin.Data["password"]), direct)
	}
	port, err := Forward(ctx, config, pod, names.HTTPPort)
	opened.Base = fmt.Sprintf("%s://127.0.0.1:%d", scheme, port)
	return opened, err
}

// With gives use a client for some node of a cluster, for as long as it runs.
func With(
	ctx context.Context, api client.Reader, config *rest.Config, cluster *v1.SearchCluster,
	use func(*searchapi.Client) error,
) error {
	var pods corev1.PodList
	ofCluster := client.MatchingLabels{v1.ClusterLabel: cluster.Name}
	err := api.List(ctx, &pods, client.InNamespace(cluster.Namespace), ofCluster)
	pod := Choose(pods.Items)
	if pod == nil {
		return cmp.Or(err, fmt.Errorf("no node of %s is running", cluster.Name))
	}
	release, err := engine.Lookup(cluster.Spec.Engine, podtemplate.VersionOf(pod).String())
	var admin, ca corev1.Secret
	if podtemplate.Secured(pod) {
		read := func(name string, secret *corev1.Secret) error {
			return api.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, secret)
		}
		err = cmp.Or(err, read(names.AdminSecretOf(cluster.Name, &cluster.Spec), &admin),
			read(names.CASecret(cluster.Name), &ca))
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opened, err := To(ctx, config, pod, &admin, &ca)
	if err != nil {
		return err
	}
	return use(searchapi.New(opened.Transport, opened.Base, release))
}

// trusting checks the chain and not the name. The user's own certificate can have any, and the API server has
// already chosen the pod.
func trusting(cas []byte) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cas)
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}}
}

// Forward opens a port on loopback that leads to one of the pod's, until ctx ends.
func Forward(ctx context.Context, config *rest.Config, pod *corev1.Pod, to int) (port uint16, err error) {
	core, coreErr := corev1client.NewForConfig(config)
	transport, upgrader, err := spdy.RoundTripperFor(config)
	if err := cmp.Or(coreErr, err); err != nil {
		return 0, err
	}
	target := core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("portforward")
	dialer := spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, target.URL())
	ready, ended := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesWithContext(ctx, dialer, []string{"127.0.0.1"},
		[]string{"0:" + strconv.Itoa(to)}, ready, io.Discard, io.Discard)
	if err != nil {
		return 0, err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return 0, cmp.Or(err, ctx.Err())
	case <-time.After(forwardTimeout):
		return 0, errors.New("no port of pod " + pod.Name + " could be forwarded in time")
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return 0, err
	}
	return ports[0].Local, nil
}
