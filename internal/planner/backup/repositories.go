package backup

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	reasonRepositoryPending = "RepositoryPending"
	reasonRepositoryFailed  = "RepositoryFailed"
	reasonRepositoryTaken   = "RepositoryNameTaken"

	// partly follows the recorded hash of a repository that was verified while a node was away.
	partly = "-partly"
)

func definitionOf(repository *v1.Repository) engine.Repository {
	settings, _ := engine.MergeSettings(repository.Settings) // the rules have read them
	return engine.Repository{Type: repository.Type, Settings: settings}
}

func hashOf(repository engine.Repository) string {
	data, _ := json.Marshal([]any{repository.Type, repository.Settings}) // it came from JSON
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:5])
}

// registered reports whether the engine has a repository just as the spec describes it.
func (o *observation) registered(repository *v1.Repository) bool {
	live, exists := o.Backups.Repositories[repository.Name]
	return exists && hashOf(live) == hashOf(definitionOf(repository))
}

func (o *observation) verified(repository *v1.Repository) bool {
	recorded := strings.TrimSuffix(o.Record.Repositories[repository.Name], partly)
	return o.Backups.Verified[repository.Name] || recorded == hashOf(definitionOf(repository))
}

// foreign reports whether the name belongs to a repository of the user's own. One that equals the
// spec's is taken over, which also covers a record that was lost.
func (o *observation) foreign(repository *v1.Repository) bool {
	_, exists := o.Backups.Repositories[repository.Name]
	_, ours := o.Record.Repositories[repository.Name]
	return exists && !ours && !o.registered(repository)
}

func (w *writer) ensureRepositories() {
	if !InUse((*input.Observation)(w.o)) {
		return
	}
	if w.o.Backups.Repositories == nil {
		w.Block(w.o.unlisted())
		return
	}
	inSpec := snapshotsOf(w.c.Spec())
	for i := range inSpec.Repositories {
		w.ensureRepository(&inSpec.Repositories[i])
	}
	for _, name := range slices.Sorted(maps.Keys(w.o.Record.Repositories)) {
		switch _, exists := w.o.Backups.Repositories[name]; {
		case inSpec.Repository(name) != nil:
		case !exists:
			delete(w.Repositories, name)
		default:
			call := repositoryCall(step.DeleteRepository, name)
			w.attempt(step.BackupWrite{BackupCall: call},
				"RepositoryRemoved", "Unregistered repository %s; its snapshots stay", name)
			w.Block(cmp.Or(w.o.failed(call, reasonRepositoryFailed, "repository %s cannot be unregistered: %s", name),
				step.Waiting(reasonRepositoryPending, "repository %s is being unregistered", name)))
		}
	}
}

func (w *writer) ensureRepository(repository *v1.Repository) {
	name, definition := repository.Name, definitionOf(repository)
	switch {
	case w.o.foreign(repository):
	case !w.o.registered(repository):
		// The record is written first, so that no crash can make ours look like the user's.
		w.Repositories[name] = ""
		w.attempt(step.BackupWrite{BackupCall: repositoryCall(step.PutRepository, name), Definition: definition},
			"RepositoryRegistered", "Registered repository %s", name)
	case w.o.verified(repository):
		w.recordVerified(name, hashOf(definition))
	default:
		w.Repositories[name] = ""
	}
	if wait := w.o.repositoryWait(name); wait != nil {
		// A restart that is under way may bring the path, the plugin or the credentials.
		changing := w.c.Nodes().Any(func(n *node) bool { return n.Step() != "" || n.Missing() })
		w.Block(step.StalledIf(wait.Stalled && !changing, wait))
	}
}

// recordVerified has a repository verified once more when the nodes that missed it have joined.
func (w *writer) recordVerified(name, hash string) {
	switch complete := !w.c.Nodes().Any((*node).Missing); {
	case w.o.Record.Repositories[name] == hash, complete && w.o.Backups.Verified[name]:
		w.Repositories[name] = hash
	case complete:
		w.Repositories[name] = ""
		w.Block(beingVerified(name))
	default:
		w.Repositories[name] = hash + partly
	}
}

func beingVerified(name string) *step.Wait {
	return step.Waiting(reasonRepositoryPending, "repository %s is being verified", name)
}

// repositoryWait is nil once a repository of the spec is ready for use.
func (o *observation) repositoryWait(name string) *step.Wait {
	repository := snapshotsOf(o.spec()).Repository(name)
	switch {
	case repository == nil:
		return step.Stalled(reason.InvalidSpec, "spec.snapshots.repositories has no repository %s", name)
	case o.Backups.Repositories == nil:
		return o.unlisted()
	case o.foreign(repository):
		return step.Stalled(reasonRepositoryTaken, "the engine has a repository %s with other settings, which the "+
			"operator did not register; choose another name in spec.snapshots.repositories, give the same settings "+
			"there, or unregister it", name)
	case !o.registered(repository):
		failure := o.failed(repositoryCall(step.PutRepository, name), reasonRepositoryFailed,
			"repository %s cannot be registered; check its type, plugin and settings: %s", name)
		return cmp.Or(failure, step.Waiting(reasonRepositoryPending, "repository %s is being registered", name))
	case !o.verified(repository):
		failure := o.failed(repositoryCall(step.VerifyRepository, name), reasonRepositoryFailed,
			"not every node can use repository %s; check its storage and credentials: %s", name)
		return cmp.Or(failure, beingVerified(name))
	}
	return nil
}

func (o *observation) unlisted() *step.Wait {
	failure := o.failed(step.BackupCall{Verb: step.ListRepositories}, reasonRepositoryFailed,
		"the repositories cannot be read: %s")
	return cmp.Or(failure, step.Waiting(reasonRepositoryPending, "the repositories are being read"))
}
