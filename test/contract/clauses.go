package contract

import (
	"errors"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// The clauses stop nodes from the last one down, which is all that a StatefulSet can do.
var clauses = []struct {
	name  string
	check func(suite)
}{
	{"the state names every node", stateNamesEveryNode},
	{"a memo holds until the state changes", memoHolds},
	{"the inventory has indices and disks", inventoryHasAll},
	{"a replica with no node is explained", surplusReplica},
	{"a transient setting hides the persistent one", transientHidesPersistent},
	{"a drain empties a node", drainEmptiesNode},
	{"a drain with no room is explained", drainWithoutRoom},
	{"a user's filter beside a drain", filterBesideDrain},
	{"a replica waits for its node", replicaWaitsForNode},
	{"a lost primary returns with its node", primaryReturns},
	{"a primary that never had a place is new", unplacedPrimary},
	{"a read-only cluster refuses settings", readOnlyRefusesSettings},
	{"a replica that has failed too often needs a retry", retryPlacesFailedReplica},
	{"replicas that expand follow the nodes", replicasFollowNodes},
	{"three masters can shrink to one", mastersShrink},
	{"shutdown records work where the modules say so", shutdownRecords},
	{"desired nodes are kept where the version has them", desiredNodes},
	{"a minority has no master", minorityHasNoMaster},
	{"a full restart drops only transient settings", fullRestart},
}

const (
	requireName = "index.routing.allocation.require._name"
	userFilter  = engine.ExcludePrefix + "_name"
)

var firstReplica = engine.CopyRef{ShardID: engine.ShardID{Index: index}}

func stateNamesEveryNode(s suite) {
	state := s.awaitWhole()
	for _, name := range s.nodes {
		node := member(state, name)
		assert.Equal(s, s.driver.Release().Version(), node.Version)
		assert.NotEmpty(s, node.PodUID)
		assert.Equal(s, !state.Zen, slices.Contains(state.Voters, node.ID))

		told, err := s.client(name).State(s.Context())
		require.NoError(s, err)
		assert.Equal(s, state.ClusterUUID, told.ClusterUUID)
	}
	assert.Equal(s, !state.Zen, slices.Contains(state.Voters, state.MasterID))
	assert.Empty(s, state.VotingExclusions)
	assert.Empty(s, state.Transient)
}

func memoHolds(s suite) {
	ctx := searchapi.WithMemo(s.Context(), &searchapi.Memo{})
	remove := s.createIndex(1, 1)
	s.driver.Eventually(s.T, "the shards are not read again", func(t assert.TestingT) {
		first, firstErr := s.client(s.nodes[0]).State(ctx)
		second, err := s.client(s.nodes[1]).State(ctx)
		if assert.NoError(t, errors.Join(firstErr, err)) && assert.Equal(t, v1.HealthGreen, second.Health) &&
			assert.NotEmpty(t, first.Shards) {
			assert.Same(t, &first.Shards[0], &second.Shards[0])
		}
	})
	remove()
	state, err := s.client(s.nodes[0]).State(ctx)
	require.NoError(s, err)
	assert.False(s, slices.ContainsFunc(state.Shards, func(shard engine.Shard) bool { return shard.Index == index }))
}

func inventoryHasAll(s suite) {
	defer s.createIndex(1, 2)()
	s.driver.Eventually(s.T, "the inventory is complete", func(t assert.TestingT) {
		inventory, err := s.client(s.nodes[0]).Inventory(s.Context())
		if err != nil {
			assert.Fail(t, "there is no inventory", err.Error())
			return
		}
		for _, name := range s.nodes {
			assert.Positive(t, inventory.Disks[name].Total)
		}
		assert.True(t, slices.ContainsFunc(inventory.Indices, func(found engine.Index) bool {
			return found.Name == index && found.Copies == 3 && s.driver.Release().NextMajorOpens(found)
		}), "%+v", inventory.Indices)

		unlisted, err := s.client(s.nodes[0]).Unlisted(s.Context(), []string{index, "deleted"})
		if assert.NoError(t, err) && assert.Len(t, unlisted, 1) {
			assert.Contains(t, inventory.Indices, unlisted[0], "the cluster's state says the same of an index")
		}
	})
}

func surplusReplica(s suite) {
	defer s.createIndex(1, 3)()
	state := s.await("one replica is left over", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, v1.HealthYellow, state.Health)
		assert.Equal(t, []engine.CopyRef{firstReplica}, copiesOn(state, ""))
	})
	s.awaitOutlook(firstReplica, engine.Never, "same_shard")

	explanation, err := s.first().Explain(s.Context(), firstReplica)
	require.NoError(s, err)
	for _, node := range state.Nodes {
		assert.Contains(s, explanation.NodeIDs, node.ID, "the explanation names every data node")
	}
}

