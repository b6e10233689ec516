package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFatalLine(t *testing.T) {
	for log, expected := range map[string]string{
		"[INFO ] starting\nuncaught exception in thread [main]\nSettingsException[unknown setting [a.b] please check]\n\tat x.Y(Y.java:1)\nFor complete error details": "SettingsException[unknown setting [a.b] please check]",
		"org.opensearch.OpenSearchException: failed to bind\n\tat x.Y\nCaused by: java.io.IOException: No space left on device\n\t... 7 more":                          "IOException: No space left on device",
		"ERROR: [1] bootstrap checks failed\n[1]: max file descriptors [4096] is too low\nERROR: OpenSearch did not exit normally":                                     "max file descriptors [4096] is too low",
		`{"message": "fatal exception", "error.type": "java.lang.IllegalStateException", "error.message": "cannot downgrade"}` + "\nERROR: did not exit normally":      "IllegalStateException: cannot downgrade",
		"java.lang.IllegalArgumentException: Failed to parse value [hunter2] for setting [a.b]":                                                                        "IllegalArgumentException: Failed to parse value [hidden] for setting [a.b]",
		`Caused by: java.lang.NumberFormatException: For input string: "hunter2"`:                                                                                      "NumberFormatException: For input string: [hidden]",
		"Caused by: java.net.ConnectException: https://admin:hunter2@example.com/x":                                                                                    "ConnectException: https://[hidden]@example.com/x",
		"[INFO ] nothing went wrong": "",
	} {
		assert.Equal(t, expected, FatalLine(log))
	}
}
