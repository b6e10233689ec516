package reconcile

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/internal/observe"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// observe reads Kubernetes first and the engine last, so that what is known of shards is the freshest.
func (p *pass) observe(ctx context.Context) (*plan.Snapshot, error) {
	objects, err := observe.Cached(p.Client, p.cluster).Objects(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.adoptClaims(ctx, &objects); err != nil {
		return nil, err
	}
	now := p.Clock.Now()
	if p.memory.cacheBehind(now, p.cluster, &objects) {
		return nil, errStale
	}
	snapshot := &plan.Snapshot{Now: now, Cluster: p.cluster, Objects: objects}
	if snapshot.Record, err = record.Read(objects.ConfigMap(names.RecordConfigMap(p.cluster.Name))); err != nil {
		return nil, &waitError{Reason: reasonDamagedRecord, Message: err.Error(), Stalled: true}
	}
	snapshot.Refusal = p.judge(snapshot)
	p.observeEngine(ctx, snapshot)
	return snapshot, nil
}

// adoptClaims labels claims that were made ahead of their pods, which the cache would leave out.
func (p *pass) adoptClaims(ctx context.Context, objects *plan.Objects) error {
	for i := range objects.Pods {
		pod := &objects.Pods[i]
		name := names.Claim(pod.Name)
		mounted := slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == name
		})
		if !mounted || findNamed(objects.Claims, name) != nil {
			continue
		}
		var claim corev1.PersistentVolumeClaim
		switch err := p.Live.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &claim); {
		case apierrors.IsNotFound(err):
		case err != nil:
			return err
		case claim.Labels[v1.ClusterLabel] == "":
			labelled := claim.DeepCopy()
			labelled.Labels = labels.Merge(claim.Labels, labels.Set{v1.ClusterLabel: p.cluster.Name, names.NodeSetLabel: pod.Labels[names.NodeSetLabel]})
			return errors.Join(describe("label", labelled, p.Client.Patch(ctx, labelled, client.MergeFrom(&claim))), errStale)
		case claim.Labels[v1.ClusterLabel] == p.cluster.Name:
			return errStale
		}
	}
	return nil
}

// judge runs the rules on a spec that has not been taken up yet. Admission may have been bypassed,
// and the cluster may have changed since.
func (p *pass) judge(snapshot *plan.Snapshot) *plan.Wait {
	spec, lastGood := &p.cluster.Spec, snapshot.Record.LastGoodSpec
	if lastGood != nil && equality.Semantic.DeepEqual(lastGood, spec) {
		return nil
	}
	stalled := func(reason, message string) *plan.Wait {
		if lastGood != nil {
			message += ". The last good spec stays in force"
		}
		return &plan.Wait{Reason: reason, Message: message, Stalled: true}
	}
	verdict := validate.Check(nil, p.cluster, validate.Facts{Objects: snapshot.Objects, LastGoodSpec: lastGood})
	if len(verdict.Errors) > 0 {
		return stalled(plan.ReasonInvalidSpec, verdict.Refusal())
	}
	if spec.Security.IsEnabled() {
		return stalled(reasonUnsupported, "spec.security.enabled: this operator cannot set up TLS and authentication yet, "+
			"and will not run a cluster without them unasked; set it to false")
	}
	if release, err := engine.Lookup(spec.Engine, spec.Version); err == nil && !release.Has(engine.Voting) {
		return stalled(reasonUnsupported, "spec.version: this operator cannot keep the quorum of "+release.String()+" safe yet; use a later major version")
	}
	return nil
}
