package sim

import (
	"flag"
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	seeds     = flag.Uint64("seeds", 2000, "how many random runs to make")
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first random run, or of -replay")
	maxShrunk = flag.Int("shrink", 3, "how many failures to shrink; the rest are only listed")
	replay    = flag.String("replay", "", "a file with a script, to run in place of the random ones")
	matching  = flag.String("matching", "", "make only the random runs whose script has this text, such as 'version 6.'")
	trace     = flag.Bool("trace", false, "print all that happens")
)

const progressEvery = 5000

func TestMain(m *testing.M) {
	// Runs make much garbage and keep almost none of it.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(800)
	}
	os.Exit(m.Run())
}

func TestSeeds(t *testing.T) {
	if *replay != "" {
		text, err := os.ReadFile(*replay)
		require.NoError(t, err)
		assert.Nil(t, parseScript(string(text)).run(*firstSeed, os.Stdout))
		return
	}
	runs, failures := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		generated := generate(seed)
		if !strings.Contains(strings.Join(generated, "\n"), *matching) {
			continue
		}
		if runs++; runs%progressEvery == 0 {
			t.Logf("at seed %d", seed)
		}
		failure := generated.run(seed, tracer())
		if failure == nil {
			continue
		}
		if failures++; failures > *maxShrunk {
			t.Errorf("seed %d: %.400s", seed, failure)
			continue
		}
		short, shortSeed := shrink(generated, seed, failure.invariant)
		t.Errorf("seed %d: %.2000s\nTo see it, save these lines and pass -replay FILE -first-seed %d:\n%s",
			seed, short.run(shortSeed, nil), shortSeed, strings.Join(short, "\n"))
	}
	t.Logf("%d of %d seeds passed", runs-failures, runs)
}

// A change to the model shifts all chance, so a stored script also runs under the seeds after its own.
func TestScriptsThatOnceFailed(t *testing.T) {
	const timings = 8
	for _, s := range readScenarios(t, "testdata/failures/*.sim") {
		number, _, _ := strings.Cut(s.name, " ")
		first, err := strconv.ParseUint(number, 10, 64)
		require.NoError(t, err, "the name of a stored failure starts with its seed")
		t.Run(s.name, func(t *testing.T) {
			for seed := first; seed < first+timings; seed++ {
				require.Nil(t, s.run(seed, tracer()), "seed %d", seed)
			}
		})
	}
}

func TestSameSeedGivesSameRun(t *testing.T) {
	for seed := range uint64(50) {
		var first, second strings.Builder
		require.Equal(t, generate(seed).run(seed, &first), generate(seed).run(seed, &second))
		require.Equal(t, first.String(), second.String(), "seed %d", seed)
	}
}

func TestFailureShrinksToWhatCausesIt(t *testing.T) {
	const create = "try add m 1 master; add i 3 ingest"
	const unguardedEdit = "try annotate skip-gate ChangeBudget; annotate restart now"
	failing := script{
		allNoise, create, "settle", "evict 1", "wait 5", "try count i 4", "settle", "tamper service", unguardedEdit, "wait 3",
	}
	failure := failing.run(1, nil)
	require.NotNil(t, failure)

	short, seed := shrink(failing, 1, failure.invariant)
	assert.Subset(t, short, script{create, unguardedEdit})
	assert.LessOrEqual(t, len(short), 3, short)
	require.NotNil(t, short.run(seed, nil))
}

func tracer() io.Writer {
	if *trace {
		return os.Stdout
	}
	return nil
}
