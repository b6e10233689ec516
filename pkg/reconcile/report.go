package reconcile

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/conditions"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// report writes the status, if it has changed, and says when to come back.
func (p *pass) report(ctx context.Context, decided planner.Plan, failure error) (reconcile.Result, error) {
	status, wait := decided.Status, decided.Wait
	stale := failure != nil && executor.WaitFor(failure) == nil
	staleFor := p.memory.stale.lasts(p.Clock.Now(), stale)
	switch {
	case staleFor > staleAtMost:
		wait = &step.Wait{Reason: executor.ReasonRetrying, Message: failure.Error()}
	case stale:
		return reconcile.Result{RequeueAfter: afterStaleRead}, nil
	case failure != nil:
		wait = executor.WaitFor(failure)
	}
	wait, stallsIn := p.memory.stall.classify(p.Clock.Now(), p.cluster, wait)
	status.Phase = phaseWith(wait, &status)
	updated := p.cluster.DeepCopy()
	status.ObservedGeneration, status.Conditions = updated.Generation, updated.Status.Conditions
	// These have controllers of their own.
	status.SnapshotSchedules, status.Monitoring = updated.Status.SnapshotSchedules, updated.Status.Monitoring
	status.Dashboards, status.NetworkPolicy = updated.Status.Dashboards, updated.Status.NetworkPolicy
	p.setConditions(&status, wait)
	updated.Status = status

	if !equality.Semantic.DeepEqual(p.cluster.Status, status) {
		// The lock keeps a status from landing on a newer spec, or on a new cluster of the same name.
		err := p.Client.Status().Patch(ctx, updated,
			client.MergeFromWithOptions(p.cluster, client.MergeFromWithOptimisticLock{}))
		switch {
		case apierrors.IsConflict(err):
			return reconcile.Result{RequeueAfter: afterStaleRead}, nil
		case apierrors.IsNotFound(err):
			// Either the cluster has just been deleted, or the CRD has no status subresource. The install
			// check names the second, and a "not found" for an object that exists would only mislead.
			return reconcile.Result{RequeueAfter: whileBlocked}, nil
		case err != nil:
			return reconcile.Result{}, fmt.Errorf("cannot write the status: %w", err)
		}
		p.memory.pending.ExpectChange(p.Clock.Now(), p.cluster, updated)
		p.announce(ctx, &updated.Status)
	}
	next := p.nextPass(wait)
	if stallsIn > 0 {
		next = min(next, max(stallsIn, whileChanging))
	}
	return reconcile.Result{RequeueAfter: next}, nil
}

// unobserved is the plan of a pass that could not look at the cluster. It keeps only what does not go stale.
func unobserved(cluster *v1.SearchCluster) planner.Plan {
	status := cluster.Status.DeepCopy()
	status.Health, status.Facts, status.AvailableNodes = v1.HealthUnknown, nil, ""
	status.PendingNodes, status.OmittedPendingNodes = nil, 0
	return planner.Plan{Status: *status}
}

// phaseWith makes the phase agree with the wait that is reported, which the planner may not have known of.
func phaseWith(wait *step.Wait, status *v1.SearchClusterStatus) v1.Phase {
	underWay := !slices.Contains([]v1.Phase{"", v1.PhaseRunning, v1.PhaseStalled}, status.Phase)
	switch {
	case wait != nil && wait.Stalled:
		return v1.PhaseStalled
	case wait == nil || underWay:
		return status.Phase
	case status.ClusterUUID == "":
		return v1.PhaseCreating
	}
	return v1.PhaseRecovering
}

func (p *pass) setConditions(status *v1.SearchClusterStatus, wait *step.Wait) {
	state := conditions.State{Reason: string(v1.PhaseRunning), Message: "the cluster runs the current spec", Ready: true}
	status.WaitingFor = ""
	if wait != nil {
		status.WaitingFor = step.Clip(wait.Message, step.MaxMessageBytes)
		state = conditions.State{
			Reason: wait.Reason, Message: status.WaitingFor,
			// Only the wait for a window ends without an edit.
			Reconciling: !wait.Stalled && (!reason.HeldBySpec(wait.Reason) || wait.Reason == reason.MaintenanceWindow),
			Stalled:     wait.Stalled,
		}
	}
	state.Generation = status.ObservedGeneration
	conditions.Set(&status.Conditions, p.Clock.Now(), state)
}

// announce turns what is new in a status into events.
func (p *pass) announce(ctx context.Context, status *v1.SearchClusterStatus) {
	previous := &p.cluster.Status
	say := func(kind, reason, note string) {
		log.FromContext(ctx).Info(note, "reason", reason)
		p.event(nil, kind, reason, note)
	}
	if conditions.Became(v1.ConditionReady, previous.Conditions, status.Conditions) != nil {
		say(corev1.EventTypeNormal, v1.ConditionReady,
			fmt.Sprintf("The cluster is %s, with %s nodes on %s", status.Health, status.AvailableNodes, status.Version))
	}
	if stalled := conditions.Became(v1.ConditionStalled, previous.Conditions, status.Conditions); stalled != nil {
		say(corev1.EventTypeWarning, stalled.Reason, stalled.Message)
	}
	for _, notice := range status.Notices {
		// Evictions are held for a moment whenever a shard recovers, which is no cause for a warning.
		if notice.Reason != reason.EvictionsHeld &&
			!slices.ContainsFunc(previous.Notices, func(known v1.Notice) bool { return known.Reason == notice.Reason }) {
			say(corev1.EventTypeWarning, notice.Reason, notice.Message)
		}
	}
}
