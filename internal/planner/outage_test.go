package planner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func TestAnOutageHoldsOnlyDisruptionsBack(t *testing.T) {
	s := threeNodes(t)
	before := Make(s).Wait
	s.AfterOutage = true
	assert.Equal(t, before, Make(s).Wait)

	s.Pods[0].Labels[names.RevisionLabel] = "older"
	held := Make(s)
	require.NotNil(t, held.Wait)
	assert.Equal(t, reason.AfterOutage, held.Wait.Reason)
	assert.NotEqual(t, v1.PhaseStalled, held.Status.Phase)
}
