package configs

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/figure"
)

const teamConfig = `
ingestPipelines: {stamp-%[1]d: {processors: [{set: {field: seen, value: 1}}]}}
indexTemplates: {team-%[1]d: {index_patterns: ["team-%[1]d-*"], template: {settings: {default_pipeline: stamp-%[1]d}}}}
`

type cost struct{ seconds, bytes float64 }

func costOf(runs int, work func()) cost {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	began := time.Now()
	for range runs {
		work()
	}
	seconds := time.Since(began).Seconds()
	runtime.ReadMemStats(&after)
	return cost{seconds / float64(runs), float64(after.TotalAlloc-before.TotalAlloc) / float64(runs)}
}

func costsOfConfigs(b *testing.B, count int) (first, atRest cost) {
	w := newWorld(b)
	for i := range count {
		w.store(fmt.Sprint("team-", i), fmt.Sprintf(teamConfig, i))
	}
	first = costOf(1, func() { w.pass() })
	require.Regexp(b, "^Ready ", w.state(fmt.Sprint("team-", count-1)))
	w.assertQuiet()
	return first, costOf(10_000/count, w.later)
}

func BenchmarkGrowthOfSearchConfigs(b *testing.B) {
	costsOfConfigs(b, 100) // fills the libraries' caches
	firstOfFew, few := costsOfConfigs(b, 100)
	firstOfMany, many := costsOfConfigs(b, 1000)
	figure.Note(b, "1,000 SearchConfigs on one cluster, which write nothing at rest: a pass", many.seconds*1e3, "ms")
	figure.AtMost(b, "  against 100: its time", many.seconds/few.seconds, 11, "times")
	figure.AtMost(b, "  the memory that it allocates", many.bytes/few.bytes, 11, "times")
	figure.AtMost(b, "  the time to apply all", firstOfMany.seconds/firstOfFew.seconds, 11, "times")
	figure.AtMost(b, "  the memory that this allocates", firstOfMany.bytes/firstOfFew.bytes, 11, "times")
}
