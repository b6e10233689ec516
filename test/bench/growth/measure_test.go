//go:build unix

package growth

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	factor  = 10
	samples = 4
	// sampleTime is the least that a sample takes, so that quick work is not lost in the noise.
	sampleTime = 100 * time.Millisecond
)

var small, large = size{nodes: 30, copies: 5_000}, size{nodes: 30 * factor, copies: 5_000 * factor}

// cost is that of one run: the CPU time of the whole process, with its garbage collector, and the bytes allocated.
type cost struct{ seconds, bytes float64 }

func spent(b *testing.B) cost {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(), float64(memory.TotalAlloc)}
}

func sample(b *testing.B, runs int, work func()) cost {
	runtime.GC()
	before := spent(b)
	for range runs {
		work()
	}
	after := spent(b)
	return cost{(after.seconds - before.seconds) / float64(runs), (after.bytes - before.bytes) / float64(runs)}
}

func mean(costs []cost) (mean cost) {
	for _, one := range costs {
		mean = cost{mean.seconds + one.seconds/float64(len(costs)), mean.bytes + one.bytes/float64(len(costs))}
	}
	return mean
}

// growth is the cost at both sizes.
type growth struct{ small, large cost }

func (g growth) ratio() cost {
	return cost{g.large.seconds / g.small.seconds, g.large.bytes / g.small.bytes}
}

// compare takes the sizes in turn and gives both the same work, so that a busy machine slows them alike.
func compare(b *testing.B, name string, atSmall, atLarge func()) growth {
	atSmall() // fills the caches of templates and certificates
	var smalls, larges []cost
	runs := 1
	for range samples {
		smalls, larges = append(smalls, sample(b, runs*factor, atSmall)), append(larges, sample(b, runs, atLarge))
		runs = 1 + int(sampleTime.Seconds()/larges[0].seconds)
	}
	g := growth{mean(smalls), mean(larges)}
	b.Logf("%-64s %6.1f ms, %5.2f times; %5.1f MB, %5.2f times",
		name, g.large.seconds*1e3, g.ratio().seconds, g.large.bytes/1e6, g.ratio().bytes)
	return g
}

func (c cost) orWorse(other cost) cost {
	return cost{max(c.seconds, other.seconds), max(c.bytes, other.bytes)}
}