func transientHidesPersistent(s suite) {
	s.setPersistent(engine.AllocationSetting, engine.OnlyPrimaries)
	defer s.createIndex(1, 1)()
	s.awaitOutlook(firstReplica, engine.AfterRepair, "enable")

	s.setTransient(engine.AllocationSetting, "all")
	state := s.awaitWhole()
	assert.Equal(s, map[string]string{engine.AllocationSetting: "all"}, state.Transient)
	assert.Equal(s, map[string]string{engine.AllocationSetting: engine.OnlyPrimaries}, state.Persistent)

	s.setPersistent(engine.AllocationSetting, "")
	s.setTransient(engine.AllocationSetting, "")
	state = s.awaitWhole()
	assert.Empty(s, state.Transient)
	assert.Empty(s, state.Persistent)
}

func (s suite) awaitEmpty(node string, empty bool) {
	s.Helper()
	s.await("the shards have moved", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, v1.HealthGreen, state.Health)
		assert.Equal(t, empty, len(copiesOn(state, member(state, node).ID)) == 0, "%s is empty", node)
	})
}

func drainEmptiesNode(s suite) {
	defer s.createIndex(6, 0)()
	s.awaitEmpty(s.nodes[2], false)
	s.setTransient(engine.DrainSetting, "gone,"+s.nodes[2])
	s.awaitEmpty(s.nodes[2], true)
	s.setTransient(engine.DrainSetting, "")
	s.awaitEmpty(s.nodes[2], false)
}

func drainWithoutRoom(s suite) {
	for _, limit := range []struct {
		decider          string
		shards, replicas int
		settings         []string
	}{
		{"same_shard", 1, 2, nil},
		{"filter", 1, 0, []string{requireName, s.nodes[2]}},
		{"shards_limit", 3, 0, []string{"index.routing.allocation.total_shards_per_node", "1"}},
	} {
		remove := s.createIndex(limit.shards, limit.replicas, limit.settings...)
		state := s.awaitWhole()
		stuck := copiesOn(state, member(state, s.nodes[2]).ID)
		require.Len(s, stuck, 1)
		s.setTransient(engine.DrainSetting, s.nodes[2])
		s.awaitOutlook(stuck[0], engine.Never, limit.decider)
		s.setTransient(engine.DrainSetting, "")
		remove()
	}
}

func filterBesideDrain(s suite) {
	defer s.createIndex(6, 0)()
	s.setPersistent(userFilter, s.nodes[1])
	s.awaitEmpty(s.nodes[1], true)
	s.setTransient(engine.DrainSetting, s.nodes[2])
	s.awaitEmpty(s.nodes[2], true)
	s.awaitWhole()
	s.awaitEmpty(s.nodes[1], s.driver.Release().Has(engine.IndependentFilters))
	s.setTransient(engine.DrainSetting, "")
	s.setPersistent(userFilter, "")
}

func replicaWaitsForNode(s suite) {
	defer s.createIndex(3, 1)()
	before := member(s.awaitWhole(), s.nodes[2])
	s.driver.Stop(s.T, s.nodes[2])
	state := s.await("the node has left, and replicas have taken over", func(t assert.TestingT, state *engine.State) {
		assert.Len(t, state.Nodes, 2)
		assert.Equal(t, v1.HealthYellow, state.Health)
	})
	assert.Equal(s, !state.Zen, slices.Contains(state.Voters, before.ID), "three voters never shrink by themselves")
	waiting := copiesOn(state, "")
	require.NotEmpty(s, waiting)
	s.awaitOutlook(waiting[0], engine.Soon, "")

	s.driver.Start(s.T, s.nodes[2])
	after := member(s.awaitWhole(), s.nodes[2])
	assert.Equal(s, before.ID, after.ID)
	assert.NotEqual(s, before.PodUID, after.PodUID)
}

