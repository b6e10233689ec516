package sim

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/internal/planner/rollout"
)

// The checks after this one read what the engine said, so it is switched off by repeating the last answer.
const unreachableCheck = "EngineUnreachable/engineAnswers"

func TestRemovingAnyGateBreaksAnInvariant(t *testing.T) {
	scenarios := readScenarios(t, "testdata/gates*.sim")
	require.NotEmpty(t, rollout.Checks())
	for _, check := range rollout.Checks() {
		t.Run(check.String(), func(t *testing.T) {
			named := func(name string) int {
				return slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
			}
			i := named(check.String())
			if i < 0 {
				i = named(check.Gate)
			}
			require.GreaterOrEqual(t, i, 0, "testdata/gates.sim needs a scenario that only this check protects")
			guarded := scenarios[i].script

			off := "omit " + check.String()
			if check.String() == unreachableCheck {
				off = "on " + hideUnreachable
			}
			unguarded := slices.Insert(slices.Clone(guarded), slices.Index(guarded, "settle")+1, off)
			for seed := range uint64(20) {
				require.Nil(t, guarded.run(seed, nil), "seed %d", seed)
				if failure := unguarded.run(seed, tracer()); failure != nil {
					require.NotContains(t, []string{expectation, noPanic}, failure.invariant, failure)
					t.Log(failure)
					return
				}
			}
			t.Error("the simulator passes without this check")
		})
	}
}
