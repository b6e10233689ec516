package contract

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// RunSnapshots runs the clauses about snapshots. They stop no node and need only one, whose path.repo
// has /snapshots. The snapshots that they take stay there.
func RunSnapshots(t *testing.T, driver Driver) {
	for _, clause := range []struct {
		name  string
		check func(suite)
	}{
		{"a repository reads back as it was registered", repositoryReadsBack},
		{"a repository that cannot work is refused with its cause", repositoryRefused},
		{"a snapshot outlives its repository's registration", snapshotOutlivesRegistration},
		{"the state lists a snapshot while it runs", stateListsRunningSnapshot},
		{"a restore brings an index back, and never replaces one", restoreNeverReplaces},
	} {
		t.Run(clause.name, func(t *testing.T) { clause.check(suite{t, driver, driver.Nodes()}) })
	}
}

const repositoryName = "contract"

var repository = engine.Repository{
	Type: "fs", Settings: map[string]any{"location": "/snapshots/contract", "compress": "true", "some.nested.key": "1"},
}

func (s suite) first() *searchapi.Client { return s.client(s.nodes[0]) }

func (s suite) register() (remove func()) {
	s.Helper()
	require.NoError(s, s.first().PutRepository(s.Context(), repositoryName, repository))
	return func() { require.NoError(s, s.first().DeleteRepository(s.Context(), repositoryName)) }
}

func (s suite) repositories() map[string]engine.Repository {
	s.Helper()
	found, err := s.first().Repositories(s.Context())
	require.NoError(s, err)
	require.NotNil(s, found)
	return found
}

func (s suite) awaitGreen() {
	s.Helper()
	s.await("the cluster is green", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, v1.HealthGreen, state.Health)
	})
}

func (s suite) takeSnapshot(name string) (ref engine.SnapshotRef, taken *engine.Snapshot) {
	s.Helper()
	s.awaitGreen()
	ref = engine.SnapshotRef{Repository: repositoryName, Name: name}
	require.NoError(s, s.first().TakeSnapshot(s.Context(), ref))
	s.driver.Eventually(s.T, "the snapshot succeeds", func(t assert.TestingT) {
		var err error
		taken, err = s.first().Snapshot(s.Context(), ref)
		if assert.NoError(t, err) && assert.NotNil(t, taken) {
			assert.Equal(t, engine.SnapshotSucceeded, taken.State)
		}
	})
	return ref, taken
}

func repositoryReadsBack(s suite) {
	s.awaitGreen()
	remove := s.register()
	assert.Equal(s, repository, s.repositories()[repositoryName])
	require.NoError(s, s.first().VerifyRepository(s.Context(), repositoryName))
	remove()
	assert.NotContains(s, s.repositories(), repositoryName)
	assert.Error(s, s.first().VerifyRepository(s.Context(), repositoryName))
}

func repositoryRefused(s suite) {
	outside := engine.Repository{Type: "fs", Settings: map[string]any{"location": "/elsewhere"}}
	require.ErrorContains(s, s.first().PutRepository(s.Context(), repositoryName, outside), "path.repo")
	tape := engine.Repository{Type: "tape", Settings: map[string]any{}}
	require.ErrorContains(s, s.first().PutRepository(s.Context(), repositoryName, tape), "[tape] does not exist")
	assert.NotContains(s, s.repositories(), repositoryName)
}

func snapshotOutlivesRegistration(s suite) {
	defer s.createIndex(2, 0)()
	remove := s.register()
	missing, err := s.first().Snapshot(s.Context(), engine.SnapshotRef{Repository: repositoryName, Name: "kept"})
	require.NoError(s, err)
	assert.Nil(s, missing)

	ref, taken := s.takeSnapshot("kept")
	assert.Contains(s, taken.Indices, index)
	assert.NotEmpty(s, taken.Version)
	require.Error(s, s.first().TakeSnapshot(s.Context(), ref), "a name is used once")

	remove()
	defer s.register()()
	again, err := s.first().Snapshot(s.Context(), ref)
	require.NoError(s, err)
	require.NotNil(s, again)
	assert.Equal(s, taken.Ended, again.Ended)
}

func stateListsRunningSnapshot(s suite) {
	defer s.createIndex(1, 0)()
	s.awaitGreen()
	// Random text does not compress, so that copying it takes ten seconds or more.
	var text strings.Builder
	for text.Len() < 200<<10 {
		text.WriteString(rand.Text())
	}
	s.send(http.MethodPost, "/"+index+"/_doc", map[string]string{"text": text.String()})
	slow := map[string]any{"location": "/snapshots/slow", "max_snapshot_bytes_per_sec": "20kb"}
	require.NoError(s, s.first().PutRepository(s.Context(), repositoryName, engine.Repository{Type: "fs", Settings: slow}))

	ref := engine.SnapshotRef{Repository: repositoryName, Name: "slow"}
	require.NoError(s, s.first().TakeSnapshot(s.Context(), ref))
	s.await("the snapshot is listed", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, []engine.SnapshotRef{ref}, state.Snapshots)
	})
	s.await("it is no longer listed", func(t assert.TestingT, state *engine.State) { assert.Empty(t, state.Snapshots) })
	taken, err := s.first().Snapshot(s.Context(), ref)
	require.NoError(s, err)
	assert.Equal(s, engine.SnapshotSucceeded, taken.State)
	require.NoError(s, s.first().DeleteRepository(s.Context(), repositoryName))
}

func restoreNeverReplaces(s suite) {
	defer s.register()()
	defer s.createIndex(2, 0)()
	ref, taken := s.takeSnapshot("restored")
	only := engine.Restore{Indices: []string{index}}
	require.ErrorContains(s, s.first().Restore(s.Context(), ref, only), "already exists")

	s.send(http.MethodDelete, "/"+index, nil)
	require.NoError(s, s.first().Restore(s.Context(), ref, only))
	inventory, err := s.first().Inventory(s.Context())
	require.NoError(s, err)
	isRestored := func(found engine.Index) bool { return found.Name == index && taken.Holds(found) }
	assert.True(s, slices.ContainsFunc(inventory.Indices, isRestored),
		"the index is there at once, and is known as the snapshot's")
	s.awaitGreen()
}
