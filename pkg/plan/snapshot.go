package plan

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/backup"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Snapshot is all that one pass has observed. It has nothing to do with the engine's snapshots.
type Snapshot struct {
	Now     time.Time
	Cluster *v1.SearchCluster
	Objects
	Record record.Record
	// Refusal says why the stored spec cannot be used. The last good spec is then maintained.
	Refusal *Wait
	// Frozen says why the operator's own install cannot be trusted with a disruption.
	Frozen *Wait
	// AfterOutage means that Services may still route to a pod that has stopped.
	AfterOutage bool

	// Engine is nil if no node gave a whole answer. EngineProblem then says why.
	Engine        *engine.State
	EngineProblem string
	// Masterless is for how long nodes have kept answering that there is no master.
	Masterless time.Duration

	// Facts is what FactsOf made of the engine's inventory; nil if there is none.
	Facts *v1.Facts
	// Inventory is what the facts were made of.
	Inventory      *engine.Inventory
	StorageClasses []storagev1.StorageClass

	Security Security
	Backups  Backups

	Answers Answers
}

// UsesBackups reports whether the repositories have to be read.
func (s *Snapshot) UsesBackups() bool { return backup.InUse(s.observation()) }

// Restoring reports whether a restore is pending, which needs a fresh inventory.
func (s *Snapshot) Restoring() bool { return backup.Restoring(s.observation()) }

// BackupReads lists what else has to be read, once the repositories are known.
func (s *Snapshot) BackupReads() []BackupCall { return each(backup.Reads(s.observation()), callOf) }

func (s *Snapshot) observation() *input.Observation {
	return &input.Observation{
		Now: s.Now, Cluster: s.Cluster, Objects: input.Objects(s.Objects), Record: s.Record,
		Refusal: (*step.Wait)(s.Refusal), Frozen: (*step.Wait)(s.Frozen), AfterOutage: s.AfterOutage, CannotRetry: true,
		Engine: s.Engine, EngineProblem: s.EngineProblem, Masterless: s.Masterless,
		Facts: s.Facts, Inventory: s.Inventory, StorageClasses: s.StorageClasses,
		Security: s.Security.inner(), Backups: s.Backups.inner(), Answers: s.Answers.inner(),
	}
}

// Objects is what carries a cluster's label. The planner changes none of it.
type Objects input.Objects

// ConfigMap finds a ConfigMap by name, or returns nil.
func (o *Objects) ConfigMap(name string) *corev1.ConfigMap {
	return (*input.Objects)(o).ConfigMap(name)
}

// Secret finds one of the cluster's own Secrets by name, or returns nil.
func (o *Objects) Secret(name string) *corev1.Secret { return (*input.Objects)(o).Secret(name) }

// Quorum is the majority that a Zen1 node would start with, or 0 if none is published.
func (o *Objects) Quorum(cluster string) int { return (*input.Objects)(o).Quorum(cluster) }

// KeystoreOf is the ID of the keystore that a node set was last given, if any.
func (o *Objects) KeystoreOf(set string) string { return (*input.Objects)(o).KeystoreOf(set) }

// Security is what has been prepared for a cluster's certificates, users and keystores. None of
// its steps disrupts: a restart that they call for is the planner's to decide.
type Security struct {
	Steps []Step
	// Stale is the pods that get their new certificates only by a restart.
	Stale []string
	// MasterFor is for how long the engine has been seen to have a master.
	MasterFor time.Duration
	// Keystores is the ID of each node set's entries, where they could be read.
	Keystores map[string]string
	// Lacking says what no pod can start without, and Wait what else keeps the cluster from being Ready.
	Lacking, Wait *Wait
	Notices       []v1.Notice
	Certificates  []v1.CertificateStatus
}

func (s Security) inner() input.Security {
	return input.Security{
		Steps: each(s.Steps, Step.inner), Stale: s.Stale, MasterFor: s.MasterFor, Keystores: s.Keystores,
		// Callers have no record of whether the data began with protected system indices.
		OpenSystemIndices: true,
		Lacking:           (*step.Wait)(s.Lacking), Wait: (*step.Wait)(s.Wait), Notices: s.Notices,
		Certificates: s.Certificates,
	}
}

// Backups is what a pass knows of the engine's repositories and snapshots.
type Backups struct {
	// Repositories is nil unless they were read.
	Repositories map[string]engine.Repository
	// Verified has the repositories that every node has just tried.
	Verified map[string]bool
	// Snapshots has an entry for each that was read, which is nil if it does not exist.
	Snapshots map[engine.SnapshotRef]*engine.Snapshot
	// Failures has the calls that failed when they were last made.
	Failures map[BackupCall]Failure
}

func (b Backups) inner() input.Backups {
	failures := make(map[step.BackupCall]input.Failure, len(b.Failures))
	for call, failure := range b.Failures {
		failures[call.innerCall()] = input.Failure(failure)
	}
	return input.Backups{Repositories: b.Repositories, Verified: b.Verified, Snapshots: b.Snapshots, Failures: failures}
}

// Failure is how a BackupCall has failed.
type Failure input.Failure

// Due reports whether the call may be made. The zero Failure always is.
func (f Failure) Due(now time.Time) bool { return input.Failure(f).Due(now) }

func each[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
