package reconcile

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// findMountedPVCs asks the API server for the PVCs that pods mount and the cache lacks. It labels those that
// were made ahead of their pods, and returns the names of those that do not exist.
func (p *pass) findMountedPVCs(ctx context.Context, objects *input.Objects) (vanished []string, err error) {
	for i := range objects.Pods {
		pod := &objects.Pods[i]
		name := names.PVCOf(pod)
		mounted := slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == name
		})
		cached := step.Find(objects.Claims, name)
		if !mounted || cached != nil && names.PodOf(cached) == pod.Name {
			continue
		}
		if cached != nil { // handed over by label alone
			return nil, errors.Join(p.mark(ctx, cached, cached.DeepCopy(), pod), executor.ErrStale)
		}
		var pvc corev1.PersistentVolumeClaim
		switch err := p.Live.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &pvc); {
		case apierrors.IsNotFound(err):
			vanished = append(vanished, name)
		case err != nil:
			return nil, err
		case pvc.Labels[v1.ClusterLabel] == "":
			return nil, errors.Join(p.borrow(ctx, &pvc, pod), executor.ErrStale)
		case pvc.Labels[v1.ClusterLabel] == p.cluster.Name:
			return nil, executor.ErrStale
		}
	}
	return vanished, nil
}

func (p *pass) borrow(ctx context.Context, pvc *corev1.PersistentVolumeClaim, pod *corev1.Pod) error {
	labelled, set := pvc.DeepCopy(), pod.Labels[names.NodeSetLabel]
	labelled.Labels = labels.Merge(pvc.Labels, labels.Set{v1.ClusterLabel: p.cluster.Name, names.NodeSetLabel: set})
	record.MarkBorrowed(labelled)
	return p.mark(ctx, pvc, labelled, pod)
}

// mark writes a changed PVC, with what leads from its name to its pod.
func (p *pass) mark(ctx context.Context, pvc, changed *corev1.PersistentVolumeClaim, pod *corev1.Pod) error {
	delete(changed.Annotations, names.ClaimTemplateAnnotation)
	names.MarkClaimTemplate(&changed.ObjectMeta, names.ClaimTemplateOf(pod))
	return executor.Describe("label", changed,
		p.Client.Patch(ctx, changed, client.MergeFromWithOptions(pvc, client.MergeFromWithOptimisticLock{})))
}
