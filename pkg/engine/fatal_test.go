package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFatalLine(t *testing.T) {
	for _, test := range []struct{ log, expected string }{
		{
			"[INFO ] starting\nuncaught exception in thread [main]\nSettingsException[unknown setting [a.b] please check]\n" +
				"\tat x.Y(Y.java:1)\nFor complete error details",
			"SettingsException[unknown setting [a.b] please check]",
		},
		{
			"org.opensearch.OpenSearchException: failed to bind\n\tat x.Y\n" +
				"Caused by: java.io.IOException: No space left on device\n\t... 7 more",
			"IOException: No space left on device",
		},
		{
			"ERROR: [1] bootstrap checks failed\n[1]: max file descriptors [4096] is too low\n" +
				"ERROR: OpenSearch did not exit normally",
			"max file descriptors [4096] is too low",
		},
		{
			`{"message": "fatal exception", "error.type": "java.lang.IllegalStateException", ` +
				`"error.message": "cannot downgrade"}` + "\nERROR: did not exit normally",
			"IllegalStateException: cannot downgrade",
		},
		{
			"java.lang.IllegalArgumentException: Failed to parse value [hunter2] for setting [a.b]",
			"IllegalArgumentException: Failed to parse value [hidden] for setting [a.b]",
		},
		{
			`Caused by: java.lang.NumberFormatException: For input string: "hunter2"`,
			"NumberFormatException: For input string: [hidden]",
		},
		{
			"Caused by: java.net.ConnectException: https://admin:hunter2@example.com/x",
			"ConnectException: https://[hidden]@example.com/x",
		},
		{"[INFO ] nothing went wrong", ""},
	} {
		assert.Equal(t, test.expected, FatalLine(test.log))
	}
}

func TestFatalLineQuotesOnlyTheCrash(t *testing.T) {
	record := func(level, text string) string {
		return "[2030-01-01T00:00:00,000][" + level + "][o.e.b.Elasticsearch      ] [logs-0] " + text + "\n"
	}
	const trace = "org.x.RemoteTransportException: [a]\n\tat x.Y\nCaused by: java.net.ConnectException: refused\n"
	handled, later := record("WARN ", "failed to join")+trace, record("INFO ", "started")
	for name, test := range map[string]struct{ log, expected string }{
		"a handled exception":        {handled + later, ""},
		"one that ends the log":      {later + handled, ""},
		"an error that was outlived": {record("ERROR", "cannot load") + trace + later, ""},
		"a handled exception, in JSON": {
			`{"log.level": "WARN", "message": "x", "error.type": "a.BException", "error.message": "c"}`, "",
		},
		"an error that ends the log": {later + record("ERROR", "Exception") + trace, "ConnectException: refused"},
		"the launcher's last words":  {handled + "ERROR: cannot read the keystore", "cannot read the keystore"},
		"a bad option": {
			"Unrecognized VM option 'UseCMS'\nError: Could not create the Java Virtual Machine.",
			"Unrecognized VM option 'UseCMS'",
		},
		"a crash after a handled exception": {
			handled + record("ERROR", "fatal error in thread [node[write][T#1]], exiting") +
				"java.lang.OutOfMemoryError: Java heap space\n" + later,
			"OutOfMemoryError: Java heap space",
		},
		"the JVM's own exit": {
			handled + "Terminating due to java.lang.OutOfMemoryError: Java heap space\n\n" +
				"ERROR: Elasticsearch exited unexpectedly",
			"OutOfMemoryError: Java heap space",
		},
		"Elasticsearch 8 in plain text": {
			record("ERROR",
				"fatal exception while booting Elasticsearchjava.lang.IllegalArgumentException: unknown setting [a.b]") +
				"\tat x.Y\n\nERROR: Elasticsearch did not exit normally - check the logs",
			"IllegalArgumentException: unknown setting [a.b]",
		},
		"several bootstrap checks": {
			record("ERROR", "node validation exception") +
				"[2] bootstrap checks failed\n" +
				"bootstrap check failure [1] of [2]: too low\n" +
				"bootstrap check failure [2] of [2]: too high\n" + later + "ERROR: Elasticsearch died while starting up",
			"too low",
		},
	} {
		assert.Equal(t, test.expected, FatalLine(test.log), name)
	}
}
