package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/controller/signon"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const refreshAnnotation = names.Prefix + "secrets-changed"

// prepareCredentials works out the Secrets, certificates and accounts of the spec in force. It stores nothing,
// and at most has the engine forget its cached logins.
func (p *pass) prepareCredentials(
	ctx context.Context, observed *input.Observation, usersSecrets map[string]*corev1.Secret,
) (input.Security, error) {
	spec := observed.SpecInForce()
	if spec == nil {
		return input.Security{}, nil
	}
	release, err := engine.Lookup(spec.Engine, spec.Version)
	if err != nil {
		return input.Security{}, nil //nolint:nilerr // the planner names it
	}
	known := credentials.Input{
		Now: observed.Now, Cluster: p.cluster, Spec: spec, Release: release, Objects: &observed.Objects, Named: usersSecrets,
	}
	if credentials.UsesIssuer(p.cluster.Name, spec, &observed.Objects) {
		if err := p.observeIssuer(ctx, &known); err != nil {
			return input.Security{}, err
		}
	}
	if spec.Security.IsEnabled() {
		p.observeSecurity(ctx, observed, &known)
	}
	prepared := credentials.Prepare(known)
	if p.memory.masterSince.IsZero() || observed.Engine == nil {
		p.memory.masterSince = observed.Now
	}
	prepared.MasterFor = observed.Now.Sub(p.memory.masterSince)
	// Nothing tells us when cert-manager has finished.
	p.contacted = p.contacted || known.Certificate != nil && prepared.Lacking != nil
	return prepared, nil
}

func (p *pass) observeSecurity(ctx context.Context, observed *input.Observation, known *credentials.Input) {
	known.Seen, p.memory.access.Admin = p.inspectNodes(ctx, observed), known.AdminLogin()
	p.signOn = signon.Store{Release: known.Release}
	if p.engine != nil && known.UsesSignOn() {
		answering := step.Find(observed.Pods, p.memory.access.LastContact)
		p.signOn.Call, p.signOn.Superuser = p.call, podtemplate.ServesTLS(answering)
	}
	inFiles := known.Release.Security().FileRealm
	if p.engine != nil && (!inFiles || p.signOn.Call != nil) {
		p.flushLogins(ctx, known.Now)
		p.observeAccounts(ctx, known)
	}
	if inFiles {
		known.AccountFailure = cmp.Or(p.checkFileRoles(ctx, known, observed.Engine), known.AccountFailure)
	}
}

// observeIssuer reads the Certificate. Before one is made it looks for its Secret, which cert-manager would overwrite.
func (p *pass) observeIssuer(ctx context.Context, input *credentials.Input) (err error) {
	if input.Certificate, input.CertManager, err = p.certificate(ctx); err != nil {
		return err
	}
	name := names.IssuedSecret(p.cluster.Name)
	aboutToCreate := input.CertManager && input.Certificate == nil && input.Spec.Security.HTTPCertificate.IssuerRef != nil
	if !aboutToCreate || input.Secret(name) != nil {
		return nil
	}
	var secret corev1.Secret
	if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.cluster.Namespace, Name: name}, &secret); err != nil {
		return client.IgnoreNotFound(err)
	}
	input.IssuedSecretTaken = secret.Labels[v1.ClusterLabel] != p.cluster.Name
	return nil
}

func (p *pass) certificate(ctx context.Context) (found *unstructured.Unstructured, installed bool, err error) {
	found = &unstructured.Unstructured{}
	found.SetGroupVersionKind(credentials.CertificateKind)
	key := client.ObjectKey{Namespace: p.cluster.Namespace, Name: names.IssuedSecret(p.cluster.Name)}
	if err := p.Live.Get(ctx, key, found); kindUnknown(err) {
		return nil, false, nil
	} else if err != nil {
		return nil, true, client.IgnoreNotFound(err)
	}
	return found, true, nil
}

// kindUnknown also covers a kind that has been removed since the client learnt of it. The 404 then names no object.
func kindUnknown(err error) bool {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	return meta.IsNoMatchError(err) || isStatus && apierrors.IsNotFound(err) &&
		(apierrors.IsUnexpectedServerError(err) || status.ErrStatus.Details == nil || status.ErrStatus.Details.Name == "")
}

// refreshVolumes changes an annotation, on which the kubelet looks at a pod's volumes again. It only
// saves time, so a failure is no reason to stop.
func (p *pass) refreshVolumes(ctx context.Context, pods []*corev1.Pod) {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, refreshAnnotation,
		p.Clock.Now().UTC().Format(time.RFC3339Nano))
	for _, pod := range pods {
		if err := p.Client.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch)); err != nil {
			log.FromContext(ctx).V(1).Info("No refresh", "pod", pod.Name, "error", err.Error())
		}
	}
}
