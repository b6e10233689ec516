// Package exporter runs the Prometheus community's exporter beside a cluster. Its account comes from credentials.
package exporter

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	atRest       = time.Minute
	whileWaiting = 5 * time.Second
)

// Controller keeps the Deployment and the Service <cluster>-exporter.
type Controller struct{ feature.Env }

// AddTo adds it to a manager. It watches no Deployments, so that a cluster without an exporter costs nothing.
func AddTo(mgr manager.Manager, env feature.Env, workers int) error {
	uses := func(cluster *v1.SearchCluster) bool {
		return cluster.Spec.Monitoring.Enabled || cluster.Status.Monitoring != nil
	}
	toCluster := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		cluster := object.GetLabels()[v1.ClusterLabel]
		if name := object.GetName(); name != names.Exporter(cluster) && name != names.CASecret(cluster) {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: cluster}}}
	})
	return feature.Builder(mgr, "exporter", workers, uses).
		Watches(&corev1.Secret{}, toCluster).Watches(&corev1.Service{}, toCluster).Complete(Controller{env})
}

// Reconcile runs one pass over one cluster.
func (c Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	cluster, err := c.Cluster(ctx, request.NamespacedName)
	if cluster == nil {
		return reconcile.Result{}, err
	}
	inForce := cluster.InForce != nil && cluster.InForce.Monitoring.Enabled
	var next time.Duration
	// The cache may not show the spec in force yet.
	if cluster.InForce == nil || !equality.Semantic.DeepEqual(cluster.InForce.Monitoring, cluster.Spec.Monitoring) {
		if inForce || cluster.Spec.Monitoring.Enabled {
			next = whileWaiting
		}
	}
	exporter := feature.Companion{Env: c.Env, Cluster: cluster, Name: names.Exporter(cluster.Name)}
	var reported *v1.DeploymentStatus
	switch {
	case cluster.InForce == nil:
		return reconcile.Result{RequeueAfter: next}, nil
	case inForce:
		reported = feature.StatusOf(c.ensure(ctx, exporter))
		if next = cmp.Or(next, atRest); !reported.Ready && !cluster.InForce.Hibernate {
			next = whileWaiting
		}
	default:
		if err := exporter.Remove(ctx); err != nil {
			return feature.Outcome(0, err)
		}
	}
	return c.Report(ctx, cluster, next, func(status *v1.SearchClusterStatus) { status.Monitoring = reported })
}

// ensure returns what the exporter waits for, if anything.
func (c Controller) ensure(ctx context.Context, exporter feature.Companion) error {
	cluster := exporter.Cluster
	var secured *access
	if cluster.InForce.Security.IsEnabled() {
		var err error
		if secured, err = c.access(ctx, cluster); err != nil {
			return err
		}
	}
	template, err := render(cluster, secured)
	if err != nil {
		// The library's own message could quote a value.
		return errors.New("spec.monitoring.podTemplate cannot be merged; check it with: kubectl shardwarden check")
	}
	return exporter.Ensure(ctx, template, 1, podLabels(cluster.Name), corev1.ServicePort{
		Name: "metrics", Protocol: corev1.ProtocolTCP, Port: metricsPort, TargetPort: intstr.FromString("metrics"),
	})
}

func (c Controller) access(ctx context.Context, cluster *feature.Cluster) (*access, error) {
	password := c.Secret(ctx, cluster, names.Exporter(cluster.Name))
	ca := c.Secret(ctx, cluster, names.CASecret(cluster.Name))
	authority := c.Secret(ctx, cluster, names.AuthoritySecret(cluster.Name))
	if password == nil {
		return nil, fmt.Errorf("the Secret %s is yet to be made; if one of yours has that name, delete it",
			names.Exporter(cluster.Name))
	}
	if ca == nil || authority == nil || len(credentials.ServerNames(authority)) == 0 {
		return nil, errors.New("the cluster's certificate is yet to be made")
	}
	// The password has 130 random bits, so its digest gives nothing to guess from.
	sum := sha256.Sum256(slices.Concat(password.Data[corev1.BasicAuthPasswordKey], ca.Data[engine.CAFile]))
	found := &access{serverName: serviceName(cluster), credentials: hex.EncodeToString(sum[:8])}
	served := credentials.ServerNames(authority)
	if slices.Contains(served, found.serverName) {
		return found, nil
	}
	if found.serverName = served[0]; len(validation.IsDNS1123Subdomain(served[0])) > 0 || net.ParseIP(served[0]) != nil {
		return nil, errors.New("the HTTP certificate has no DNS name that the exporter could verify; add " +
			serviceName(cluster) + " to it")
	}
	var service corev1.Service
	key := client.ObjectKey{Namespace: cluster.Namespace, Name: names.HTTPService(cluster.Name)}
	if err := c.Client.Get(ctx, key, &service); err != nil {
		return nil, fmt.Errorf("the Service %s is yet to be made", key.Name)
	}
	found.address = service.Spec.ClusterIP
	return found, nil
}
