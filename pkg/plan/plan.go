// Package plan is the pure planner: it turns an observation of a cluster into actions and named waits. It decides
// every disruption, so a drain and a restart can never contradict each other.
//
// It is the released front of internal/planner, and does not grow with it. Its types are its own and not aliases,
// since apidiff takes a type that has moved for one that has changed.
package plan

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/planner/preview"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/planner/status"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Names of waits that the controller also gives.
const (
	// ReasonInvalidSpec means that the stored spec breaks a rule.
	ReasonInvalidSpec = reason.InvalidSpec
	// ReasonPaused means that spec.paused holds work back.
	ReasonPaused = reason.Paused
	// ReasonVersionMismatch means that a node runs another version than its pod declares.
	ReasonVersionMismatch = reason.VersionMismatch
	// ReasonPodCreating means that a pod has been asked for, and does not exist yet.
	ReasonPodCreating = reason.PodCreating
	// NoticeEvictionsHeld means that a PodDisruptionBudget allows no eviction.
	NoticeEvictionsHeld = reason.EvictionsHeld
)

// Plan is the outcome of one pass.
type Plan struct {
	Steps []Step
	// Questions, once answered, may open gates. Ask them and plan again.
	Questions Questions
	// Status is complete but for its conditions and its generation.
	Status v1.SearchClusterStatus
	// Wait is what the cluster as a whole waits for. It is nil exactly when the cluster is Ready.
	Wait *Wait
}

// Make plans one pass. The same snapshot always gives the same plan.
func Make(snapshot *Snapshot) Plan {
	observed := snapshot.observation()
	made := planner.Make(observed)
	for snapshot.Answers.complete(observed, made.Questions) {
		made = planner.Make(observed)
	}
	if made.Wait != nil && made.Wait.Stalled {
		made.Status.Phase = v1.PhaseStalled
	}
	return Plan{
		Steps: stepsOf(made.Steps), Questions: questionsOf(made.Questions),
		Status: made.Status, Wait: (*Wait)(made.Wait),
	}
}

// Preview says what the snapshot's spec will do to the running cluster, a line for each kind of work.
// It needs no engine state: running pods are taken for members, and the facts name the elected master.
func Preview(snapshot *Snapshot) []string { return preview.Lines(snapshot.observation()) }

// FactsOf boils an inventory down to what admission needs. The snapshot must have an engine state.
func FactsOf(snapshot *Snapshot, product engine.Release, inventory *engine.Inventory) *v1.Facts {
	return status.FactsOf(snapshot.observation(), product, inventory)
}

// DeletesData reports whether deleting the cluster takes its PVCs, and the Secrets that open them, with it.
func DeletesData(inForce *v1.SearchClusterSpec, stored *v1.SearchCluster) bool {
	return model.DeletesData(inForce, stored)
}
