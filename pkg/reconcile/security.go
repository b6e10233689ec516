package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	refreshAnnotation = names.Prefix + "secrets-changed"
)

// secure prepares the Secrets of the spec in force. It holds back an edit whose pods would lack their secure settings.
func (p *pass) secure(ctx context.Context, observed *input.Observation) error {
	spec, lastGood := &p.cluster.Spec, observed.Record.LastGoodSpec
	specs := []*v1.SearchClusterSpec{lastGood}
	// A spec that is refused may name any number of Secrets, and needs none.
	if observed.Refusal == nil {
		specs = append(specs, spec)
	}
	named, err := p.Secrets.Get(ctx, client.ObjectKeyFromObject(p.cluster), p.secretsToFollow(&observed.Objects, specs...))
	if err != nil {
		return err
	}
	if observed.Refusal == nil && unvalidated(observed) {
		observed.Refusal = credentials.Objection(p.cluster, lastGood, named, observed.Now)
	}
	if observed.Refusal != nil {
		if spec = lastGood; spec == nil {
			return nil
		}
	}
	release, err := engine.Lookup(spec.Engine, spec.Version)
	if err != nil {
		return nil //nolint:nilerr // the planner names it
	}
	input := credentials.Input{Now: observed.Now, Cluster: p.cluster, Spec: spec, Release: release, Objects: &observed.Objects, Named: named}
	if credentials.UsesIssuer(p.cluster.Name, spec, &observed.Objects) {
		if err := p.observeIssuer(ctx, &input); err != nil {
			return err
		}
	}
	if spec.Security.IsEnabled() {
		input.Seen = p.inspectNodes(ctx, observed)
		if release.Security().FileRealm {
			input.AccountFailure = p.checkFileRoles(ctx, &input, observed.Engine)
		} else if p.engine != nil {
			p.observeAccounts(ctx, &input)
		}
	}
	observed.Security = credentials.Prepare(input)
	if p.memory.masterSince.IsZero() || observed.Engine == nil {
		p.memory.masterSince = observed.Now
	}
	observed.Security.MasterFor = observed.Now.Sub(p.memory.masterSince)
	// Nothing tells us when cert-manager has finished.
	p.contacted = p.contacted || input.Certificate != nil && observed.Security.Lacking != nil
	return nil
}

// secretsToFollow lists the Secrets that are not our own, and that one of the specs reads. A spec may be nil.
func (p *pass) secretsToFollow(objects *input.Objects, specs ...*v1.SearchClusterSpec) []string {
	secured := slices.ContainsFunc(specs, func(spec *v1.SearchClusterSpec) bool {
		return spec != nil && spec.Security.IsEnabled()
	})
	if admin := names.AdminSecret(p.cluster.Name); secured && objects.Secret(admin) == nil {
		return append([]string{admin}, credentials.Sources(specs...)...)
	}
	return credentials.Sources(specs...)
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
	if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.cluster.Namespace, Name: names.IssuedSecret(p.cluster.Name)}, found); kindUnknown(err) {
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
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, refreshAnnotation, p.Clock.Now().UTC().Format(time.RFC3339Nano))
	for _, pod := range pods {
		if err := p.Client.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch)); err != nil {
			log.FromContext(ctx).V(1).Info("No refresh", "pod", pod.Name, "error", err.Error())
		}
	}
}
