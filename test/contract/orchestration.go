package contract

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	shutdownReason = "the contract"
	restartDelay   = 10 * time.Minute
)

func shutdownRecords(s suite) {
	state := s.awaitWhole()
	assert.Empty(s, state.Shutdowns)
	assert.Empty(s, state.ShutdownsProblem)
	node := member(state, s.nodes[2])
	if !s.driver.Release().Offers(node, engine.NodeShutdown) {
		s.Log("this build has no shutdown API")
		shutdown := engine.Shutdown{NodeID: node.ID, Type: engine.Restart, Reason: shutdownReason}
		assert.Error(s, s.client(s.nodes[0]).PutShutdown(s.Context(), shutdown, restartDelay))
		return
	}
	removalEmptiesNode(s, node.ID)
	removalWithoutRoom(s, node.ID)
	restartRecordOutlastsNode(s, node.ID)
}

func (s suite) putShutdown(id string, kind engine.ShutdownType) {
	s.Helper()
	shutdown := engine.Shutdown{NodeID: id, Type: kind, Reason: shutdownReason}
	require.NoError(s, s.client(s.nodes[0]).PutShutdown(s.Context(), shutdown, restartDelay))
}

func (s suite) awaitShutdown(expected engine.Shutdown) {
	s.Helper()
	expected.Reason = shutdownReason
	s.await("the record shows", func(t assert.TestingT, state *engine.State) {
		assert.Equal(t, []engine.Shutdown{expected}, state.Shutdowns)
	})
}

func (s suite) deleteShutdown(id string) {
	s.Helper()
	require.NoError(s, s.client(s.nodes[0]).DeleteShutdown(s.Context(), id))
	assert.Empty(s, s.awaitWhole().Shutdowns)
}

func removalEmptiesNode(s suite, id string) {
	defer s.createIndex(6, 0)()
	s.setPersistent(userFilter, s.nodes[1])
	s.awaitEmpty(s.nodes[1], true)
	s.putShutdown(id, engine.Remove)
	s.awaitShutdown(engine.Shutdown{NodeID: id, Type: engine.Remove, Complete: true})
	s.awaitEmpty(s.nodes[2], true)
	s.awaitEmpty(s.nodes[1], true)
	s.setPersistent(userFilter, "")

	// One record overwrites the other, which is why the controller has to look first.
	s.putShutdown(id, engine.Restart)
	s.awaitShutdown(engine.Shutdown{NodeID: id, Type: engine.Restart, Complete: true})
	s.awaitEmpty(s.nodes[2], false)
	s.deleteShutdown(id)
}

func removalWithoutRoom(s suite, id string) {
	defer s.createIndex(1, 0, requireName, s.nodes[2])()
	stuck := copiesOn(s.awaitWhole(), id)
	require.Len(s, stuck, 1)
	s.putShutdown(id, engine.Remove)
	s.awaitShutdown(engine.Shutdown{NodeID: id, Type: engine.Remove, Stalled: true})
	s.awaitOutlook(stuck[0], engine.Never, "filter")
	s.deleteShutdown(id)
}

func restartRecordOutlastsNode(s suite, id string) {
	// With no delay of the index's own, only the record can make a replica wait.
	defer s.createIndex(3, 1, "index.unassigned.node_left.delayed_timeout", "0")()
	held := len(copiesOn(s.awaitWhole(), id))
	require.Positive(s, held)
	s.putShutdown(id, engine.Restart)
	s.driver.Stop(s.T, s.nodes[2])
	for range 3 {
		state := s.await("the node has left", func(t assert.TestingT, state *engine.State) { assert.Len(t, state.Nodes, 2) })
		assert.Len(s, copiesOn(state, ""), held)
	}
	s.driver.Start(s.T, s.nodes[2])
	s.awaitWhole()
	s.awaitShutdown(engine.Shutdown{NodeID: id, Type: engine.Restart, Complete: true})
	s.deleteShutdown(id)
}

func desiredNodes(s suite) {
	release, api := s.driver.Release(), s.client(s.nodes[0])
	if !release.Has(engine.DesiredNodes) {
		assert.Nil(s, s.awaitWhole().Desired)
		return
	}
	list := func(cpu string) (nodes []engine.DesiredNode) {
		limits := corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse("2Gi"), corev1.ResourceCPU: resource.MustParse(cpu),
		}
		for i, roles := range []engine.Roles{{"data", "master"}, {"data", "master"}, {}} {
			resources := corev1.ResourceRequirements{Limits: limits}
			nodes = append(nodes, release.DesiredNode(s.nodes[i], roles, resources, int64(i)<<30, release.Version()))
		}
		return nodes
	}
	first := engine.DesiredID{History: "contract", Version: 1<<32 | 9}
	second := engine.DesiredID{History: "contract", Version: 2 << 32}
	require.NoError(s, api.PutDesiredNodes(s.Context(), first, list("0")))
	assert.Equal(s, &first, s.awaitWhole().Desired)
	require.Error(s, api.PutDesiredNodes(s.Context(), first, list("500m")), "a version stands for one list")
	require.NoError(s, api.PutDesiredNodes(s.Context(), second, list("500m")))
	require.Error(s, api.PutDesiredNodes(s.Context(), first, list("0")), "versions rise")
	assert.Equal(s, &second, s.awaitWhole().Desired)

	require.NoError(s, api.DeleteDesiredNodes(s.Context()))
	assert.Equal(s, &engine.DesiredID{}, s.awaitWhole().Desired)
}
