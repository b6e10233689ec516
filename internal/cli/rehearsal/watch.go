package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	poll = time.Second
	// outageLimit is for how long the API server may be away.
	outageLimit  = 2 * time.Minute
	cleanUpLimit = 10 * time.Minute
)

func ready(status *v1.SearchClusterStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1.ConditionReady)
}

// refresh reads into an empty object, since decoding keeps the fields that a reply leaves out.
func (r *Rehearsal) refresh(ctx context.Context) error {
	var now v1.SearchCluster
	err := r.API.Get(ctx, client.ObjectKeyFromObject(r.throwaway), &now)
	if err == nil {
		r.throwaway = &now
	}
	return err
}

// await follows the status until done holds of the present spec. Stalled is a verdict.
func (r *Rehearsal) await(ctx context.Context, done func(*v1.SearchClusterStatus) bool) error {
	answered, said := time.Now(), ""
	err := wait.PollUntilContextCancel(ctx, poll, true, func(ctx context.Context) (bool, error) {
		if err := r.refresh(ctx); apierrors.IsNotFound(err) || err != nil && time.Since(answered) > outageLimit {
			return false, err
		} else if err == nil {
			answered = time.Now()
		}
		status := &r.throwaway.Status
		if status.ObservedGeneration != r.throwaway.Generation {
			return false, nil
		}
		if status.WaitingFor != said && status.WaitingFor != "" {
			said = status.WaitingFor
			r.Say("  " + said)
		}
		if !done(status) && meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled) {
			return false, failed{errors.New(status.WaitingFor)}
		}
		return done(status), nil
	})
	if ctx.Err() != nil {
		return fmt.Errorf("%w, while it waited for: %s", context.Cause(ctx), cmp.Or(said, "the controller"))
	}
	return err
}

func (r *Rehearsal) deleteCommand(name string) string {
	return "kubectl delete searchcluster " + name + " -n " + r.throwaway.Namespace
}

// warnOfLeftovers deletes none, since another rehearsal may be under way.
func (r *Rehearsal) warnOfLeftovers(ctx context.Context) {
	var others v1.SearchClusterList
	_ = r.API.List(ctx, &others, client.InNamespace(r.throwaway.Namespace), client.HasLabels{OfLabel}) // only a courtesy
	for i := range others.Items {
		r.Say(fmt.Sprintf("Warning: %s is another rehearsal's; if that was killed, run: %s", others.Items[i].Name,
			r.deleteCommand(others.Items[i].Name)))
	}
}

// cleanUp ends once the pods and the volumes are gone. The controller then deletes the Secrets.
func (r *Rehearsal) cleanUp(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, cleanUpLimit)
	defer cancel()
	r.Say("Deleting the throwaway cluster")
	var last error
	err := wait.PollUntilContextCancel(ctx, poll, true, func(ctx context.Context) (gone bool, _ error) {
		gone, last = r.deleteAll(ctx)
		if apierrors.IsForbidden(last) {
			return false, last
		}
		return gone, nil
	})
	if err != nil {
		return "", fmt.Errorf("%w; finish it with: %s; kubectl delete pvc -n %s -l %s=%s", cmp.Or(last, err),
			r.deleteCommand(r.throwaway.Name), r.throwaway.Namespace, v1.ClusterLabel, r.throwaway.Name)
	}
	return "its pods and volumes are gone", nil
}

func (r *Rehearsal) deleteAll(ctx context.Context) (gone bool, err error) {
	if err := r.API.Delete(ctx, r.throwaway); !apierrors.IsNotFound(err) {
		return false, err
	}
	own := []client.ListOption{
		client.InNamespace(r.throwaway.Namespace), client.MatchingLabels{v1.ClusterLabel: r.throwaway.Name},
	}
	var pods corev1.PodList
	var pvcs corev1.PersistentVolumeClaimList
	if err := cmp.Or(r.API.List(ctx, &pods, own...), r.API.List(ctx, &pvcs, own...)); err != nil {
		return false, err
	}
	// One that was made a moment ago may have no owner yet.
	for i := range pvcs.Items {
		if pvc := &pvcs.Items[i]; pvc.DeletionTimestamp == nil && len(pods.Items) == 0 {
			err = cmp.Or(err, client.IgnoreNotFound(r.API.Delete(ctx, pvc)))
		}
	}
	return len(pods.Items)+len(pvcs.Items) == 0, err
}
