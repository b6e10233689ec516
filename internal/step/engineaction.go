package step

import (
	"time"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// SetSetting sets a transient cluster setting, or resets it if Value is nil.
type SetSetting struct {
	Key   string
	Value *string
}

// SetClusterSettings changes several cluster settings in one request. A nil value resets one.
type SetClusterSettings struct {
	Persistent map[string]any `json:"persistent,omitempty"`
	Transient  map[string]any `json:"transient,omitempty"`
}

// ExcludeVoter adds a voting configuration exclusion.
type ExcludeVoter struct{ Node string }

// ClearVotingExclusions gives every master-eligible node its vote back.
type ClearVotingExclusions struct{}

// PutShutdown gives a node a record in the shutdown API. After a restart, its replicas wait for Delay.
type PutShutdown struct {
	Record engine.Shutdown
	Delay  time.Duration
}

// DeleteShutdown removes a node's record.
type DeleteShutdown struct{ NodeID string }

// PutDesiredNodes tells the engine which nodes the spec asks for.
type PutDesiredNodes struct {
	ID    engine.DesiredID
	Nodes []engine.DesiredNode
}

// DeleteDesiredNodes takes them back.
type DeleteDesiredNodes struct{}

// RetryAllocations has the engine try again to place the shard copies that it has given up on.
type RetryAllocations struct{}

// AccountChange stores or deletes a user or role in the engine.
type AccountChange engine.AccountChange

// BackupWrite makes a call that changes a repository or a snapshot.
type BackupWrite struct {
	BackupCall
	// Definition goes with PutRepository, and Restore with RestoreSnapshot.
	Definition engine.Repository
	Restore    engine.Restore
}

// BackupCall is a call about repositories or snapshots.
type BackupCall struct {
	Verb BackupVerb
	// The snapshot's name is empty in a call about a repository.
	engine.SnapshotRef
}

// BackupVerb says what a BackupCall does.
type BackupVerb int

// The verbs.
const (
	ListRepositories BackupVerb = iota
	VerifyRepository
	ReadSnapshot
	PutRepository
	DeleteRepository
	TakeSnapshot
	RestoreSnapshot
	FindLatestSnapshot
)

func (SetSetting) isAction()            {}
func (SetClusterSettings) isAction()    {}
func (ExcludeVoter) isAction()          {}
func (ClearVotingExclusions) isAction() {}
func (PutShutdown) isAction()           {}
func (DeleteShutdown) isAction()        {}
func (PutDesiredNodes) isAction()       {}
func (DeleteDesiredNodes) isAction()    {}
func (RetryAllocations) isAction()      {}
func (AccountChange) isAction()         {}
func (BackupWrite) isAction()           {}
