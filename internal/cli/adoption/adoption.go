// Package adoption takes over a running cluster on its own volumes, and gives it back.
package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// World is what an adoption works with.
type World struct {
	// API is bound to the cluster's namespace, and Everywhere is not.
	API, Everywhere client.Client
	Namespace       string
	// Forward opens a port on loopback that leads to one of a pod's, until ctx ends.
	Forward func(ctx context.Context, pod *corev1.Pod, port int) (uint16, error)
	// Log reads what a pod of one container has printed.
	Log func(ctx context.Context, pod *corev1.Pod) (string, error)
	// Say gets a line of progress.
	Say func(string)
	// Poll is the time between two tries of a step.
	Poll time.Duration
}

// Refusal is a reason not to go on that waiting will not remove.
type Refusal struct{ error }

func refuse(format string, arguments ...any) error { return Refusal{fmt.Errorf(format, arguments...)} }

// Adoption is one take-over, at whichever step it stands.
type Adoption struct {
	World
	*journal
	// secret holds the journal. It is nil before the first step.
	secret *corev1.Secret
	// cameBack means that the old nodes serve again, although they were stopped once.
	cameBack bool
	// AcceptDifferences lets the proof end although indices are not as they were.
	AcceptDifferences bool
}

// StillServes reports whether going on would stop a cluster that runs.
func (a *Adoption) StillServes() bool { return !a.Stopping || a.cameBack }

// Started reports whether the new nodes have served.
func (a *Adoption) Started() bool { return slices.Contains(a.Done, "start") }

// Reconsider finds what has to be done again: after an undo that has not ended, or if somebody has brought the old
// nodes back.
func (a *Adoption) Reconsider(ctx context.Context) error {
	pods, err := a.oldPods(ctx)
	pod := readiest(pods)
	a.cameBack = a.Stopping && pod != nil && podstate.Ready(pod)
	for i := range a.StatefulSets {
		set, failure := find[appsv1.StatefulSet](ctx, a.API, a.StatefulSets[i].Name)
		a.cameBack = a.cameBack && set != nil && set.DeletionTimestamp == nil && set.Labels[v1.ClusterLabel] == ""
		err = cmp.Or(err, failure)
	}
	if a.cameBack || a.Undoing {
		a.Undoing, a.Done = false, slices.DeleteFunc(a.Done, func(name string) bool {
			return !slices.Contains([]string{"save", "pull", "snapshot", "flush"}, name)
		})
	}
	return err
}

// A step can be tried any number of times. It returns what it still waits for as an error.
type step struct {
	name string
	run  func(context.Context) error
	// perishable steps are repeated by each run until the old nodes are being stopped.
	perishable bool
	// does is the step's line in the plan, and empty if it has nothing to do.
	does string
}

func (a *Adoption) steps() []step {
	when := func(needed bool, does string) string { return map[bool]string{true: does}[needed] }
	return slices.DeleteFunc([]step{
		{"save", a.save, false, "keep all that is needed to go back in the Secret " + journalName(a.Cluster.Name)},
		{"pull", a.pull, false, "pull the images onto each node's host, and see that the nodes will have their plugins"},
		{"snapshot", a.snapshot, false, when(a.Snapshot.Repository != "", "take the snapshot "+a.Snapshot.String())},
		{"pause", a.pause, true, when(a.Owner.isECK(), "tell ECK to leave "+a.Owner.Name+" alone")},
		{"protect", a.protect, true, "take the PVCs from their owners, set their volumes' reclaim policy to Retain, " +
			"and record the cluster's UUID and version on them"},
		{"flush", a.flush, true, "flush, and count the documents"},
		{"stop", a.stop, false, "hold the replicas where they are, and delete " + a.describeStatefulSets() +
			". From here, clients get no answer"},
		{"clear", a.clear, false, a.describeClearing()},
		{"start", a.start, false, "create the SearchCluster " + a.Cluster.Name +
			", and wait for its nodes. Clients are served again"},
		{"prove", a.prove, false, "compare the UUID, and each index's documents"},
		{"demo", a.removeDemoUsers, false, when(a.RemoveDemoUsers, "remove the demo accounts")},
	}, func(s step) bool { return s.does == "" })
}

// Steps says what Run does.
func (a *Adoption) Steps() (lines []string) {
	for _, s := range a.steps() {
		lines = append(lines, s.name+": "+s.does)
	}
	return lines
}

// Run does the steps that are left.
func (a *Adoption) Run(ctx context.Context) (Proof, error) {
	for _, s := range a.steps() {
		if slices.Contains(a.Done, s.name) && (!s.perishable || !a.StillServes()) {
			continue
		}
		if err := a.try(ctx, s.name, s.run); err != nil {
			return Proof{}, err
		}
		if !slices.Contains(a.Done, s.name) {
			a.Done = append(a.Done, s.name)
		}
		if err := a.try(ctx, s.name, a.save); err != nil {
			return Proof{}, err
		}
		a.Say("Done: " + s.name)
	}
	return a.Proof, nil
}

// triesPerLook spaces the looks for lost hosts, which take a request for each pod that is not ready.
const triesPerLook = 10

// try repeats until it succeeds, since giving up at a hiccup would leave the cluster stopped.
func (a *Adoption) try(ctx context.Context, name string, run func(context.Context) error) error {
	var last error
	var lost []string
	said, tries := map[string]bool{}, 0
	err := wait.PollUntilContextCancel(ctx, a.Poll, true, func(ctx context.Context) (bool, error) {
		err := run(ctx)
		if _, refused := errors.AsType[Refusal](err); err == nil || refused || lacksRight(err) {
			return true, err
		}
		lostNow := lost
		if tries++; tries%triesPerLook == 1 {
			lostNow = a.LostNodes(ctx)
		}
		if ctx.Err() == nil { // or else both may have been cut short
			last, lost = err, lostNow
			a.sayOnce(said, "  waiting: ", err.Error())
			a.sayOnce(said, "  ", lost...)
		}
		return false, nil
	})
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w, while it waited for this: %w%s", context.Cause(ctx), cmp.Or(last, errors.New("an answer")),
			strings.Join(append([]string{""}, lost...), "\n"))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (w World) sayOnce(said map[string]bool, prefix string, lines ...string) {
	for _, line := range lines {
		if !said[line] {
			said[line] = true
			w.Say(prefix + line)
		}
	}
}

// lacksRight tells the API server's own 403 from a refusal by admission, which lists its causes.
func lacksRight(err error) bool { return apierrors.IsForbidden(err) && len(causesOf(err)) == 0 }

// change patches an object, if edit changes it. It does nothing if the object does not exist.
func change[T any, P interface {
	*T
	client.Object
}](ctx context.Context, api client.Client, name string, edit func(P)) error {
	object := P(new(T))
	if err := api.Get(ctx, client.ObjectKey{Name: name}, object); err != nil {
		return client.IgnoreNotFound(err)
	}
	before := object.DeepCopyObject().(client.Object)
	if edit(object); equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return api.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// find returns nil for an object that does not exist.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, api client.Reader, name string) (P, error) {
	object := P(new(T))
	if err := api.Get(ctx, client.ObjectKey{Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
