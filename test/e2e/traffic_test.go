//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/repo"
)

type trafficReport struct {
	Writes, Searches, Failed, Lost int
	Failures                       []string
}

// startClient starts the pod that sends traffic and relays calls, unless it runs.
func (c *cluster) startClient() {
	c.t.Helper()
	if !c.hasClient {
		pod, err := os.ReadFile(repo.Path("test/e2e/testdata/traffic.yaml"))
		require.NoError(c.t, err)
		spec, name := &c.manifest.Spec, c.manifest.Name
		c.feed(strings.NewReplacer(
			`value: "false"`, fmt.Sprintf(`value: "%t"`, spec.Security.PlainHTTP()),
			"logs-admin", names.AdminSecretOf(name, spec), "logs-", name+"-",
		).Replace(string(pod)))
		c.kubectl("wait", "--for=condition=Ready", "pod/traffic", "--timeout=5m")
		c.hasClient = true
	}
}

// startTraffic has a pod write to and search the indices through the Service, without retries.
func (c *cluster) startTraffic(indices ...string) {
	c.t.Helper()
	c.startClient()
	for _, index := range indices {
		c.addTraffic(index)
	}
}

func (c *cluster) addTraffic(index string) {
	c.t.Helper()
	_, err := c.proxy("pods", "traffic:8080", http.MethodGet, "/start?index="+index, "")
	require.NoError(c.t, err)
}

// assertNothingLost ends the traffic, and checks that every acknowledged write is there.
// It may be called again later.
func (c *cluster) assertNothingLost() trafficReport {
	c.t.Helper()
	reply, err := c.proxy("pods", "traffic:8080", http.MethodGet, "/stop", "")
	require.NoError(c.t, err)
	var report trafficReport
	require.NoError(c.t, json.Unmarshal(reply, &report))
	c.t.Logf("%d writes, %d searches, %d failed, %d lost", report.Writes, report.Searches, report.Failed, report.Lost)
	assert.Positive(c.t, report.Writes)
	assert.Zero(c.t, report.Lost)
	return report
}

// assertUndisturbed also checks that no request failed.
func (c *cluster) assertUndisturbed() {
	c.t.Helper()
	report := c.assertNothingLost()
	assert.Positive(c.t, report.Searches)
	assert.Empty(c.t, report.Failures)
}