func primaryReturns(s suite) {
	defer s.createIndex(1, 0, requireName, s.nodes[2])()
	s.awaitWhole()
	s.driver.Stop(s.T, s.nodes[2])
	s.await("the cluster is red", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, v1.HealthRed, state.Health)
		assert.Equal(t, []engine.CopyRef{{ShardID: firstReplica.ShardID, Primary: true}}, copiesOn(state, ""))
		assert.False(t, hasNewPrimary(state))
	})
	// No filter keeps a primary from the only disk that has it.
	s.setTransient(engine.DrainSetting, s.nodes[2])
	s.driver.Start(s.T, s.nodes[2])
	s.awaitWhole()
	s.setTransient(engine.DrainSetting, "")
}

func unplacedPrimary(s suite) {
	s.setTransient(engine.AllocationSetting, "none")
	defer s.setTransient(engine.AllocationSetting, "")
	defer s.createIndex(1, 0, "index.write.wait_for_active_shards", "0")()
	s.await("the primary is new", func(t assert.TestingT, state *engine.State) { assert.True(t, hasNewPrimary(state)) })
}

func hasNewPrimary(state *engine.State) bool {
	return slices.ContainsFunc(state.Shards, func(shard engine.Shard) bool {
		return slices.ContainsFunc(shard.Copies, func(c engine.Copy) bool { return c.New })
	})
}

func mastersShrink(s suite) {
	if s.awaitWhole().Zen {
		minimumShrinksMasters(s)
	} else {
		exclusionsShrinkVoters(s)
	}
}

func minimumShrinksMasters(s suite) {
	require.Error(s, s.client(s.nodes[0]).SetTransient(s.Context(), engine.QuorumSetting, new("4")), "more than there are")
	s.setTransient(engine.QuorumSetting, "1")
	s.driver.Stop(s.T, s.nodes[1:]...)
	s.await("one master carries on alone", func(t assert.TestingT, state *engine.State) {
		assert.Len(t, state.Nodes, 1)
		assert.Equal(t, map[string]string{engine.QuorumSetting: "1"}, state.Transient)
	})
	s.driver.Start(s.T, s.nodes[1:]...)
	s.awaitWhole()
	s.setTransient(engine.QuorumSetting, "")
}

func exclusionsShrinkVoters(s suite) {
	survivor := member(s.awaitWhole(), s.nodes[0]).ID
	for _, name := range s.nodes[1:] {
		// The call fails if the master that takes it steps down before it answers.
		s.driver.Eventually(s.T, name+" is excluded", func(t assert.TestingT) {
			assert.NoError(t, s.client(s.nodes[0]).ExcludeVoter(s.Context(), name))
		})
	}
	alone := func(members int) func(assert.TestingT, *engine.State) {
		return func(t assert.TestingT, state *engine.State) {
			assert.Equal(t, []string{survivor}, state.Voters)
			assert.Equal(t, survivor, state.MasterID)
			assert.Equal(t, s.nodes[1:], state.VotingExclusions)
			assert.Len(t, state.ExcludedIDs, len(s.nodes[1:]))
			assert.Len(t, state.Nodes, members)
		}
	}
	s.await("one voter is left", alone(3))
	s.driver.Stop(s.T, s.nodes[1:]...)
	s.await("it carries on alone", alone(1))
	s.driver.Start(s.T, s.nodes[1:]...)
	s.await("the exclusions outlast the restarts", alone(3))

	require.NoError(s, s.client(s.nodes[0]).ClearVotingExclusions(s.Context()))
	assert.Empty(s, s.awaitWhole().VotingExclusions)
}

func minorityHasNoMaster(s suite) {
	uuid := s.awaitWhole().ClusterUUID
	s.driver.Stop(s.T, s.nodes[1:]...)
	s.driver.Eventually(s.T, "there is no master", func(t assert.TestingT) {
		_, err := s.client(s.nodes[0]).State(s.Context())
		assert.ErrorIs(t, err, searchapi.ErrNoMaster)
	})
	s.driver.Start(s.T, s.nodes[1:]...)
	assert.Equal(s, uuid, s.awaitWhole().ClusterUUID)
}

func fullRestart(s suite) {
	defer s.createIndex(2, 1)()
	uuid := s.awaitWhole().ClusterUUID
	s.setTransient(engine.DrainSetting, "gone")
	s.setPersistent(userFilter, "gone")
	s.driver.Stop(s.T, s.nodes...)
	s.driver.Start(s.T, s.nodes...)

	state := s.awaitWhole()
	assert.Equal(s, uuid, state.ClusterUUID)
	assert.Empty(s, state.Transient)
	assert.Equal(s, map[string]string{userFilter: "gone"}, state.Persistent)
	assert.Empty(s, copiesOn(state, ""))
	s.setPersistent(userFilter, "")
}
