package sim

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// One run is enough here, since it takes as long as a hundred of the others.
func TestNinetyDataNodesRestartInThreeRounds(t *testing.T) {
	require.Nil(t, script{
		"hosts 90 64Gi",
		"apply add m 3 master; add a 30 data; zone a zone-a; add b 30 data; zone b zone-b; add e 30 data; zone e zone-c",
		"settle",
		"index logs 45 1",
		"settle",
		"apply by-zone; annotate restart now",
		"expect ready",
		"expect restarts 93",
		"expect rounds 3",
	}.run(1, tracer()))
}
