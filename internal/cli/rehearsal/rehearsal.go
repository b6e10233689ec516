// Package rehearsal restores a snapshot into a throwaway cluster, and tries an edit there.
package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// World is what a rehearsal works with.
type World struct {
	API    client.Client
	Config *rest.Config
	// Say gets a line of progress.
	Say func(string)
}

// Result is what scripts read, so its JSON names stay.
type Result struct {
	Passed bool `json:"passed"`
	// Undecided means that the failure says nothing of the backup or the edit.
	Undecided bool   `json:"undecided,omitempty"`
	Failure   string `json:"failure,omitempty"`
	Cluster   string `json:"cluster"`
	Snapshot  string `json:"snapshot,omitempty"`
	Steps     []Step `json:"steps"`
	// Documents is each index's count, as it was restored.
	Documents map[string]int64 `json:"documents,omitempty"`
}

// Step is one part of a rehearsal, and how long it took.
type Step struct {
	Name    string `json:"name"`
	Seconds int64  `json:"seconds"`
	Outcome string `json:"outcome"`
}

// Rehearsal is one run.
type Rehearsal struct {
	World
	// throwaway starts with the running spec, and edited is what it gets next.
	throwaway *v1.SearchCluster
	edited    *v1.SearchClusterSpec
	// mayExist is false while it is certain that nothing has to be cleaned up.
	mayExist bool
	result   Result
}

// failed is a verdict on the backup or the edit, and not on the rehearsal itself.
type failed struct{ error }

// New prepares a rehearsal of the edit from running to edited. Both parts of source may be empty.
func New(world World, running, edited *v1.SearchCluster, source engine.SnapshotRef) (*Rehearsal, error) {
	repository, err := Repository(&running.Spec, source.Repository)
	if err != nil {
		return nil, err
	}
	if own := cmp.Or(edited.Spec.Snapshots, &v1.Snapshots{}).Repository(repository.Name); !reflect.DeepEqual(own,
		repository) {
		world.Say("Warning: the edit of repository " + repository.Name + " is not rehearsed")
	}
	before, err := copyOf(&running.Spec, running.Status.Autoscaling, repository, source.Name)
	if err != nil {
		return nil, err
	}
	after, err := copyOf(&edited.Spec, running.Status.Autoscaling, repository, source.Name)
	if err != nil {
		return nil, err
	}
	// A short name leaves room for the node sets' names.
	throwaway := &v1.SearchCluster{Spec: *before, ObjectMeta: metav1.ObjectMeta{
		Namespace: running.Namespace, Name: "rh-" + utilrand.String(5), Labels: map[string]string{OfLabel: running.Name},
	}}
	// The copy is new, so the faults that the real cluster has lived with are new to admission too.
	allowed := strings.Trim(running.Annotations[v1.AllowAnnotation]+","+edited.Annotations[v1.AllowAnnotation], ",")
	if allowed != "" {
		throwaway.Annotations = map[string]string{v1.AllowAnnotation: allowed}
	}
	return &Rehearsal{World: world, throwaway: throwaway, edited: after, result: Result{Cluster: throwaway.Name}}, nil
}

// Run cleans up whatever happens, also once ctx has ended.
func (r *Rehearsal) Run(ctx context.Context) Result {
	r.warnOfLeftovers(ctx)
	var err error
	for _, next := range []struct {
		name string
		run  func(context.Context) (string, error)
	}{{"start", r.start}, {"restore", r.restore}, {"edit", r.edit}, {"verify", r.verify}} {
		if err = r.timed(ctx, next.name, next.run); err != nil {
			break
		}
	}
	_, isVerdict := errors.AsType[failed](err)
	if r.mayExist {
		err = errors.Join(err, r.timed(context.WithoutCancel(ctx), "clean up", r.cleanUp))
	}
	if r.result.Passed = err == nil; err != nil {
		r.result.Failure, r.result.Undecided = err.Error(), !isVerdict
	}
	return r.result
}

func (r *Rehearsal) timed(ctx context.Context, name string, run func(context.Context) (string, error)) error {
	began := time.Now()
	outcome, err := run(ctx)
	if err != nil {
		outcome, err = "failed", fmt.Errorf("%s: %w", name, err)
	}
	r.result.Steps = append(r.result.Steps, Step{name, int64(time.Since(began).Round(time.Second).Seconds()), outcome})
	return err
}

func (r *Rehearsal) start(ctx context.Context) (string, error) {
	r.Say(fmt.Sprintf("Starting the throwaway SearchCluster %s/%s", r.throwaway.Namespace, r.throwaway.Name))
	// A request that is cut short may be carried out after the clean-up has looked.
	err := r.API.Create(context.WithoutCancel(ctx), r.throwaway)
	_, answered := errors.AsType[*apierrors.StatusError](err)
	if r.mayExist = !answered || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err); err != nil {
		return "", err
	}
	err = r.await(ctx, func(status *v1.SearchClusterStatus) bool {
		available, desired, _ := strings.Cut(status.AvailableNodes, "/")
		return status.ClusterUUID != "" && available == desired && desired != ""
	})
	if err != nil {
		return "", r.beforeTheEdit(ctx, err)
	}
	return fmt.Sprintf("%s nodes on %s", r.throwaway.Status.AvailableNodes, r.throwaway.Status.Version), err
}

// beforeTheEdit keeps a stall as a verdict only if it is the backup's, and not the copy's own.
func (r *Rehearsal) beforeTheEdit(ctx context.Context, err error) error {
	stalled := meta.FindStatusCondition(r.throwaway.Status.Conditions, v1.ConditionStalled)
	switch _, isVerdict := errors.AsType[failed](err); {
	case !isVerdict:
		return err
	case strings.HasPrefix(stalled.Reason, "Restor") || strings.HasPrefix(stalled.Reason, "Repository"):
		return r.withShardFailure(ctx, err)
	}
	return errors.New("the running spec does not start as a copy: " + err.Error())
}

func (r *Rehearsal) restore(ctx context.Context) (outcome string, err error) {
	if err := r.await(ctx, ready); err != nil {
		return "", r.beforeTheEdit(ctx, err)
	}
	r.result.Snapshot = cmp.Or(r.throwaway.Status.Snapshots, &v1.SnapshotsStatus{}).RestoredFrom
	r.result.Documents, err = r.count(ctx)
	return total(r.result.Documents) + " from snapshot " + r.result.Snapshot, err
}

func (r *Rehearsal) edit(ctx context.Context) (string, error) {
	generation := r.throwaway.Generation
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := r.refresh(ctx); err != nil {
			return err
		}
		r.throwaway.Spec = *r.edited.DeepCopy()
		return r.API.Update(ctx, r.throwaway)
	})
	// A missing right is 403 too, but only admission says that it has denied a request.
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) && strings.Contains(err.Error(), "denied") {
		return "", failed{err}
	} else if err != nil {
		return "", err
	}
	if r.throwaway.Generation == generation {
		return "the manifest changes nothing that the copy has", nil
	}
	err = r.await(ctx, ready)
	return fmt.Sprintf("%s nodes on %s", r.throwaway.Status.AvailableNodes, r.throwaway.Status.Version), err
}

func (r *Rehearsal) verify(ctx context.Context) (string, error) {
	now, err := r.count(ctx)
	if err != nil {
		return "", err
	}
	if differences := compare(r.result.Documents, now); len(differences) > 0 {
		return "", failed{errors.New(list.Abridge(differences, 10))}
	}
	return total(now) + ", as restored", nil
}
