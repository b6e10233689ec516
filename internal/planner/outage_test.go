package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/fixture"
)

func TestAnOutageHoldsOnlyDisruptionsBack(t *testing.T) {
	s := fixture.ThreeNodes(t)
	before := planner.Make(s).Wait
	s.AfterOutage = true
	assert.Equal(t, before, planner.Make(s).Wait)

	s.Pods[0].Labels[names.RevisionLabel] = "older"
	held := planner.Make(s)
	require.NotNil(t, held.Wait)
	assert.Equal(t, reason.AfterOutage, held.Wait.Reason)
	assert.NotEqual(t, v1.PhaseStalled, held.Status.Phase)
}
