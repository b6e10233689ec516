package reconcile

import (
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// confirm checks with the API server, just before a Confirmed step, that the snapshot still holds. The
// cache may not show a pause, an eviction that has just begun, or a write whose reply was lost.
func (p *pass) confirm(ctx context.Context, observed *input.Observation) error {
	var cluster v1.SearchCluster
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(p.cluster), &cluster); err != nil {
		return err
	}
	live, err := observe.Live(p.Live, p.cluster).Objects(ctx)
	if err != nil {
		return err
	}
	same := cluster.UID == p.cluster.UID && cluster.Generation == p.cluster.Generation &&
		cluster.DeletionTimestamp == nil &&
		maps.Equal(cluster.Annotations, p.cluster.Annotations) && slices.EqualFunc(live.Pods, observed.Pods, samePod) &&
		slices.EqualFunc(live.Claims, observed.Claims, samePVC) &&
		slices.EqualFunc(live.StatefulSets, observed.StatefulSets, sameStatefulSet) &&
		live.Quorum(p.cluster.Name) == observed.Quorum(p.cluster.Name)
	if !same {
		return executor.ErrStale
	}
	return nil
}

// confirmRecord is for a pass that goes by the last good spec. With the one before that, it would undo an edit.
func (p *pass) confirmRecord(ctx context.Context, observed *input.Observation) error {
	cached := observed.ConfigMap(names.RecordConfigMap(p.cluster.Name))
	if cached == nil {
		return nil
	}
	var live corev1.ConfigMap
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(cached), &live); err != nil {
		return err
	}
	if live.ResourceVersion != cached.ResourceVersion {
		return executor.ErrStale
	}
	return nil
}

func samePod(a, b corev1.Pod) bool {
	return a.UID == b.UID && (a.DeletionTimestamp == nil) == (b.DeletionTimestamp == nil) &&
		podstate.Ready(&a) == podstate.Ready(&b) && podstate.Running(&a) == podstate.Running(&b) &&
		podstate.HasRun(&a) == podstate.HasRun(&b) && a.Spec.NodeName == b.Spec.NodeName &&
		annotations.SameRequests(a.Annotations, b.Annotations)
}

func samePVC(a, b corev1.PersistentVolumeClaim) bool {
	lost := func(pvc *corev1.PersistentVolumeClaim) bool { return pvc.Status.Phase == corev1.ClaimLost }
	return a.UID == b.UID && (a.DeletionTimestamp == nil) == (b.DeletionTimestamp == nil) && lost(&a) == lost(&b) &&
		annotations.SameRequests(a.Annotations, b.Annotations)
}

func sameStatefulSet(a, b appsv1.StatefulSet) bool {
	return a.UID == b.UID && a.Generation == b.Generation
}
