package plan

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/planner/resources"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Action is one write, to Kubernetes or to the engine.
type Action interface{ inner() step.Action }

type (
	// Create creates an object.
	Create step.Create
	// TryCreate fails unless the object could be created once its namesake has gone. It writes nothing.
	TryCreate step.TryCreate
	// Patch changes From into To, unless From has changed since it was seen.
	Patch step.Patch
	// Delete deletes an object, unless it has been replaced since it was seen.
	Delete step.Delete
	// RefreshVolumes asks the kubelets to show these pods their changed Secret now.
	RefreshVolumes step.RefreshVolumes
	// SetSetting sets a transient cluster setting, or resets it if Value is nil.
	SetSetting step.SetSetting
	// ExcludeVoter adds a voting configuration exclusion.
	ExcludeVoter step.ExcludeVoter
	// ClearVotingExclusions gives every master-eligible node its vote back.
	ClearVotingExclusions step.ClearVotingExclusions
	// PutShutdown gives a node a record in the shutdown API.
	PutShutdown step.PutShutdown
	// DeleteShutdown removes a node's record.
	DeleteShutdown step.DeleteShutdown
	// PutDesiredNodes tells the engine which nodes the spec asks for.
	PutDesiredNodes step.PutDesiredNodes
	// DeleteDesiredNodes takes them back.
	DeleteDesiredNodes step.DeleteDesiredNodes
	// AccountChange stores or deletes a user or role in the engine.
	AccountChange step.AccountChange
)

func (a Create) inner() step.Action                { return step.Create(a) }
func (a TryCreate) inner() step.Action             { return step.TryCreate(a) }
func (a Patch) inner() step.Action                 { return step.Patch(a) }
func (a Delete) inner() step.Action                { return step.Delete(a) }
func (a RefreshVolumes) inner() step.Action        { return step.RefreshVolumes(a) }
func (a SetSetting) inner() step.Action            { return step.SetSetting(a) }
func (a ExcludeVoter) inner() step.Action          { return step.ExcludeVoter(a) }
func (a ClearVotingExclusions) inner() step.Action { return step.ClearVotingExclusions(a) }
func (a PutShutdown) inner() step.Action           { return step.PutShutdown(a) }
func (a DeleteShutdown) inner() step.Action        { return step.DeleteShutdown(a) }
func (a PutDesiredNodes) inner() step.Action       { return step.PutDesiredNodes(a) }
func (a DeleteDesiredNodes) inner() step.Action    { return step.DeleteDesiredNodes(a) }
func (a AccountChange) inner() step.Action         { return step.AccountChange(a) }

// actionOf knows the released kinds. Snapshot.observation has to keep the planner from any other.
func actionOf(action step.Action) Action {
	switch a := action.(type) {
	case step.Create:
		return Create{withKeyLists(a.Object, a.Object)}
	case step.Apply:
		return Patch{a.Live, withKeyLists(a.Merged, a.Intent)}
	case step.TryCreate:
		return TryCreate(a)
	case step.Patch:
		return Patch(a)
	case step.Delete:
		return Delete(a)
	case step.RefreshVolumes:
		return RefreshVolumes(a)
	case step.SetSetting:
		return SetSetting(a)
	case step.ExcludeVoter:
		return ExcludeVoter(a)
	case step.ClearVotingExclusions:
		return ClearVotingExclusions(a)
	case step.PutShutdown:
		return PutShutdown(a)
	case step.DeleteShutdown:
		return DeleteShutdown(a)
	case step.PutDesiredNodes:
		return PutDesiredNodes(a)
	case step.DeleteDesiredNodes:
		return DeleteDesiredNodes(a)
	case step.AccountChange:
		return AccountChange(a)
	case step.BackupWrite:
		return BackupWrite{callOf(a.BackupCall), a.Definition, a.Restore}
	}
	return nil
}

// withKeyLists lists the intent's labels and annotations on a Service. Callers write by patch, and without the lists
// a key that leaves the spec would stay.
func withKeyLists(object, intent client.Object) client.Object {
	service, isService := object.(*corev1.Service)
	if !isService {
		return object
	}
	listed := service.DeepCopy()
	resources.SetListedMetadata(&listed.ObjectMeta, intent.GetLabels(), intent.GetAnnotations())
	return listed
}

// BackupWrite makes a call that changes a repository or a snapshot.
type BackupWrite struct {
	BackupCall
	Definition engine.Repository
	Restore    engine.Restore
}

func (a BackupWrite) inner() step.Action {
	return step.BackupWrite{BackupCall: a.innerCall(), Definition: a.Definition, Restore: a.Restore}
}

// BackupCall is a call about repositories or snapshots.
type BackupCall struct {
	Verb BackupVerb
	engine.SnapshotRef
}

func (c BackupCall) innerCall() step.BackupCall {
	return step.BackupCall{Verb: step.BackupVerb(c.Verb), SnapshotRef: c.SnapshotRef}
}

func callOf(call step.BackupCall) BackupCall {
	return BackupCall{BackupVerb(call.Verb), call.SnapshotRef}
}

// BackupVerb says what a BackupCall does.
type BackupVerb int

// The verbs of a BackupCall.
const (
	ListRepositories = BackupVerb(step.ListRepositories)
	VerifyRepository = BackupVerb(step.VerifyRepository)
	ReadSnapshot     = BackupVerb(step.ReadSnapshot)
	PutRepository    = BackupVerb(step.PutRepository)
	DeleteRepository = BackupVerb(step.DeleteRepository)
	TakeSnapshot     = BackupVerb(step.TakeSnapshot)
	RestoreSnapshot  = BackupVerb(step.RestoreSnapshot)
)
