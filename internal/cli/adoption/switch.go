package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// TakeSnapshotIn adds that step.
func (a *Adoption) TakeSnapshotIn(repository string) {
	a.Snapshot = engine.SnapshotRef{
		Repository: repository, Name: a.Name() + "-before-adoption-" + time.Now().UTC().Format("20060102-150405"),
	}
}

func (a *Adoption) snapshot(ctx context.Context) error {
	return a.withOld(ctx, func(api *searchapi.Client) error {
		switch snapshot, err := api.Snapshot(ctx, a.Snapshot); {
		case err != nil:
			return err
		case snapshot == nil:
			return cmp.Or(api.TakeSnapshot(ctx, a.Snapshot), errors.New("the snapshot is being taken"))
		case snapshot.State == engine.SnapshotRunning:
			return errors.New("the snapshot is being taken")
		case snapshot.State != engine.SnapshotSucceeded:
			return refuse("%s ended as %s: %s; run --undo, and begin again", a.Snapshot, snapshot.State, snapshot.Failure)
		}
		return nil
	})
}

// checkUnchanged is for the time between the look and the stop, which may be days.
func (a *Adoption) checkUnchanged(ctx context.Context, api *searchapi.Client) error {
	state, err := api.State(ctx)
	if err != nil {
		return err
	}
	_, nodes, err := askNodes(ctx, api)
	if err != nil {
		return err
	}
	const again = "; run --undo, and begin again"
	switch {
	case state.ClusterUUID != a.UUID || nodes[0].Version != a.Cluster.Spec.Version || len(nodes) > len(a.Nodes):
		return refuse("the cluster has another UUID, another version or more nodes than when this began" + again)
	case len(nodes) < len(a.Nodes):
		return fmt.Errorf("%d of %d nodes are in the cluster", len(nodes), len(a.Nodes))
	case len(state.Snapshots) > 0:
		return fmt.Errorf("the snapshot %s is being taken, and a stop would fail it", state.Snapshots[0])
	}
	_, err = a.checkOperatorStopped(ctx)
	return cmp.Or(err, checkFit(state))
}

// flush first tries all that comes after the stop, since a refusal then would leave the cluster down.
func (a *Adoption) flush(ctx context.Context) error {
	dryRun := client.NewDryRunClient(a.API)
	if err := cmp.Or(a.tryAdmission(ctx), a.clearWith(ctx, dryRun)); err != nil {
		return err
	}
	if _, err := a.deleteOld(ctx, dryRun); err != nil {
		return err
	}
	return a.withOld(ctx, func(api *searchapi.Client) (err error) {
		if err := a.checkUnchanged(ctx, api); err != nil {
			return err
		}
		if err := api.Within(shardsTimeout).Call(ctx, http.MethodPost, "/_flush", everyOpenIndex, nil, nil); err != nil {
			return err
		}
		a.Indices, err = countDocuments(ctx, api)
		return err
	})
}

func (a *Adoption) stop(ctx context.Context) error {
	if err := a.checkVolumes(ctx); err != nil {
		return err
	}
	if a.StillServes() {
		if err := a.withOld(ctx, func(api *searchapi.Client) error { return a.holdReplicas(ctx, api) }); err != nil {
			return err
		}
		a.Stopping, a.cameBack = true, true // until that is on record
		if err := a.save(ctx); err != nil {
			return err
		}
		a.cameBack = false
	}
	left, err := a.deleteOld(ctx, a.API)
	if err == nil && len(left) > 0 {
		return fmt.Errorf("%s has yet to go", left[0])
	}
	return err
}

// deleteOld stops all nodes at once, and returns what is still there. The StatefulSets go first and alone, so that the
// garbage collector takes nothing with them.
func (a *Adoption) deleteOld(ctx context.Context, api client.Client) (left []string, err error) {
	for i := range a.StatefulSets {
		set, failure := find[appsv1.StatefulSet](ctx, api, a.StatefulSets[i].Name)
		if set != nil && set.Labels[v1.ClusterLabel] == "" {
			left = append(left, "StatefulSet "+set.Name)
			failure = client.IgnoreNotFound(api.Delete(ctx, set, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
		}
		err = cmp.Or(err, failure)
	}
	if err != nil {
		return nil, err
	}
	// A StatefulSet that is being deleted makes no pod.
	pods, err := a.oldPods(ctx)
	for _, pod := range pods {
		if left = append(left, "pod "+pod.Name); pod.DeletionTimestamp == nil {
			err = cmp.Or(err, client.IgnoreNotFound(api.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})))
		}
	}
	return left, err
}

func (a *Adoption) start(ctx context.Context) error {
	cluster, err := find[v1.SearchCluster](ctx, a.API, a.Name())
	if err != nil {
		return err
	}
	if cluster == nil {
		// Somebody may have made the old nodes again since.
		if err := a.stop(ctx); err != nil {
			return err
		}
		if err := a.clear(ctx); err != nil {
			return err
		}
		return cmp.Or(a.create(ctx), errors.New("the SearchCluster has been created"))
	}
	err = a.withNew(ctx, func(api *searchapi.Client) error { return a.releaseReplicas(ctx, api) })
	if _, refused := errors.AsType[Refusal](err); err != nil && !refused && cluster.Status.WaitingFor != "" &&
		!slices.Contains([]v1.Health{v1.HealthGreen, v1.HealthYellow}, cluster.Status.Health) {
		return errors.New(cluster.Status.WaitingFor)
	}
	return err
}

// create makes the SearchCluster as `kubectl apply` would, so that a later apply removes what the manifest no longer
// has.
func (a *Adoption) create(ctx context.Context) error {
	cluster := a.Cluster.DeepCopy()
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, corev1.LastAppliedConfigAnnotation, string(rawOf(a.Cluster).Raw))
	return a.API.Create(ctx, cluster, client.FieldOwner("kubectl-client-side-apply"))
}
