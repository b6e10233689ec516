package enginelog

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func record(level, text string) string {
	return "[2030-01-01T00:00:00,000][" + level + "][o.o.n.Node               ] [logs-0] " + text + "\n"
}

func TestHeapDump(t *testing.T) {
	const outOfMemory = "java.lang.OutOfMemoryError: Java heap space\n"
	for _, test := range []struct{ log, expected string }{
		{
			outOfMemory + "Dumping heap to data/java_pid7.hprof ...\nHeap dump file created [9 bytes in 1 secs]",
			"data/java_pid7.hprof",
		},
		{outOfMemory + "Unable to create data/java_pid7.hprof: File exists", "data/java_pid7.hprof"},
		{outOfMemory, ""},
		{record("INFO ", "JVM arguments [-XX:+HeapDumpOnOutOfMemoryError, -XX:HeapDumpPath=data]"), ""},
	} {
		assert.Equal(t, test.expected, HeapDump(test.log))
	}
}

func TestLookupFails(t *testing.T) {
	unknown := record("WARN ", "failed to resolve host [logs-discovery]") +
		"java.net.UnknownHostException: logs-discovery\n"
	slow := `{"log.level": "WARN", "message": "timed out after [5s] resolving host [logs-discovery]"}` + "\n"
	none := record("WARN ", "master not discovered yet; discovery will continue using [] from hosts providers")
	some := record("WARN ",
		"master not discovered yet; discovery will continue using [10.0.0.1:9300] from hosts providers")
	joined := record("INFO ", "cluster-manager node changed {previous [], current [{logs-1}]}")
	for name, test := range map[string]struct {
		log   string
		fails bool
	}{
		"an unknown name":           {joined + unknown + none, true},
		"an unreachable server":     {some + slow, true},
		"a closed port":             {some + some, false},
		"a failure that has ended":  {unknown + some, false},
		"one from before it joined": {unknown + joined, false},
		"the only master":           {unknown + none + none, false},
	} {
		assert.Equal(t, test.fails, LookupFails(test.log), name)
	}
}
